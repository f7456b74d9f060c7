/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Datagrams in bulk, for the engine and inad's switch. A batch is a run of
 * datagrams between two addresses, all of one size but for a shorter last one.
 * It goes through the kernel as one buffer (UDP's GSO and GRO).
 */
#ifndef INA_UTIL_BATCH_H
#define INA_UTIL_BATCH_H

#include "udp.h"

#define INA_BATCH_BYTES (65535 - 40 - 8)
#define INA_BATCH_DATAGRAMS 64
#define INA_BATCH_BUFFER (64 << 10)
#define INA_INBOX_BATCHES 16
#define INA_OUTBOX_BATCHES 64

struct ina_batch {
	struct ina_addr remote;
	struct ina_addr local; /* has no port; all zeros for any */
	u32 bytes, segment;
	union ina_sockaddr name;
	size_t control[16];
};

struct ina_inbox {
	unsigned int count;
	unsigned int depth; /* how many batches the next fill takes at most */
	struct mmsghdr message[INA_INBOX_BATCHES];
	struct ina_arrived {
		struct ina_batch batch;
		/* The user sets it: INA_BATCH_BUFFER bytes, 64-byte aligned. */
		void *data;
		struct iovec iov;
		u32 taken; /* bytes */
		bool ce;
	} arrived[INA_INBOX_BATCHES];
};

struct ina_outbox {
	int fd;
	bool singly; /* the kernel, or a route, takes no batches */
	unsigned int count;
	struct mmsghdr message[INA_OUTBOX_BATCHES];
	struct ina_leaving {
		struct ina_batch batch;
		u32 parts;
		bool closed; /* takes no further datagram */
		struct iovec part[INA_BATCH_DATAGRAMS];
	} leaving[INA_OUTBOX_BATCHES];
};

/* Both boxes start as zeros. */
void ina_batches_start(int fd, struct ina_inbox *in, struct ina_outbox *out);

/*
 * Fills @in with what is waiting, and returns the number of batches. @flags is
 * MSG_DONTWAIT, or MSG_WAITFORONE to sleep until there is one.
 */
unsigned int ina_inbox_fill(struct ina_inbox *in, int fd, int flags);
/* The batch's next datagram, or NULL. It stays until the next fill. */
struct ina_packet *ina_arrived_next(struct ina_arrived *arrived, u32 *size);

/*
 * @packet must stay until it is sent, which a full box does by itself. @from
 * may be NULL. Returns whether its batch has room for another like it.
 */
bool ina_outbox_add(struct ina_outbox *out, const struct ina_packet *packet,
		    u32 size, const struct ina_addr *from,
		    const struct ina_addr *to);
/* As ina_outbox_add(), for the datagrams of a whole @batch at @data. */
void ina_outbox_add_batch(struct ina_outbox *out, const struct ina_batch *batch,
			  const void *data);
/* Empties @out. What cannot be sent is lost, as on the wire. */
void ina_outbox_send(struct ina_outbox *out);

/* Whether the kernel can send a file's pages as one batch: Linux 6.5 or later. */
bool ina_batch_splices(void);
/*
 * Sends @batch from @offset in @file without copying it, so its bytes must stay
 * as they are until it has arrived. Returns 0 or a negative errno.
 */
int ina_batch_splice(int fd, struct ina_batch *batch, int file, off_t offset);

#endif /* INA_UTIL_BATCH_H */
