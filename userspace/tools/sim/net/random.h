/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pseudo-random numbers from the seed. */
#ifndef INA_SIM_NET_RANDOM_H
#define INA_SIM_NET_RANDOM_H

#include "world.h"

/**
 * sim_mix() - a hash that does not depend on the order of events
 * @x: the value to hash
 */
u64 sim_mix(u64 x);

/**
 * sim_random() - the run's next random number
 * @sim: the simulation
 * @below: the exclusive upper bound
 *
 * Return: a number under @below, or 0 if that is 0.
 */
u64 sim_random(struct sim *sim, u64 below);

/**
 * sim_chance() - draw true or false at random
 * @sim: the simulation
 * @chance: the probability of true
 */
bool sim_chance(struct sim *sim, double chance);

#endif /* INA_SIM_NET_RANDOM_H */
