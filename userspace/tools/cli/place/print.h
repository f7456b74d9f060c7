/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The output of ina place. */
#ifndef INA_TOOLS_CLI_PLACE_PRINT_H
#define INA_TOOLS_CLI_PLACE_PRINT_H

#include <tools/operate/launch/partition.h>

#define PLACE_STALE \
	"This advice goes stale when any job starts or ends: act on it at once, or ask again."

/**
 * place_json() - build the JSON document of ina place
 * @answer: from place_decide()
 * @advice: Slurm's arguments for it
 */
json_t *place_json(const struct place_answer *answer,
		   const struct sbatch_advice *advice);

void place_print(const struct place_answer *answer, bool json);

#endif /* INA_TOOLS_CLI_PLACE_PRINT_H */
