/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One seeded run with all faults mixed. Beside the scenario's faults, mishaps
 * strike as it runs, which every job must survive. In some runs one rank also
 * meets a fate that its job cannot survive, and then the error is judged.
 */
#ifndef INA_SELFTESTS_TRIAL_H
#define INA_SELFTESTS_TRIAL_H

#include "runs.h"
#include "tally.h"

enum fate {
	FATE_NONE,
	FATE_KILLED,
	FATE_ABORTS,
	FATE_LEAVES,
	FATE_STOPS,
	FATE_DISAGREES,
	FATE_NARROW,
	FATES
};

/* Packets to or from @node are lost until @until, as @how says. */
struct outage {
	u32 node, how;
	u64 until;
};

struct trial {
	struct sim_scenario scenario;
	struct sim *sim;
	struct tally *tally;
	u64 state; /* for pick() */
	u64 until; /* when to look whether @progress has changed */
	u32 progress;
	struct outage link, endpoint;
	u32 stale; /* so many of the next packets get a twin from a dead run */
	/* Endpoints die after so many answers, which the hosts in @deaf miss. */
	u32 last_answers;
	u64 deaf;
	u64 *digest; /* of each fragment's result, for @digests of them */
	size_t digests;
	const char *broken; /* an invariant */
	enum fate fate;
	u32 victim; /* a host */
	bool struck;
	u32 odd_message, odd_field; /* where the victim disagrees */
};

/* trial.c. Returns false if the run failed, and then says how. */
bool trial_run(u64 seed, struct tally *tally);

/* invariants.c */
void invariants_see(struct trial *trial, const struct ina_packet *packet,
		    u32 size);
/* At the end of a run: what did not hold, or NULL. */
const char *invariants_judge(struct trial *trial);

/* mishap.c */
void mishap_strike(struct trial *trial);
/* As a scenario's filter. */
bool mishap_spares(struct trial *trial, u32 from, u32 to,
		   const struct ina_packet *packet, u32 size);

/* fate.c */
void fate_pick(struct trial *trial);
void fate_strike(struct trial *trial);
bool fate_spares(const struct trial *trial, u32 from, u32 to, u32 size);
void fate_edit(void *trial, u32 host, u32 index, struct ina_message *message);
/* What is wrong with how a host of the victim's job ended; NULL if nothing. */
const char *fate_judge(const struct trial *trial, u32 host,
		       const struct sim_outcome *outcome);

#endif /* INA_SELFTESTS_TRIAL_H */
