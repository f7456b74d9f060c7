/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Simulator runs, as the tests share them. */
#ifndef INA_SELFTESTS_RUNS_H
#define INA_SELFTESTS_RUNS_H

#include <tools/sim/sim.h>

#define SECOND (1000 * INA_MS)
#define ALL_KINDS ((2U << INA_KIND_REDUCE_SCATTER) - 1)

/* What all hosts of a run did, added up. */
struct totals {
	struct ina_counters count;
	struct ina_switch_counters switched;
	u64 time; /* from the first host's start to the last one's last result */
	u64 ended_at; /* when that came */
	u64 payload_sent, payload_received; /* by the busiest host */
	u64 uplink_bytes;
};

/* One of @choices numbers. Each call moves @state on. */
u32 pick(u64 *state, u32 choices);
/* A scenario with every kind of fault, in amounts that the seed chooses. */
struct sim_scenario mixed_faults(u64 seed);

/*
 * Runs @sim to its end and frees it. True if every host got every result, all
 * right, and closed, and no job passed its quota; if not, it says what happened.
 */
bool finish_exact(struct sim *sim, const struct sim_scenario *scenario,
		  struct totals *totals);
bool run_exact(const struct sim_scenario *scenario, struct totals *totals);

/* An edit of a scenario's messages. */
void float32_sums(void *context, u32 host, u32 index,
		  struct ina_message *message);

/* Four ranks on slow links, with a time-out of 3 s. */
struct sim_scenario small_job(u64 seed);
/*
 * Runs a small job to its end and frees it. True if all hosts but @spared ended
 * with @cause, and say @words.
 */
bool all_fail(struct sim *sim, u32 spared, u32 cause, const char *words);
#define NOBODY 99

#endif /* INA_SELFTESTS_RUNS_H */
