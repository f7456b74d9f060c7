/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow with the XDP fast path, of which the test is the owner. */
#ifndef INA_SELFTESTS_BPF_HOST_FIXTURE_H
#define INA_SELFTESTS_BPF_HOST_FIXTURE_H

#include <core/owner/host.h>
#include <linux/if_ether.h>
#include <sys/mman.h>
#include <unistd.h>
#include <util/clock.h>

#include "../../bench/switch/frames.h"
#include "kselftest_harness.h"

#define TOKEN 0x1122334455667788
#define FRAGMENTS 24
#define WINDOW 8
#define JUMBO 8864 /* at MTU 9000 over IPv6 */
#define LARGEST (1 << 20)
#define DSCP 46

static u32 payload;

/*
 * This is rank 2 of 3, with one message posted, in which fragment s is all
 * words 100 + s. It has sent 0, 1, 3, 4, 6, 7, 9 and 10, and reduces 2, 5...
 */
FIXTURE(xdp)
{
	struct ina_host host;
	struct ina_flow *flow;
	struct ina_addr local;
	struct datagram frame;
	bool v4;
};

FIXTURE_VARIANT(xdp)
{
	bool v4;
	u32 payload, linear_bytes;
};

FIXTURE_VARIANT_ADD(xdp, ipv4){ true, PAYLOAD };
FIXTURE_VARIANT_ADD(xdp, ipv6){ false, PAYLOAD };
FIXTURE_VARIANT_ADD(xdp, jumbo){ false, JUMBO };
/* A test run's first buffer holds at least the Ethernet header. */
FIXTURE_VARIANT_ADD(xdp, headers_in_a_later_buffer){ true, PAYLOAD, ETH_HLEN };

static inline struct ina_memory *add_flow(const struct ina_addr *local, bool v4)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = INA_MEMORY_FLAGS);
	struct ina_fast_flow route = { TOKEN, 9, payload, .dscp = DSCP,
				       .largest = LARGEST };
	int links = bpf_map__fd(programs->maps.flow_links);
	u64 key[3];
	int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(u32),
				sizeof(struct ina_memory), 1, &options);

	route.endpoint[0] = node_addr(SWITCH_NODE, SWITCH_PORT, v4);
	for (u32 rank = 0; rank < 3; rank++)
		route.peer[rank] = node_addr(rank, 23500, v4);
	/* An earlier case may have taught a way. */
	while (!bpf_map_get_next_key(links, NULL, key))
		bpf_map_delete_elem(links, key);
	if (bpf_map_update_elem(bpf_map__fd(programs->maps.flows), local,
				&route, BPF_ANY) ||
	    bpf_map_update_elem(bpf_map__fd(programs->maps.memories), local,
				&fd, BPF_ANY))
		return MAP_FAILED;
	return mmap(NULL, sizeof(struct ina_memory), PROT_READ | PROT_WRITE,
		    MAP_SHARED, fd, 0);
}

static inline u32 *ring_words(struct ina_host *host, u32 seq)
{
	return (u32 *)(host->memory->ring + (size_t)seq * payload);
}

static inline void start_flow(struct ina_host *host, struct ina_memory *memory,
			      bool v4, u8 type)
{
	struct ina_message message = { .bytes = FRAGMENTS * payload,
				       .type = type,
				       .width = 4,
				       .priority = 200 };
	struct ina_addr endpoint = node_addr(SWITCH_NODE, SWITCH_PORT, v4);
	u8 route[INA_COLUMNS_MAX];
	struct ina_packet packet;
	u64 now = ina_now_ns();

	host->tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	host->tune.window_init = WINDOW;
	host->tune.window_max = WINDOW;
	/* However slow the machine, no time-out may fall into a test. */
	host->tune.rto_min_us = 60000000;
	host->tune.rto_max_us = 60000000;
	host->hs.rank = 2;
	for (u32 rank = 0; rank < 3; rank++)
		host->hs.peer[rank] = node_addr(rank, 23500, v4);
	host->hs.params.token = TOKEN;
	ina_params_make(&host->hs.params, 3, 0, payload);
	ina_host_start(host, memory, INA_RING_MAX, now);
	memset(route, 1, sizeof(route));
	ina_host_route(host, &endpoint, 1, route, false);
	memory->flow.endpoint[1].reach = memory->flow.others;
	memory->flow.state = INA_STATE_OPEN;
	for (u32 i = 0; i < FRAGMENTS * payload / 4; i++)
		ring_words(host, 0)[i] = 100 + i / (payload / 4);
	memory->flow.pacer.mode = INA_PACE_OFF;
	ina_host_post(host, &message, NULL, now);
	while (ina_host_output(host, &packet, &endpoint, now))
		;
	/* Its timer is due, so that only a pending event wakes it. */
	memory->flow.timer_at = now;
	ina_fast_start(&memory->flow);
	memory->flow.fast.state = INA_FAST_PROVEN;
	/* However slow the machine, the lease must not run out either. */
	memory->flow.fast.unconfirmed_at = now + 60000 * INA_MS;
}

