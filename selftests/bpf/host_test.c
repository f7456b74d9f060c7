// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The XDP fast path: packets in, packets out. The test is the flow's owner. */

#include <net/if.h>

#include "host_fixture.h"

/*
 * Whether a header-only packet is answered with a full one. No driver's buffer
 * lets it grow to a jumbo frame, so there the owner is to be woken for it.
 */
static bool grows(FIXTURE_DATA(xdp) * self, u8 type, u32 seq, u32 word)
{
	struct ina_out out;

	if (payload < JUMBO)
		return answers(self, type, seq, word);
	self->flow->frontier = self->flow->next;
	return run(self) == XDP_PASS &&
	       self->frame.packet.hdr.type == INA_PKT_WAKE &&
	       ina_transfer_peek(self->flow, &out, ina_now_ns()) &&
	       out.hdr.type == type && out.hdr.seq == seq;
}

TEST_F(xdp, a_result_is_stored_and_becomes_the_next_fragment)
{
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
	EXPECT_EQ(4, self->frame.packet.hdr.ranks.word[0]);
	EXPECT_TRUE(payload_is(ring_words(&self->host, 0), 7000, payload));
	EXPECT_TRUE(payload_is(ring_words(&self->host, 1), 101, payload));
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
	EXPECT_TRUE(payload_is(ring_words(&self->host, 2), 7102, payload));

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
	struct ina_message message = { .bytes = payload,
				       .offset = FRAGMENTS * payload,
				       .width = 4,
				       .kind = kind,
				       .root = 2 };

	for (u32 i = 0; i < payload / 4; i++)
		ring_words(&self->host, FRAGMENTS)[i] = 55;
	ina_host_post(&self->host, &message, NULL, self->flow->progress_at);
	arrives(self, INA_PKT_CONTRIBUTION, FRAGMENTS, 3);
	self->frame.packet.hdr.reducer = message.root;
	self->frame.packet.hdr.desc = ina_message_desc(&message);
	fill_datagram(&self->frame, 7000, len);
}

TEST_F(xdp, header_only_contributions_become_a_broadcasts_result)
{
	root_of(self, INA_KIND_BROADCAST, 0);
	EXPECT_TRUE(grows(self, INA_PKT_RESULT, FRAGMENTS, 55));
}

TEST_F(xdp, a_reduce_keeps_its_sum_and_sends_a_header_only_result)
{
	root_of(self, INA_KIND_REDUCE, payload);
	EXPECT_TRUE(answers(self, INA_PKT_RESULT, FRAGMENTS, 0));
	EXPECT_TRUE(
		payload_is(ring_words(&self->host, FRAGMENTS), 7055, payload));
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
	memset(ring_words(&self->host, 12), 0, payload);
	arrives(self, INA_PKT_RESULT, 0, 0);
	fill_datagram(&self->frame, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 0));
	EXPECT_TRUE(payload_is(ring_words(&self->host, 0), 0, payload));
}

TEST_F(xdp, a_nack_is_answered_with_a_resend)
{
	arrives(self, INA_PKT_STATUS, 0, 0);
	self->frame.packet.hdr.flags |= INA_F_MISSING;
	ina_packet_set_check(&self->frame.packet, 0);
	EXPECT_TRUE(grows(self, INA_PKT_CONTRIBUTION, 0, 100));
	if (payload == JUMBO)
		return;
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

TEST_F(xdp, what_it_cannot_take_passes_untouched)
{
	arrives(self, INA_PKT_RESULT, 0, 0);
	self->frame.packet.payload[payload / 8 - 1] ^= 1;
	EXPECT_TRUE(passes_untouched(self));

	self->frame.packet.hdr.token++;
	ina_packet_set_check(&self->frame.packet, payload);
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
	ina_packet_set_check(&self->frame.packet, payload);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, WINDOW, 100 + WINDOW));
	EXPECT_TRUE(payload_is(ring_words(&self->host, 0), 7000, payload));

	/* The application may use the message's place again meanwhile. */
	memset(ring_words(&self->host, 0), 0, payload);
	arrives(self, INA_PKT_QUERY, 0, 0);
	self->frame.from = reducer;
	self->frame.from_mac = 0;
	hdr->flags = INA_F_ORDERED;
	ina_packet_set_check(&self->frame.packet, 0);
	ASSERT_EQ(payload == JUMBO ? XDP_PASS : XDP_TX, run(self));
	if (payload == JUMBO)
		return;
	EXPECT_EQ(0, memcmp(&reducer, &self->frame.to, sizeof(reducer)));
	EXPECT_TRUE(ina_packet_intact(&self->frame.packet, self->frame.size));
	EXPECT_EQ(INA_PKT_RESULT, hdr->type);
	EXPECT_EQ(0, hdr->seq);
	EXPECT_EQ(self->flow->message[0].desc, hdr->desc);
	EXPECT_EQ(sizeof(*hdr) + payload, self->frame.size);
	EXPECT_TRUE(payload_is(self->frame.packet.payload, 7000, payload));
}

