// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "handover.h"

/* Comes before the datagrams, and keeps them aligned. */
struct handover_header {
	struct ina_addr remote, local;
	u32 segment;
	bool ce;
} __attribute__((__aligned__(64)));

void handover_add(struct handover *handover, const struct ina_arrived *arrived,
		  struct ina_packet *packet, u32 size, u64 targets)
{
	if (handover->count == INA_BATCH_DATAGRAMS ||
	    sizeof(struct handover_header) + handover->bytes + size >
		    INA_BATCH_BUFFER)
		handover_send(handover, arrived);
	handover->datagram[handover->count].iov =
		(struct iovec){ packet, size };
	handover->datagram[handover->count++].targets = targets;
	handover->targets |= targets;
	handover->bytes += size;
}

void handover_send(struct handover *handover, const struct ina_arrived *arrived)
{
	struct handover_header header = { arrived->batch.remote,
					  arrived->batch.local,
					  arrived->batch.segment, arrived->ce };
	struct iovec part[1 + INA_BATCH_DATAGRAMS];

	part[0] = (struct iovec){ &header, sizeof(header) };
	for (; handover->targets; handover->targets &= handover->targets - 1) {
		struct msghdr message = { .msg_iov = part, .msg_iovlen = 1 };
		u32 target = __builtin_ctzll(handover->targets);

		for (u32 i = 0; i < handover->count; i++)
			if (handover->datagram[i].targets >> target & 1)
				part[message.msg_iovlen++] =
					handover->datagram[i].iov;
		sendmsg(handover->fd[target], &message, MSG_DONTWAIT);
	}
	handover->count = 0;
	handover->bytes = 0;
}

bool handover_receive(int fd, void *buffer, struct ina_arrived *arrived)
{
	ssize_t bytes = recv(fd, buffer, INA_BATCH_BUFFER, MSG_DONTWAIT);
	struct handover_header *header = buffer;

	if (bytes <= (ssize_t)sizeof(*header))
		return false;
	arrived->batch.remote = header->remote;
	arrived->batch.local = header->local;
	arrived->batch.segment = header->segment;
	arrived->batch.bytes = bytes - sizeof(*header);
	arrived->ce = header->ce;
	arrived->data = header + 1;
	arrived->taken = 0;
	return true;
}
