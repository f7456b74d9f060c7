/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The integers that ranks contribute, and their expected results. */
#ifndef INA_SIM_VERIFY_INTEGERS_H
#define INA_SIM_VERIFY_INTEGERS_H

#include <tools/sim/config/scenario.h>

/* A message's seed, with the scenario's zeros written into its top byte. */
u64 sim_seed_with_zeros(const struct sim_scenario *scenario, u64 seed);
/* Whether @rank's part of the message that has @seed is zero at byte @at. */
bool sim_is_zero(u64 seed, u32 rank, u32 at);
/* Writes @rank's part of the message that has @seed, in whole u64s. */
void sim_words(u64 *to, u32 bytes, u64 seed, u32 rank);
/* Combines @rank's part into @to, as @message says. */
void sim_words_combine(u64 *to, const struct ina_message *message, u64 seed,
		       u32 rank);

#endif /* INA_SIM_VERIFY_INTEGERS_H */
