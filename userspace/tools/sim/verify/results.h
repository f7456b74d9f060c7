/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a rank contributes to a message, and whether its result is right. */
#ifndef INA_SIM_VERIFY_RESULTS_H
#define INA_SIM_VERIFY_RESULTS_H

#include <tools/sim/net/world.h>

/* Writes @rank's part of a message; @to has room for whole u64s. */
void sim_contribution(const struct sim *sim, u64 *to,
		      const struct ina_message *message, u64 seed, u32 rank);
/* Whether @got is what @node's message number @index must leave in its place. */
bool sim_result_right(struct sim *sim, u32 node, u32 index,
		      const struct ina_message *message, const void *got);

#endif /* INA_SIM_VERIFY_RESULTS_H */
