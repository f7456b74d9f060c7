/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A rank in a study. */
#ifndef INA_SIM_STUDY_RANK_H
#define INA_SIM_STUDY_RANK_H

#include <tools/sim/net/world.h>

/* Puts a rank on @node, with an open flow and its first iteration scheduled. */
void sim_rank_new(struct sim *sim, u32 node);
void sim_rank_free(struct sim_rank *rank);

#endif /* INA_SIM_STUDY_RANK_H */
