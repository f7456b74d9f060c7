// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The owner's tests of its fast path, and the lease that a good one grants. */

#include "host_fixture.h"

TEST_F(xdp, its_first_frame_starts_a_lease_that_runs_out)
{
	u64 before = ina_now_ns();

	self->flow->fast.unconfirmed_at = 0;
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
	EXPECT_LE(before, self->flow->fast.unconfirmed_at);
	self->flow->fast.unconfirmed_at -= INA_FAST_LEASE;
	self->flow->count.fragments = 0;
	arrives(self, INA_PKT_RESULT, 1, 0);
	EXPECT_TRUE(passes_untouched(self));
}

enum obstacle {
	NO_OBSTACLE,
	PEER_IS_STOPPED,
	XDP_SEES_NOTHING,
	XDP_SENDS_IN_VAIN,
};

/* Has @peer take a test's packet from rank 2, and answer it into the frame. */
static void peer_answers(FIXTURE_DATA(xdp) * self, u8 peer,
			 const struct ina_hdr *hdr, u32 len)
{
	static struct ina_memory memory;
	static struct ina_host host = { .memory = &memory };
	struct ina_out out = {};

	host.hs.params.payload = payload;
	memory.flow.params.token = TOKEN;
	memory.flow.rank = peer;
	ina_fast_take(&memory.flow, hdr, len);
	ina_fast_next(&host, &out);
	self->frame = (struct datagram){ self->host.hs.peer[peer], self->local,
					 peer, out.rank };
	self->frame.packet.hdr = out.hdr;
	fill_datagram(&self->frame, 0, out.len);
}

/* Runs the owner's next test, and returns the time at which it was due. */
static u64 test_once(FIXTURE_DATA(xdp) * self, enum obstacle obstacle)
{
	struct ina_hdr *hdr = &self->frame.packet.hdr;
	u64 now = ina_fast_due(self->flow);
	struct ina_out out;

	ina_fast_tick(&self->host, now);
	if (!ina_fast_next(&self->host, &out) || obstacle == PEER_IS_STOPPED)
		return now;
	peer_answers(self, out.rank, &out.hdr, out.len);
	if (obstacle != XDP_SEES_NOTHING) {
		if (run(self) != XDP_TX || obstacle == XDP_SENDS_IN_VAIN ||
		    self->frame.to_mac != out.rank ||
		    self->frame.size != sizeof(*hdr) + out.len ||
		    !ina_packet_intact(&self->frame.packet, self->frame.size))
			return now;
		peer_answers(self, out.rank, hdr, out.len);
	}
	ina_fast_take(self->flow, hdr, 0);
	return now;
}

static u32 flags_after(FIXTURE_DATA(xdp) * self, u32 tests,
		       enum obstacle obstacle)
{
	self->flow->control.all_answered_at = 1;
	while (tests--)
		test_once(self, obstacle);
	return ina_fast_flags(self->flow);
}

TEST_F(xdp, nothing_is_taken_before_a_test_has_succeeded)
{
	ina_fast_start(self->flow);
	flags_after(self, 2, XDP_SENDS_IN_VAIN);
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(passes_untouched(self));
	flags_after(self, 1, NO_OBSTACLE);
	EXPECT_EQ(LARGEST, ina_fast_largest(self->flow));
	EXPECT_EQ(INA_NEVER, ina_fast_due(self->flow));
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(answers(self, INA_PKT_CONTRIBUTION, 12, 112));
}

TEST_F(xdp, a_broken_fast_path_is_dropped_for_its_cause_and_can_return)
{
	u32 enough = INA_FAST_FAILURES + 1;
	u64 since = self->flow->fast.unconfirmed_at;

	EXPECT_EQ(INA_INFO_XDP_LOST,
		  flags_after(self, enough, XDP_SENDS_IN_VAIN));
	EXPECT_LT(self->flow->fast.test_at - INA_FAST_RECOVERY,
		  since + 1500 * INA_MS);
	EXPECT_EQ(INA_INFO_XDP_UNSEEN, flags_after(self, 2, XDP_SEES_NOTHING));
	arrives(self, INA_PKT_RESULT, 0, 0);
	EXPECT_TRUE(passes_untouched(self));
	EXPECT_EQ(INA_INFO_FAST_PATH, flags_after(self, 1, NO_OBSTACLE));
}

TEST_F(xdp, a_peer_that_is_stopped_is_not_held_against_it)
{
	EXPECT_EQ(INA_INFO_FAST_PATH, flags_after(self, 40, PEER_IS_STOPPED));
	self->flow->posted = self->flow->una;
	EXPECT_EQ(INA_NEVER, ina_fast_due(self->flow));
}

int main(int argc, char **argv)
{
	load_programs("ina_host", "ina_both");
	return test_harness_run(argc, argv);
}
