// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The XDP fast path: packets in, packets out. The test is the flow's owner. */

#include <core/host.h>
#include <net/if.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "frames.h"
#include "kselftest_harness.h"

#define TOKEN 0x1122334455667788
#define FRAGMENTS 24
#define WINDOW 8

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
};

FIXTURE_VARIANT_ADD(xdp, ipv4){ true };
FIXTURE_VARIANT_ADD(xdp, ipv6){ false };

static struct ina_memory *add_flow(const struct ina_addr *local, bool v4)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = INA_MEMORY_FLAGS);
	static struct ina_fast_flow route = { TOKEN, 9, PAYLOAD };
	int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(u32),
				sizeof(struct ina_memory), 1, &options);

	route.endpoint[0] = node_addr(SWITCH_NODE, SWITCH_PORT, v4);
	for (u32 rank = 0; rank < 3; rank++) {
		route.peer[rank] = node_addr(rank, 23500, v4);
		/* An earlier case may have taught the way to it. */
		bpf_map_delete_elem(bpf_map__fd(programs->maps.neighbours),
				    route.peer[rank].ip);
	}
	if (bpf_map_update_elem(bpf_map__fd(programs->maps.flows), local,
				&route, BPF_ANY) ||
	    bpf_map_update_elem(bpf_map__fd(programs->maps.memories), local,
				&fd, BPF_ANY))
		return MAP_FAILED;
	return mmap(NULL, sizeof(struct ina_memory), PROT_READ | PROT_WRITE,
		    MAP_SHARED, fd, 0);
}

static u32 *ring_words(struct ina_host *host, u32 seq)
{
	return (u32 *)(host->memory->ring + (size_t)seq * PAYLOAD);
}

static void start_flow(struct ina_host *host, struct ina_memory *memory,
		       bool v4, u8 type)
{
	struct ina_message message = { .bytes = FRAGMENTS * PAYLOAD,
				       .type = type,
				       .width = 4,
				       .priority = 200 };
	struct ina_addr endpoint = node_addr(SWITCH_NODE, SWITCH_PORT, v4);
	u8 route[INA_COLUMNS_MAX];
	struct ina_packet packet;
	struct timespec time;
	u64 now;

	clock_gettime(CLOCK_MONOTONIC, &time);
	now = time.tv_sec * 1000 * INA_MS + time.tv_nsec;
	host->tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	host->tune.window_init = WINDOW;
	host->tune.window_max = WINDOW;
	/* However slow the machine, no time-out may fall into a test. */
	host->tune.rto_min_us = 60000000;
	host->tune.rto_max_us = 60000000;
	host->hs.rank = 2;
	host->hs.terms.token = TOKEN;
	ina_terms_make(&host->hs.terms, 3, 0, PAYLOAD);
	ina_host_start(host, memory, INA_RING_MAX, now);
	memset(route, 1, sizeof(route));
	ina_host_route(host, &endpoint, 1, route, false);
	memory->flow.endpoint[1].reach = memory->flow.others;
	memory->flow.state = INA_STATE_OPEN;
	for (u32 i = 0; i < FRAGMENTS * PAYLOAD / 4; i++)
		ring_words(host, 0)[i] = 100 + i / (PAYLOAD / 4);
	memory->flow.pacer.mode = INA_PACE_OFF;
	ina_host_post(host, &message, NULL, now);
	while (ina_host_output(host, &packet, &endpoint, now))
		;
	/* Its timer is due, so that only news is cause to wake it. */
	memory->flow.timer_at = now;
}

FIXTURE_SETUP(xdp)
{
	struct ina_memory *memory;

	if (!programs)
		SKIP(return, "loading BPF programs needs root");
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
static void arrives(FIXTURE_DATA(xdp) * self, u8 type, u32 seq, u64 ranks)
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
				.shape = self->flow->message[0].shape,
				.ranks.word[0] = ranks },
	};
	fill_datagram(&self->frame, 7000, type <= INA_PKT_RESULT ? PAYLOAD : 0);
}