/* A ping of rank 0's, from the link address @mac. */
static void pings(FIXTURE_DATA(xdp) * self, u8 mac)
{
	arrives(self, INA_PKT_PING, 0, 0);
	self->frame.from = node_addr(0, 23500, self->v4);
	self->frame.from_mac = mac;
}

TEST_F(xdp, a_query_is_answered_without_the_owner)
{
	pings(self, 0);
	run(self);
	arrives(self, INA_PKT_CONTRIBUTION, 2, 1);
	EXPECT_EQ(XDP_DROP, run(self));
	arrives(self, INA_PKT_QUERY, 2, 0);
	ASSERT_EQ(XDP_TX, run(self));
	EXPECT_EQ(INA_PKT_STATUS, self->frame.packet.hdr.type);
	EXPECT_TRUE(ina_packet_intact(&self->frame.packet, self->frame.size));
	EXPECT_EQ(0, self->flow->count.wakeups);
}

/* The link address that fragment 12 goes to, direct to rank 0; 255 for none. */
static u8 way_to_rank_0(FIXTURE_DATA(xdp) * self, u32 result)
{
	memset(self->flow->route, 0, sizeof(self->flow->route));
	arrives(self, INA_PKT_RESULT, result, 0);
	return run(self) == XDP_TX ? self->frame.to_mac : 255;
}

TEST_F(xdp, only_the_flows_own_verified_packets_teach_a_link_address)
{
	struct ina_fast_flow other = { TOKEN + 1, 9, payload };
	struct ina_addr port = node_addr(2, 23501, self->v4);

	pings(self, 66);
	self->frame.packet.hdr.check++;
	run(self);
	/* Another job on this host has a right to its own token. */
	add_flow(&port, self->v4);
	bpf_map_update_elem(bpf_map__fd(programs->maps.flows), &port, &other,
			    BPF_ANY);
	pings(self, 77);
	self->frame.packet.hdr.token++;
	ina_packet_set_check(&self->frame.packet, 0);
	run(self);
	self->frame.to = port;
	run(self);
	EXPECT_EQ(255, way_to_rank_0(self, 0));
	pings(self, 88);
	run(self);
	EXPECT_EQ(88, way_to_rank_0(self, 1));
	bpf_map_delete_elem(bpf_map__fd(programs->maps.flows), &port);
}

TEST_F(xdp, a_message_that_is_too_large_is_the_owners)
{
	struct ina_message large = { .bytes = LARGEST + 4, .width = 4 };

	self->flow->fast.largest = LARGEST;
	ASSERT_EQ(0, ina_host_post(&self->host, &large, NULL, ina_now_ns()));
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(passes_untouched(self));
}

TEST_F(xdp, a_message_in_the_callers_buffers_is_the_owners)
{
	struct ina_message small = { .bytes = 4, .width = 4 };
	u32 word = 0;
	struct ina_buffers buffers = { &word, &word };

	ASSERT_EQ(0,
		  ina_host_post(&self->host, &small, &buffers, ina_now_ns()));
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(passes_untouched(self));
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
	self->flow->params.token = 666;
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
	EXPECT_EQ(TOKEN, self->frame.packet.hdr.token);
	EXPECT_EQ(9, self->frame.packet.hdr.priority);
}

TEST_F(xdp, an_overwritten_flow_sends_only_to_its_job)
{
	u32 *word = (u32 *)self->flow, sent = 0;
	u32 hot = offsetof(struct ina_flow, endpoint) / 4;

	for (u64 round = 0; round < 400; round++) {
		u64 random = ina_scramble(round + 1);

		word[random % hot] = (random >> 32) >> (random >> 24) % 32;
		self->flow->lock = 0;
		self->flow->state = INA_STATE_OPEN;
		self->flow->fast =
			(struct ina_fast){ INA_FAST_PROVEN, self->flow->una };
		arrives(self, INA_PKT_CONTRIBUTION + round % 4,
			round % FRAGMENTS, 3);
		if (run(self) != XDP_TX)
			continue;
		sent++;
		EXPECT_EQ(TOKEN, self->frame.packet.hdr.token);
		EXPECT_EQ(self->local.port, self->frame.from.port);
		EXPECT_EQ(SWITCH_NODE, self->frame.to_mac);
		EXPECT_LE(self->frame.size, sizeof(struct ina_hdr) + payload);
	}
	EXPECT_GT(sent, 0);
}

int main(int argc, char **argv)
{
	load_programs("ina_host", "ina_both");
	return test_harness_run(argc, argv);
}
