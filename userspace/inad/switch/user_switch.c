// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The switch endpoint on a UDP socket. It gets whatever XDP passes up. */
#include <err.h>
#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

#include <core/endpoint.h>

#include "datapath.h"
#include "util/batch.h"

#define BUFFER_BYTES (16 << 20)

static struct {
	struct ina_switch core;
	struct watch watch;
	int family;
	const struct ina_train *train; /* of the packet in hand */
	struct ina_inbox in;
	struct ina_outbox out;
} sw;

static struct ina_switch_job *find(struct ina_switch *core, u64 token)
{
	struct job *job = job_find(token);

	return job ? &job->fast.job : NULL;
}

/* @packet stays in its receive buffer, which is not reused until it is sent. */
static void queue(struct ina_switch *core, struct ina_switch_job *job,
		  int neighbour, const struct ina_packet *packet, u32 size)
{
	struct ina_addr from = sw.train->local, to = sw.train->remote;

	if (neighbour != INA_SENDER) {
		const struct ina_hop *hop =
			&container_of(job, struct ina_fast_job, job)
				 ->hop[neighbour];

		memcpy(from.ip, &hop->link.local, sizeof(from.ip));
		to = hop->addr;
	}
	ina_outbox_add(&sw.out, packet, size, &from, &to);
}

static void receive(struct watch *watch)
{
	unsigned int count = ina_inbox_fill(&sw.in, watch->fd);
	struct ina_packet *packet;
	u64 time = now();
	u32 size;

	for (unsigned int i = 0; i < count; i++) {
		struct ina_arrived *arrived = &sw.in.arrived[i];

		sw.train = &arrived->train;
		while ((packet = ina_arrived_next(arrived, &size)))
			ina_switch_input(&sw.core, packet, size, arrived->ce,
					 time);
	}
	ina_outbox_send(&sw.out);
}

static void set_options(int fd)
{
	if (socket_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, BUFFER_BYTES))
		socket_set(fd, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
	if (socket_set(fd, SOL_SOCKET, SO_SNDBUFFORCE, BUFFER_BYTES))
		socket_set(fd, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
	socket_set(fd, SOL_IP, IP_RECVTOS, 1);
	socket_set(fd, SOL_IP, IP_TOS, IPTOS_ECN_ECT0);
	if (sw.family == AF_INET)
		return;
	socket_set(fd, SOL_IPV6, IPV6_RECVTCLASS, 1);
	socket_set(fd, SOL_IPV6, IPV6_TCLASS, IPTOS_ECN_ECT0);
	/* XDP's frames rely on ina's own checksum. */
	socket_set(fd, SOL_UDP, UDP_NO_CHECK6_RX, 1);
}

const struct ina_switch *user_switch_start(void)
{
	size_t slots = config.sw.slots;

	sw.watch.fd = udp_open(config_port(INA_PORT_SWITCH), &sw.family);
	if (sw.watch.fd < 0)
		errx(1, "cannot take UDP port %u for fragments: %s",
		     config_port(INA_PORT_SWITCH), strerror(-sw.watch.fd));
	set_options(sw.watch.fd);
	sw.core = (struct ina_switch){
		.slot = allocate(slots * sizeof(struct ina_slot)),
		.trace = allocate(slots * ina_traces_per_slot(slots) *
				  sizeof(struct ina_trace)),
		.slots = slots,
		.find = find,
		.send = queue,
	};
	ina_trains_start(sw.watch.fd, &sw.in, &sw.out);
	sw.watch.ready = receive;
	watch_for(&sw.watch, EPOLLIN);
	return &sw.core;
}