static int run(FIXTURE_DATA(xdp) * self)
{
	return run_datagram(programs->progs.ina_host, &self->frame);
}

/* Whether the frame went back to the switch as this packet. */
static bool answers(FIXTURE_DATA(xdp) * self, u8 type, u32 seq, u32 word)
{
	struct ina_addr to = node_addr(SWITCH_NODE, SWITCH_PORT, self->v4);
	struct datagram *frame = &self->frame;

	return run(self) == XDP_TX &&
	       ina_packet_intact(&frame->packet, frame->size) &&
	       !memcmp(&frame->to, &to, sizeof(to)) &&
	       !memcmp(&frame->from, &self->local, sizeof(to)) &&
	       frame->to_mac == SWITCH_NODE && frame->from_mac == 2 &&
	       frame->packet.hdr.type == type && frame->packet.hdr.seq == seq &&
	       frame->size == sizeof(struct ina_hdr) + !!word * PAYLOAD &&
	       payload_is(frame->packet.payload, word, !!word * PAYLOAD);
}

TEST_F(xdp, a_result_is_stored_and_becomes_the_next_fragment)
{
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
	EXPECT_EQ(4, self->frame.packet.hdr.ranks.word[0]);
	EXPECT_TRUE(payload_is(ring_words(&self->host, 0), 7000, PAYLOAD));
	EXPECT_TRUE(payload_is(ring_words(&self->host, 1), 101, PAYLOAD));
	EXPECT_EQ(1, self->flow->count.sent_xdp);

	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_EQ(XDP_DROP, run(self));
	EXPECT_EQ(1, self->flow->count.duplicates);
}

TEST_F(xdp, contributions_become_the_result)
{
	arrives(self, INA_PKT_CONTRIBUTION, 2, 3);
	EXPECT_TRUE(answers(self, INA_PKT_RESULT, 2, 7102));
	EXPECT_EQ(3, self->frame.packet.hdr.ranks.word[0]);
	EXPECT_TRUE(payload_is(ring_words(&self->host, 2), 7102, PAYLOAD));

	arrives(self, INA_PKT_CONTRIBUTION, 20, 1);
	EXPECT_EQ(XDP_DROP, run(self));
	/* A duplicate is reported straight to its rank, which the owner does. */
	arrives(self, INA_PKT_CONTRIBUTION, 20, 1);
	EXPECT_EQ(XDP_PASS, run(self));
	EXPECT_EQ(INA_F_DUPLICATE,
		  ina_queue_head(&self->flow->replies)->status);
	self->flow->replies.head++;
	arrives(self, INA_PKT_CONTRIBUTION, 20, 2);
	EXPECT_TRUE(answers(self, INA_PKT_RESULT, 20, 14120));
	EXPECT_EQ(1, self->flow->count.merged);
}

/* Posts a second message, of one fragment, and lets the others' part come. */
static void root_of(FIXTURE_DATA(xdp) * self, u8 kind, u32 len)
{
	struct ina_message message = { .bytes = PAYLOAD,
				       .offset = FRAGMENTS * PAYLOAD,
				       .width = 4,
				       .kind = kind,
				       .root = 2 };

	for (u32 i = 0; i < PAYLOAD / 4; i++)
		ring_words(&self->host, FRAGMENTS)[i] = 55;
	ina_host_post(&self->host, &message, NULL, self->flow->progress_at);
	arrives(self, INA_PKT_CONTRIBUTION, FRAGMENTS, 3);
	self->frame.packet.hdr.reducer = message.root;
	self->frame.packet.hdr.shape = ina_message_shape(&message);
	fill_datagram(&self->frame, 7000, len);
}

TEST_F(xdp, bare_contributions_become_a_broadcasts_result)
{
	root_of(self, INA_KIND_BROADCAST, 0);
	EXPECT_TRUE(answers(self, INA_PKT_RESULT, FRAGMENTS, 55));
}

