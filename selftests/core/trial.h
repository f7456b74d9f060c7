/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One seeded run with all faults mixed. Besides the scenario's packet faults,
 * disruptions happen as it runs, which every job must survive. In some runs one
 * rank also has a fatal fault, and then every rank's error is checked.
 */
#ifndef INA_SELFTESTS_TRIAL_H
#define INA_SELFTESTS_TRIAL_H

#include "runs.h"
#include "coverage.h"

enum fatal {
	FATAL_NONE,
	FATAL_KILLED,
	FATAL_ABORTS,
	FATAL_LEAVES,
	FATAL_STOPS,
	FATAL_DISAGREES,
	FATAL_NARROW,
	FATAL_FAULTS
};

/* Packets to or from @node are lost until @until, as @how says. */
struct outage {
	u32 node, how;
	u64 until;
};

struct trial {
	struct sim_scenario scenario;
	struct sim *sim;
	struct coverage *coverage;
	u64 state; /* for pick() */
	u64 until; /* when to look whether @progress has changed */
	u32 progress;
	struct outage link, endpoint;
	u32 stale; /* so many of the next packets get a stale copy */
	/* Endpoints die after so many answers, which the hosts in @deaf miss. */
	u32 last_answers;
	u64 deaf;
	u64 *digest; /* of each fragment's result, for @digests of them */
	size_t digests;
	const char *broken; /* an invariant */
	enum fatal fatal;
	u32 victim; /* a host */
	bool injected;
	u32 odd_message, odd_field; /* where the victim disagrees */
};

/* trial.c. Returns false if the run failed, and then says how. */
bool trial_run(u64 seed, struct coverage *coverage);

/* invariants.c */
void invariants_see(struct trial *trial, const struct ina_packet *packet,
		    u32 size);
/* At the end of a run: what did not hold, or NULL. */
const char *invariants_check(struct trial *trial);

/* disruption.c */
void disruption_inject(struct trial *trial);
/* False if a disruption drops the packet. */
bool disruption_passes(struct trial *trial, u32 from, u32 to,
		       const struct ina_packet *packet, u32 size);

/* fatal.c */
void fatal_pick(struct trial *trial);
void fatal_inject(struct trial *trial);
bool fatal_passes(const struct trial *trial, u32 from, u32 to, u32 size);
void fatal_edit(void *trial, u32 host, u32 index, struct ina_message *message);
/* What is wrong with how a host of the victim's job ended; NULL if nothing. */
const char *fatal_check(const struct trial *trial, u32 host,
			const struct sim_outcome *outcome);

#endif /* INA_SELFTESTS_TRIAL_H */
