/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The floats that ranks contribute, and their expected results. */
#ifndef INA_SIM_VERIFY_FLOATS_H
#define INA_SIM_VERIFY_FLOATS_H

#include <core/packet.h>

struct sim_floats {
	const struct ina_message *message;
	u64 seed;
	u32 ranks;
	const struct ina_labels *labels; /* of each */
	bool exact; /* all words are -1, 0 or 1 */
};

/* Write @rank's words, and what all ranks' come to. */
void sim_floats_of(void *to, const struct sim_floats *floats, u32 rank);
void sim_floats_result(void *to, const struct sim_floats *floats);
/* Whether @set, which is not empty, is one rank or one group by @labels. */
bool sim_is_group(const struct ina_labels *labels, u32 ranks,
		  const struct ina_ranks *set);

#endif /* INA_SIM_VERIFY_FLOATS_H */