static inline bool kernel_splits_frames(void)
{
	struct wire wire = { .size = 200 };

	return run_frame(programs->progs.ina_host, &wire) == XDP_PASS;
}

FIXTURE_SETUP(xdp)
{
	struct ina_memory *memory;

	if (!programs)
		SKIP(return, "loading BPF programs needs root");
	payload = variant->payload;
	linear_bytes = variant->linear_bytes;
	if (linear_bytes && !kernel_splits_frames())
		SKIP(return,
			   "before Linux 6.18 a test run cannot split a small frame");
	self->v4 = variant->v4;
	self->local = node_addr(2, 23500, self->v4);
	memory = add_flow(&self->local, self->v4);
	ASSERT_NE(MAP_FAILED, memory);
	self->flow = &memory->flow;
	start_flow(&self->host, memory, self->v4, INA_WORD_INTEGER);
}

FIXTURE_TEARDOWN(xdp)
{
}

/* A packet from the switch about @seq, with payload where its type has one. */
static inline void arrives(FIXTURE_DATA(xdp) * self, u8 type, u32 seq,
			   u64 ranks)
{
	self->frame = (struct datagram){
		.from = node_addr(SWITCH_NODE, SWITCH_PORT, self->v4),
		.to = self->local,
		.from_mac = SWITCH_NODE,
		.to_mac = 2,
		.packet.hdr = { .type = type,
				.flags = INA_F_VIA,
				.reducer = seq % 3,
				.seq = seq,
				.token = TOKEN,
				.desc = self->flow->message[0].desc,
				.ranks.word[0] = ranks },
	};
	fill_datagram(&self->frame, 7000, type <= INA_PKT_RESULT ? payload : 0);
}

static inline int run(FIXTURE_DATA(xdp) * self)
{
	return run_datagram(programs->progs.ina_host, &self->frame);
}

/* Whether the frame went back to the switch as this packet. */
static inline bool answers(FIXTURE_DATA(xdp) * self, u8 type, u32 seq, u32 word)
{
	struct ina_addr to = node_addr(SWITCH_NODE, SWITCH_PORT, self->v4);
	struct datagram *frame = &self->frame;

	return run(self) == XDP_TX &&
	       ina_packet_intact(&frame->packet, frame->size) &&
	       !memcmp(&frame->to, &to, sizeof(to)) &&
	       !memcmp(&frame->from, &self->local, sizeof(to)) &&
	       frame->to_mac == SWITCH_NODE && frame->from_mac == 2 &&
	       frame->dscp == DSCP && frame->ecn == 2 &&
	       frame->packet.hdr.type == type && frame->packet.hdr.seq == seq &&
	       frame->size == sizeof(struct ina_hdr) + !!word * payload &&
	       payload_is(frame->packet.payload, word, !!word * payload);
}

static inline bool passes_untouched(FIXTURE_DATA(xdp) * self)
{
	struct datagram sent = self->frame;

	return run(self) == XDP_PASS && sent.size == self->frame.size &&
	       !memcmp(&sent.packet, &self->frame.packet, sent.size) &&
	       !self->flow->count.fragments;
}

#endif /* INA_SELFTESTS_BPF_HOST_FIXTURE_H */
