// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Who gets into a job that is forming: restarts do, and strangers do not. */

#include <core/owner/explain.h>
#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

#define EARLY 1 /* joins at once */
#define LATE 3 /* joins when the test lets it */

struct network {
	struct ina_ranks muted;
	struct ina_packet hello; /* the last of EARLY */
};

static bool pass(void *context, u32 from, u32 to,
		 const struct ina_packet *packet, u32 size)
{
	struct network *network = context;

	if (from == EARLY && packet->hdr.type == INA_PKT_HELLO)
		memcpy(&network->hello, packet, size);
	return !ina_ranks_has(&network->muted, from);
}

static struct ina_host *host_of(struct sim *sim, u32 node)
{
	return &sim->node[node].host->host;
}

/* All but LATE have joined. */
static struct sim *start(struct network *network, u64 seed, double loss)
{
	struct sim_scenario scenario = small_job(seed);
	struct sim *sim;

	scenario.tune.timeout_ms = 20000;
	scenario.faults.loss = loss;
	scenario.filter = pass;
	scenario.context = network;
	*network = (struct network){};
	ina_ranks_add(&network->muted, LATE);
	sim = sim_new(&scenario);
	sim_run(sim, SECOND);
	return sim;
}

/* A new process knows nothing of the old one's handshake. */
static void restart(struct sim *sim, u32 node)
{
	struct ina_handshake *hs = &host_of(sim, node)->hs;

	*hs = (struct ina_handshake){ .job = hs->job,
				      .id = hs->id,
				      .rank = hs->rank,
				      .payload = hs->payload,
				      .nonce = hs->nonce + 1,
				      .token = hs->token + 1 };
	ina_host_connect(host_of(sim, node), &sim->scenario.tune, sim->now);
	sim_host_run(sim, node);
}

/* The last rank comes before the restart, with it or after it. */
TEST(a_rank_that_restarts_is_let_in_whenever_the_last_one_comes)
{
	for (u32 seed = 0; seed < 24; seed++) {
		struct network network;
		struct sim *sim = start(&network, seed, seed & 1 ? 0.05 : 0);
		u32 victim = seed / 2 % 2 ? EARLY : 0, order = seed / 4 % 3;
		struct totals totals;

		ASSERT_EQ(3, ina_ranks_count(&host_of(sim, 0)->hs.present));
		ina_ranks_add(&network.muted, victim);
		sim_run(sim, INA_MS);
		if (order == 0 && victim) {
			ina_ranks_remove(&network.muted, LATE);
			sim_run(sim, seed * SECOND / 2);
			EXPECT_FALSE(host_of(sim, 0)->hs.agreed);
		}
		ina_ranks_remove(&network.muted, victim);
		restart(sim, victim);
		sim_run(sim, order == 2 ? 3 * SECOND : 0);
		ina_ranks_remove(&network.muted, LATE);
		EXPECT_TRUE(finish_exact(sim, &sim->scenario, &totals));
	}
}

TEST(a_rank_that_died_after_it_joined_is_named)
{
	struct network network;
	struct sim *sim = start(&network, 1, 0);

	sim_kill(sim, EARLY);
	ina_ranks_remove(&network.muted, LATE);
	EXPECT_TRUE(all_fail(sim, EARLY, INA_CAUSE_ABSENT, "rank 1 "));
}

static bool says(struct sim *sim, u32 node, const char *words)
{
	struct sim_outcome outcome;

	sim_outcome(sim, node, &outcome);
	return strstr(outcome.error, words);
}

TEST(rank_0_says_that_a_missing_rank_may_have_another_key)
{
	struct network network;
	struct sim *sim = start(&network, 1, 0);

	host_of(sim, LATE)->hs.job.key[0] = 1;
	ina_ranks_remove(&network.muted, LATE);
	sim_run(sim, 30 * SECOND);
	EXPECT_TRUE(says(sim, LATE, "wrong key"));
	EXPECT_TRUE(says(sim, 0, "A hello from node 3 had another key"));
	sim_free(sim);
}

/* The checksum is made right each time, as a forger would. */
TEST(no_bit_of_a_hello_can_be_changed)
{
	const u32 len = sizeof(struct ina_hello);
	struct network network;
	struct sim *sim = start(&network, 1, 0);
	const struct ina_handshake *hs = &host_of(sim, 0)->hs;

	ASSERT_TRUE(ina_proof_valid(hs, &network.hello, len));
	for (u32 bit = 0; bit < 8 * (sizeof(struct ina_hdr) + len); bit++) {
		struct ina_packet forged = network.hello;

		if (bit / 32 == offsetof(struct ina_hdr, check) / 4)
			continue;
		((u8 *)&forged)[bit / 8] ^= 1 << bit % 8;
		ina_packet_set_check(&forged, len);
		EXPECT_FALSE(ina_proof_valid(hs, &forged, len));
	}
	sim_free(sim);
}

TEST(a_hello_that_is_replayed_from_elsewhere_takes_no_place)
{
	struct network network;
	struct sim *sim = start(&network, 1, 0);
	struct ina_addr before = host_of(sim, 0)->hs.peer[EARLY];
	struct ina_addr stranger = { .port = 9 };
	struct totals totals;

	ina_host_input(host_of(sim, 0), &network.hello,
		       sizeof(struct ina_hdr) + sizeof(struct ina_hello),
		       &stranger, false, sim->now);
	host_of(sim, 0)->reply_due = false;
	EXPECT_EQ(0, memcmp(&before, &host_of(sim, 0)->hs.peer[EARLY],
			    sizeof(before)));
	ina_ranks_remove(&network.muted, LATE);
	EXPECT_TRUE(finish_exact(sim, &sim->scenario, &totals));
}

TEST(once_rank_0_has_proved_the_key_no_one_else_can_refuse_a_rank)
{
	struct network network;
	struct sim *sim = start(&network, 1, 0);
	struct ina_packet forged = { .hdr.token = network.hello.hdr.token };
	struct totals totals;

	for (u32 i = 0; i < 4 * INA_CAUSE_CUT_OFF; i++) {
		forged.hdr.type = i & 1 ? INA_PKT_REFUSE : INA_PKT_VERSION;
		forged.hdr.desc = i / 4;
		sim_inject(sim, 2, EARLY, &forged,
			   ina_packet_set_check(&forged,
						i & 2 ? INA_PROOF_BYTES : 0));
	}
	sim_run(sim, SECOND);
	ina_ranks_remove(&network.muted, LATE);
	EXPECT_TRUE(finish_exact(sim, &sim->scenario, &totals));
}

TEST_HARNESS_MAIN
