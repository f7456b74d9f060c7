// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The switch endpoint on a UDP socket. It gets whatever XDP passes up. */
#include <err.h>
#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

#include <core/endpoint.h>

#include "datapath.h"

#define IN_BATCH 64
#define OUT_BATCH 256
#define BUFFER_BYTES (16 << 20)

static struct {
	struct ina_switch core;
	struct watch watch;
	int family;
	struct arrival arrival; /* of the packet in hand */
	struct ina_packet packet[IN_BATCH];
	struct mmsghdr in[IN_BATCH], out[OUT_BATCH];
	struct envelope in_envelope[IN_BATCH], out_envelope[OUT_BATCH];
	u32 queued;
} sw;

/* A datagram that cannot be sent is lost, as on a full link. */
static void flush(void)
{
	for (u32 done = 0; done < sw.queued;) {
		int sent = sendmmsg(sw.watch.fd, sw.out + done,
				    sw.queued - done, 0);

		done += sent > 0 ? sent : 1;
	}
	sw.queued = 0;
}

static struct ina_switch_job *find(struct ina_switch *core, u64 token)
{
	struct job *job = job_find(token);

	return job ? &job->fast.job : NULL;
}

/* @packet stays in its receive buffer, which is not reused before a flush. */
static void queue(struct ina_switch *core, struct ina_switch_job *job,
		  int neighbour, const struct ina_packet *packet, u32 size)
{
	struct ina_addr from = sw.arrival.to, to = sw.arrival.from;

	if (neighbour != INA_SENDER) {
		const struct ina_hop *hop =
			&container_of(job, struct ina_fast_job, job)
				 ->hop[neighbour];

		memcpy(from.ip, &hop->link.local, sizeof(from.ip));
		to = hop->addr;
	}
	udp_prepare_send(&sw.out[sw.queued].msg_hdr,
			 &sw.out_envelope[sw.queued], sw.family, &from, &to,
			 packet, size);
	if (++sw.queued == OUT_BATCH)
		flush();
}

static void prepare(u32 i)
{
	udp_prepare_receive(&sw.in[i].msg_hdr, &sw.in_envelope[i],
			    &sw.packet[i], sizeof(sw.packet[i]));
}

static void receive(struct watch *watch)
{
	int count = recvmmsg(watch->fd, sw.in, IN_BATCH, MSG_TRUNC, NULL);
	u64 time = now();

	for (int i = 0; i < count; i++) {
		sw.arrival = udp_arrival(&sw.in[i].msg_hdr);
		ina_switch_input(&sw.core, &sw.packet[i], sw.in[i].msg_len,
				 sw.arrival.ce, time);
		prepare(i);
	}
	flush();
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
	for (u32 i = 0; i < IN_BATCH; i++)
		prepare(i);
	sw.watch.ready = receive;
	watch_for(&sw.watch, EPOLLIN);
	return &sw.core;
}
