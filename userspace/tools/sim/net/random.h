/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pseudo-random numbers from the seed. */
#ifndef INA_SIM_NET_RANDOM_H
#define INA_SIM_NET_RANDOM_H

#include "world.h"

/* A hash of @x. It does not depend on the order of events. */
u64 sim_mix(u64 x);
/* The run's next random number under @below; 0 if that is 0. */
u64 sim_random(struct sim *sim, u64 below);
/* True with the probability @chance. */
bool sim_chance(struct sim *sim, double chance);

#endif /* INA_SIM_NET_RANDOM_H */
