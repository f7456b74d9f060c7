/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The application in a study: a worker of a data-parallel training job. */
#ifndef INA_SIM_STUDY_TRAINING_H
#define INA_SIM_STUDY_TRAINING_H

#include <tools/sim/net/world.h>

/* Sets the time of the first gradient. A dedicated reducer gets none. */
void sim_training_begin(struct sim *sim, u32 node);
/* Lets a worker receive, compute and post. True if it posted something. */
bool sim_train(struct sim *sim, u32 node);
/* Whether the worker has the sums of all layers of this iteration. */
bool sim_training_has_all(const struct sim *sim, u32 node);
/* Ends the iteration. Returns true if another one has begun. */
bool sim_training_next(struct sim *sim, u32 node);

#endif /* INA_SIM_STUDY_TRAINING_H */