TEST_F(xdp, a_reduce_keeps_its_sum_and_sends_a_bare_result)
{
	root_of(self, INA_KIND_REDUCE, PAYLOAD);
	EXPECT_TRUE(answers(self, INA_PKT_RESULT, FRAGMENTS, 0));
	EXPECT_TRUE(
		payload_is(ring_words(&self->host, FRAGMENTS), 7055, PAYLOAD));
}

TEST_F(xdp, a_gap_wakes_an_owner_whose_timer_is_late)
{
	self->flow->timer_at = INA_NEVER;
	arrives(self, INA_PKT_RESULT, 3, 0);
	EXPECT_EQ(XDP_PASS, run(self));
	EXPECT_EQ(INA_PKT_WAKE, self->frame.packet.hdr.type);
}

TEST_F(xdp, zeros_come_and_go_as_headers)
{
	self->flow->endpoint[1].sparse = true;
	memset(ring_words(&self->host, 12), 0, PAYLOAD);
	arrives(self, INA_PKT_RESULT, 0, 0);
	fill_datagram(&self->frame, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 0));
	EXPECT_TRUE(payload_is(ring_words(&self->host, 0), 0, PAYLOAD));
}

TEST_F(xdp, a_nack_is_answered_with_a_resend)
{
	arrives(self, INA_PKT_STATUS, 0, 0);
	self->frame.packet.hdr.flags |= INA_F_MISSING;
	ina_packet_seal(&self->frame.packet, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 0, 100));
	EXPECT_EQ(INA_F_REPEAT, self->frame.packet.hdr.flags);
	EXPECT_EQ(1, self->flow->count.resent_xdp);
}

TEST_F(xdp, the_end_of_a_message_wakes_the_owner)
{
	for (u32 seq = 0; seq < FRAGMENTS; seq++) {
		arrives(self,
			seq % 3 == 2 ? INA_PKT_CONTRIBUTION : INA_PKT_RESULT,
			seq, 3);
		EXPECT_EQ(seq == FRAGMENTS - 1, run(self) == XDP_PASS);
	}
	EXPECT_EQ(INA_PKT_WAKE, self->frame.packet.hdr.type);
	EXPECT_EQ(1, self->flow->messages_done);
}

static bool passes_untouched(FIXTURE_DATA(xdp) * self)
{
	struct datagram sent = self->frame;

	return run(self) == XDP_PASS && sent.size == self->frame.size &&
	       !memcmp(&sent.packet, &self->frame.packet, sent.size) &&
	       !self->flow->count.fragments;
}

TEST_F(xdp, what_it_cannot_take_passes_untouched)
{
	arrives(self, INA_PKT_RESULT, 0, 0);
	self->frame.packet.payload[5] ^= 1;
	EXPECT_TRUE(passes_untouched(self));

	self->frame.packet.hdr.token++;
	ina_packet_seal(&self->frame.packet, PAYLOAD);
	EXPECT_TRUE(passes_untouched(self));

	arrives(self, INA_PKT_PING, 0, 0);
	EXPECT_TRUE(passes_untouched(self));

	arrives(self, INA_PKT_RESULT, 0, 0);
	self->flow->lock = 1;
	EXPECT_TRUE(passes_untouched(self));
	EXPECT_EQ(1, self->flow->lock);

	self->flow->lock = 0;
	self->frame.to.port++;
	EXPECT_TRUE(passes_untouched(self));
}

/* Starts again with floats. Of those, this rank sends its own too: 0 to 7. */
static void use_floats(FIXTURE_DATA(xdp) * self)
{
	struct ina_memory *memory = self->host.memory;

	memset(self->flow, 0, sizeof(*self->flow));
	memset(&self->host, 0, sizeof(self->host));
	start_flow(&self->host, memory, self->v4, INA_WORD_FLOAT);
}

TEST_F(xdp, float_contributions_pass_untouched)
{
	use_floats(self);
	for (u64 ranks = 1; ranks <= 3; ranks++) {
		arrives(self, INA_PKT_CONTRIBUTION, 2, ranks);
		EXPECT_TRUE(passes_untouched(self));
	}
	EXPECT_EQ(INA_ENTRY_FREE, ina_entry(self->flow, 2)->state);
}

