/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How rank 0 finds the capacities that make the job quickest. This is the second
 * phase of InArt (Fang et al., WWW 2024), with measured limits.
 *
 * A search begins when an endpoint stays overloaded. It samples the job with all
 * routes direct, which gives the rate of a host's link, and so the endpoint's
 * load in links. It then samples the routes for that capacity, and keeps the
 * quickest of the three. raise.h raises capacities again.
 *
 * A job that merges everything and overloads nothing has no trials.
 */
#ifndef INA_CORE_OWNER_SPREAD_SEARCH_H
#define INA_CORE_OWNER_SPREAD_SEARCH_H

#include "raise.h"

#define INA_SEARCH_PATIENCE (600 * INA_MS)
#define INA_SEARCH_TRIES 3
/* A search also begins above this many losses in 1024 merged fragments. */
#define INA_SEARCH_LOSSES 32
/* An endpoint that was dropped for its losses is tried again after this time. */
#define INA_RETURN_GAP (15000 * INA_MS)

/**
 * ina_search_tick() - sample, probe and take the capacity search's next step
 * @host: the owner of rank 0 of a busy flow
 * @now: the time, in ns
 *
 * Return: when to call again.
 */
u64 ina_search_tick(struct ina_host *host, u64 now);

#endif /* INA_CORE_OWNER_SPREAD_SEARCH_H */
