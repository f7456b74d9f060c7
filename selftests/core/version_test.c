// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Ranks that speak another version of the wire, and damage that looks so. */

#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

#define ODD 2 /* the rank */

/* What the network makes of the odd rank's hellos, and of the answers. */
struct disguise {
	struct sim *sim;
	u32 version; /* in the type */
	bool damaged; /* the first is this version's, with one more bit flipped */
	bool stranger; /* the first has another key; the others pass */
	u32 hellos, refusals;
};

static bool disguise(void *context, u32 from, u32 to,
		     const struct ina_packet *packet, u32 size)
{
	struct disguise *how = context;
	struct ina_packet hello;

	if (packet->hdr.type == INA_PKT_VERSION) {
		how->refusals += to == ODD &&
				 packet->hdr.desc == INA_WIRE_VERSION &&
				 size == sizeof(packet->hdr);
		return false;
	}
	if (from != ODD || packet->hdr.type != INA_PKT_HELLO ||
	    ((how->damaged || how->stranger) && how->hellos++))
		return true;
	memcpy(&hello, packet, size);
	hello.hdr.type = how->version << 4 | INA_PKT_HELLO % 16;
	if (!how->damaged) {
		hello.hdr.rank = ODD;
		/* The job's key, which is zeros, in clear as in version 1. */
		memset(hello.hello.proof, how->stranger, INA_KEY_BYTES);
		memset(hello.hello.version,
		       how->version == 1 ? 0 : how->version,
		       sizeof(hello.hello.version));
		sim_inject(how->sim, from, to, &hello, size);
	}
	for (u32 i = 1; how->damaged && i < size; i++) {
		((u8 *)&hello)[i] ^= 1;
		sim_inject(how->sim, from, to, &hello, size);
		((u8 *)&hello)[i] ^= 1;
	}
	return false;
}

static struct sim *start(struct disguise *how)
{
	struct sim_scenario scenario = small_job(1);

	scenario.filter = disguise;
	scenario.context = how;
	how->sim = sim_new(&scenario);
	return how->sim;
}

TEST(rank_0_refuses_another_version_and_names_both)
{
	for (u32 version = 1; version <= 3; version += 2) {
		struct disguise how = { .version = version };
		struct sim *sim = start(&how);
		struct sim_outcome outcome;
		char words[64];

		sim_run(sim, 10 * INA_MS);
		sim_outcome(sim, 0, &outcome);
		snprintf(words, sizeof(words), "speaks version %u of", version);
		EXPECT_EQ(INA_CAUSE_VERSION, outcome.fault.cause);
		EXPECT_NE(NULL, strstr(outcome.error, "rank 2 "));
		EXPECT_NE(NULL, strstr(outcome.error, words));
		EXPECT_NE(NULL, strstr(outcome.error, "this rank version 2"));
		EXPECT_LE(1, how.refusals);
		sim_free(sim);
	}
}

TEST(ranks_that_have_joined_are_told_which_rank_differs)
{
	struct disguise how = { .version = 1 };
	struct sim *sim = start(&how);

	sim->node[ODD].host->host.hs.hello_at += 20 * INA_MS;
	EXPECT_TRUE(all_fail(sim, ODD, INA_CAUSE_VERSION, "rank 2 "));
}

TEST(a_rank_that_a_later_rank_0_refuses_says_so)
{
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);
	struct ina_hdr refusal = { .type = INA_PKT_VERSION, .desc = 3 };

	sim_kill(sim, 0);
	for (u32 host = 1; host < scenario.ranks; host++) {
		refusal.token = sim->node[host].host->host.hs.nonce;
		sim_inject(sim, 0, host, &refusal, sizeof(refusal));
	}
	EXPECT_TRUE(all_fail(sim, 0, INA_CAUSE_VERSION, "speaks version 3 of"));
}

TEST(another_version_without_the_key_is_refused_and_ends_no_job)
{
	struct disguise how = { .version = 1, .stranger = true };
	struct sim *sim = start(&how);
	struct totals totals;

	EXPECT_TRUE(finish_exact(sim, &sim->scenario, &totals));
	EXPECT_EQ(1, how.refusals);
}

TEST(a_hello_that_is_damaged_in_its_type_and_elsewhere_is_only_lost)
{
	struct disguise how = { .version = 3, .damaged = true };
	struct sim *sim = start(&how);
	struct totals totals;

	EXPECT_TRUE(finish_exact(sim, &sim->scenario, &totals));
	EXPECT_EQ(0, how.refusals);
	EXPECT_EQ(127, totals.count.malformed);
}

TEST_HARNESS_MAIN
