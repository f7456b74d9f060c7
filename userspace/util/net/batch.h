/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Datagrams in bulk, for the engine and inad's switch. A batch is a run of
 * datagrams between two addresses, all of one size but for a shorter last one.
 * It goes through the kernel as one buffer (UDP's GSO and GRO). An inbox holds
 * the batches of one recvmmsg(), and an outbox those for one sendmmsg(). One
 * thread at a time may use each.
 */
#ifndef INA_UTIL_NET_BATCH_H
#define INA_UTIL_NET_BATCH_H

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

/**
 * ina_batches_start() - turn GRO on, and prepare a socket's inbox and outbox
 * @fd: a UDP socket
 * @in: zeroed
 * @out: zeroed
 */
void ina_batches_start(int fd, struct ina_inbox *in, struct ina_outbox *out);

/**
 * ina_inbox_fill() - receive the batches that are waiting
 * @in: loses its earlier batches
 * @fd: the socket
 * @flags: MSG_DONTWAIT, or MSG_WAITFORONE to sleep until there is one
 *
 * Return: the number of batches.
 */
unsigned int ina_inbox_fill(struct ina_inbox *in, int fd, int flags);

/**
 * ina_arrived_next() - take the next datagram of a received batch
 * @arrived: the batch
 * @size: gets the datagram's length; 0 if it is misaligned
 *
 * Return: the datagram, valid until the next fill, or NULL after the last.
 */
struct ina_packet *ina_arrived_next(struct ina_arrived *arrived, u32 *size);

/**
 * ina_outbox_add() - queue a datagram
 * @out: sends its batches first if it is full
 * @packet: must stay as it is until it has been sent
 * @size: its length
 * @from: the source address, or NULL for any
 * @to: the destination
 *
 * Return: whether its batch has room for another of that size.
 */
bool ina_outbox_add(struct ina_outbox *out, const struct ina_packet *packet,
		    u32 size, const struct ina_addr *from,
		    const struct ina_addr *to);

/**
 * ina_outbox_add_batch() - queue a whole batch
 * @out: as for ina_outbox_add()
 * @batch: its addresses and sizes
 * @data: its datagrams, which must stay as they are until they have been sent
 */
void ina_outbox_add_batch(struct ina_outbox *out, const struct ina_batch *batch,
			  const void *data);

/**
 * ina_outbox_send() - send all queued batches
 * @out: is empty afterwards; what cannot be sent is dropped
 */
void ina_outbox_send(struct ina_outbox *out);

/**
 * ina_batch_splices() - check that ina_batch_splice() works: Linux 6.5 or later
 */
bool ina_batch_splices(void);

/**
 * ina_batch_splice() - send a batch from a file without copying it
 * @fd: the socket
 * @batch: its addresses and sizes
 * @file: its bytes must stay as they are until the batch has arrived
 * @offset: where they begin
 *
 * Return: 0 or a negative errno.
 */
int ina_batch_splice(int fd, struct ina_batch *batch, int file, off_t offset);

#endif /* INA_UTIL_NET_BATCH_H */
