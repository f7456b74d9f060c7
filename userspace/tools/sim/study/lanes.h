/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Lanes in a study, each simulated as a job of its own. */
#ifndef INA_SIM_STUDY_LANES_H
#define INA_SIM_STUDY_LANES_H

#include <tools/sim/net/world.h>

#include "result.h"

/* A study in which each lane is a job: the first lanes, and then all others. */
struct study *study_split_lanes(const struct study *study);
/* Puts the hosts of further lanes on the links of their first. */
void sim_join_lanes(struct sim *sim, const struct study *study);
/* Turns the result of such a study into that of @study. */
void study_add_up_lanes(const struct study *study, struct study_result *result);

#endif /* INA_SIM_STUDY_LANES_H */
