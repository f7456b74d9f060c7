/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Datagrams that have come to the wrong worker. The kernel steers a batch by its
 * first datagram, and a batch may hold several workers' blocks. Those go on to
 * their workers by Unix sockets, so that no worker touches another's memory.
 */
#ifndef INA_INAD_SWITCH_WORKER_HANDOVER_H
#define INA_INAD_SWITCH_WORKER_HANDOVER_H

#include <util/net/batch.h>

#define WORKERS_MAX 64

/* A bit for each of @count workers that must get a datagram; 0 if any may serve it. */
static inline u64 handover_targets(const struct ina_packet *packet, u32 size,
				   u32 count)
{
	const struct ina_hdr *hdr = &packet->hdr;

	if (size < sizeof(*hdr))
		return 0;
	if (hdr->type == INA_PKT_LAYOUT && size > sizeof(*hdr))
		return ~0ULL >> (64 - count);
	return 1ULL << ((u8)hdr->token + hdr->reducer) % count;
}

/* Datagrams of one batch, in their order, that other workers are to get. */
struct handover {
	int fd[WORKERS_MAX]; /* the socket to each worker */
	u64 targets; /* the union over @datagram */
	u32 count, bytes;
	struct {
		struct iovec iov;
		u64 targets;
	} datagram[INA_BATCH_DATAGRAMS];
};

/* @packet, which is of @arrived, must stay until handover_send(). */
void handover_add(struct handover *handover, const struct ina_arrived *arrived,
		  struct ina_packet *packet, u32 size, u64 targets);
/* Does not wait: datagrams are dropped if a worker's socket is full. */
void handover_send(struct handover *handover,
		   const struct ina_arrived *arrived);
/* Takes one batch into @buffer, of INA_BATCH_BUFFER. False if none waits. */
bool handover_receive(int fd, void *buffer, struct ina_arrived *arrived);

#endif /* INA_INAD_SWITCH_WORKER_HANDOVER_H */
