/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Datagrams in bulk, for the engine and inad's switch. A train is a run of
 * datagrams between two addresses, all of one size but for a shorter last one.
 * It goes through the kernel as one buffer (UDP's GSO and GRO).
 */
#ifndef INA_UTIL_BATCH_H
#define INA_UTIL_BATCH_H

#include "udp.h"

#define INA_TRAIN_BYTES (65535 - 40 - 8)
#define INA_TRAIN_DATAGRAMS 64
/* Few, so that what is read is still in the cache when its turn comes. */
#define INA_INBOX_TRAINS 16
#define INA_OUTBOX_TRAINS 64

struct ina_train {
	struct ina_addr remote;
	struct ina_addr local; /* has no port; all zeros for any */
	u32 bytes, segment;
	union ina_sockaddr name;
	size_t control[16];
};

struct ina_inbox {
	unsigned int count;
	struct mmsghdr message[INA_INBOX_TRAINS];
	struct ina_arrived {
		struct ina_train train;
		struct iovec iov;
		u32 taken; /* bytes */
		bool ce;
		u64 data[(1 << 16) / 8];
	} arrived[INA_INBOX_TRAINS];
};

struct ina_outbox {
	int fd;
	bool singly; /* the kernel, or a route, takes no trains */
	unsigned int count;
	struct mmsghdr message[INA_OUTBOX_TRAINS];
	struct ina_leaving {
		struct ina_train train;
		u32 parts;
		struct iovec part[INA_TRAIN_DATAGRAMS];
	} leaving[INA_OUTBOX_TRAINS];
};

/* Both boxes start as zeros. */
void ina_trains_start(int fd, struct ina_inbox *in, struct ina_outbox *out);

/* Fills @in with what is waiting, and returns the number of trains. */
unsigned int ina_inbox_fill(struct ina_inbox *in, int fd);
/* The train's next datagram, or NULL. It stays until the next fill. */
struct ina_packet *ina_arrived_next(struct ina_arrived *arrived, u32 *size);

/*
 * @packet must stay until it is sent, which a full box does by itself. @from
 * may be NULL. Returns whether its train has room for another like it.
 */
bool ina_outbox_add(struct ina_outbox *out, const struct ina_packet *packet,
		    u32 size, const struct ina_addr *from,
		    const struct ina_addr *to);
/* Empties @out. What cannot be sent is lost, as on the wire. */
void ina_outbox_send(struct ina_outbox *out);

#endif /* INA_UTIL_BATCH_H */
