// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What one slot merges, and who may take it. */

#include <core/switch/slot.h>

#include "kselftest_harness.h"

#define LEN 1024

/* One slot, for two jobs whose rank 0 reduces for 1 to 4. */
FIXTURE(slot)
{
	struct ina_switch_job job[2];
	struct ina_slot slot;
	struct ina_trace trace[2];
	struct ina_tenants tenants;
	struct ina_switch_counters count;
	u64 now;
};

FIXTURE_SETUP(slot)
{
	for (u32 i = 0; i < 2; i++) {
		self->job[i].tenant = i;
		self->job[i].tenancy.priority_max = 255;
		for (u32 rank = 0; rank < 5; rank++)
			ina_switch_add_neighbour(
				&self->job[i],
				&(struct ina_ranks){ { 1 << rank } });
	}
}

FIXTURE_TEARDOWN(slot)
{
}

/* Both jobs have one priority. */
static struct ina_visit contribution(u32 job, u8 rank, u8 flags)
{
	return (struct ina_visit){
		.hdr = { INA_PKT_CONTRIBUTION, flags, .priority = 100,
			 .token = 2 + 2 * job, .ranks.word[0] = 1 << rank,
			 .desc = INA_DESC(LEN, INA_WORD_SUM, 4) },
		.len = LEN,
	};
}

/* Returns the operation on the slot. */
static u32 arrive(FIXTURE_DATA(slot) * self, u32 job, u32 trace,
		  struct ina_visit visit)
{
	const struct ina_slot_context at = { &self->job[job], &self->slot,
					     &self->trace[trace],
					     &self->tenants, &self->count };

	visit.now = self->now;
	ina_slot_visit(&at, &visit);
	if (visit.op == INA_SLOT_SWAP)
		ina_trace_note(&self->trace[!trace], &visit.hdr);
	return visit.op;
}

static u32 contribute(FIXTURE_DATA(slot) * self, u32 job, u32 trace, u8 rank,
		      u8 flags)
{
	return arrive(self, job, trace, contribution(job, rank, flags));
}

/* Whether it is added to what rank 1 of job 0 has left in the slot. */
static bool merges(const FIXTURE_DATA(slot) * empty, u32 job,
		   struct ina_visit visit)
{
	FIXTURE_DATA(slot) copy = *empty;
	u32 op;

	contribute(&copy, 0, 0, 1, 0);
	op = arrive(&copy, job, job, visit);
	return op == INA_SLOT_MERGE || op == INA_SLOT_MERGE_LOAD;
}

TEST_F(slot, another_jobs_fragment_of_the_same_number_is_not_merged)
{
	EXPECT_TRUE(merges(self, 0, contribution(0, 2, 0)));
	EXPECT_FALSE(merges(self, 1, contribution(1, 2, 0)));
}

TEST_F(slot, a_contribution_that_differs_in_one_field_is_not_merged)
{
	struct ina_visit odd[7];
	u32 merged = 0;

	for (u32 i = 0; i < ARRAY_SIZE(odd); i++)
		odd[i] = contribution(0, 2, 0);
	odd[0].hdr.desc = INA_DESC(2 * LEN, INA_WORD_SUM, 4);
	odd[1].hdr.desc = INA_DESC(LEN, INA_WORD_MAX, 4);
	odd[2].hdr.desc = INA_DESC(LEN, INA_WORD_SUM, 8);
	odd[3].hdr.tag++;
	odd[4].hdr.seq++;
	odd[5].hdr.reducer++;
	odd[6].len /= 2;
	for (u32 i = 0; i < ARRAY_SIZE(odd); i++)
		merged |= merges(self, 0, odd[i]) << i;
	EXPECT_EQ(0, merged);
}

TEST_F(slot, an_equal_priority_preempts_at_once_what_is_nearly_merged)
{
	contribute(self, 0, 0, 1, 0);
	contribute(self, 0, 0, 2, 0);
	EXPECT_EQ(INA_SLOT_SWAP, contribute(self, 1, 1, 1, 0));
	/* The evicted has less left to merge, and does not take it back. */
	EXPECT_EQ(INA_SLOT_KEEP, contribute(self, 0, 0, 3, 0));
}

TEST_F(slot, a_fragment_that_lost_its_trace_takes_no_slot)
{
	contribute(self, 0, 0, 1, INA_F_BYPASS);
	contribute(self, 1, 0, 1, INA_F_BYPASS);
	EXPECT_EQ(INA_SLOT_KEEP, contribute(self, 0, 0, 2, 0));
	EXPECT_EQ(INA_SLOT_STORE, contribute(self, 1, 0, 2, 0));
}

TEST_F(slot, an_aged_slot_is_no_way_past_a_quota)
{
	contribute(self, 0, 0, 1, 0);
	self->now += 2 * INA_SLOT_AGE;
	self->job[1].tenancy.quota = 1;
	self->tenants.of[1].held = 1;
	EXPECT_EQ(INA_SLOT_KEEP, contribute(self, 1, 1, 1, 0));
	self->job[1].tenancy.quota = 2;
	EXPECT_EQ(INA_SLOT_SWAP, contribute(self, 1, 1, 2, 0));
}

TEST_HARNESS_MAIN