TEST_F(xdp, a_switchs_float_result_is_kept_for_a_reducer_that_asks)
{
	struct ina_hdr *hdr = &self->frame.packet.hdr;
	struct ina_addr reducer = node_addr(0, 23500, self->v4);

	use_floats(self);
	arrives(self, INA_PKT_RESULT, 0, 0);
	hdr->flags |= INA_F_MERGED | INA_F_ANSWERED;
	ina_packet_seal(&self->frame.packet, PAYLOAD);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, WINDOW, 100 + WINDOW));
	EXPECT_TRUE(payload_is(ring_words(&self->host, 0), 7000, PAYLOAD));

	/* The application may use the message's place again meanwhile. */
	memset(ring_words(&self->host, 0), 0, PAYLOAD);
	arrives(self, INA_PKT_QUERY, 0, 0);
	self->frame.from = reducer;
	self->frame.from_mac = 0;
	hdr->flags = INA_F_ORDERED;
	ina_packet_seal(&self->frame.packet, 0);
	ASSERT_EQ(XDP_TX, run(self));
	EXPECT_EQ(0, memcmp(&reducer, &self->frame.to, sizeof(reducer)));
	EXPECT_TRUE(ina_packet_intact(&self->frame.packet, self->frame.size));
	EXPECT_EQ(INA_PKT_RESULT, hdr->type);
	EXPECT_EQ(0, hdr->seq);
	EXPECT_EQ(self->flow->message[0].shape, hdr->shape);
	EXPECT_EQ(sizeof(*hdr) + PAYLOAD, self->frame.size);
	EXPECT_TRUE(payload_is(self->frame.packet.payload, 7000, PAYLOAD));
}

static void move_to_vlan(FIXTURE_DATA(xdp) * self, u32 ifindex)
{
	int flows = bpf_map__fd(programs->maps.flows);
	struct ina_fast_flow route;

	bpf_map_lookup_elem(flows, &self->local, &route);
	route.vlan = ifindex;
	bpf_map_update_elem(flows, &self->local, &route, BPF_EXIST);
}

/* A test run's frames come by loopback. */
TEST_F(xdp, a_vlans_flow_is_not_answered_from_below)
{
	move_to_vlan(self, if_nametoindex("lo") + 1);
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(passes_untouched(self));

	move_to_vlan(self, if_nametoindex("lo"));
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
}

TEST_F(xdp, token_and_priority_are_roots_to_set)
{
	self->flow->terms.token = 666;
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
	EXPECT_EQ(TOKEN, self->frame.packet.hdr.token);
	EXPECT_EQ(9, self->frame.packet.hdr.priority);
}

TEST_F(xdp, a_scribbled_flow_sends_only_to_its_job)
{
	u32 *word = (u32 *)self->flow, sent = 0;
	u32 hot = offsetof(struct ina_flow, endpoint) / 4;

	for (u64 round = 0; round < 400; round++) {
		u64 random = ina_scramble(round + 1);

		word[random % hot] = (random >> 32) >> (random >> 24) % 32;
		self->flow->lock = 0;
		self->flow->state = INA_STATE_OPEN;
		arrives(self, INA_PKT_CONTRIBUTION + round % 4,
			round % FRAGMENTS, 3);
		if (run(self) != XDP_TX)
			continue;
		sent++;
		EXPECT_EQ(TOKEN, self->frame.packet.hdr.token);
		EXPECT_EQ(self->local.port, self->frame.from.port);
		EXPECT_EQ(SWITCH_NODE, self->frame.to_mac);
		EXPECT_LE(self->frame.size, sizeof(struct ina_hdr) + PAYLOAD);
	}
	EXPECT_GT(sent, 0);
}

int main(int argc, char **argv)
{
	load_programs("ina_host", "ina_both");
	return test_harness_run(argc, argv);
}
