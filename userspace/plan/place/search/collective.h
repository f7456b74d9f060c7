/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The traffic that each collective causes. */
#ifndef INA_PLAN_PLACE_SEARCH_COLLECTIVE_H
#define INA_PLAN_PLACE_SEARCH_COLLECTIVE_H

#include <plan/place/state/state.h>

#define PLACE_DEGREE_MAX 21 /* partners of one rank in halving-doubling */

struct partner {
	u32 rank;
	double traffic;
};

/**
 * place_chain() - order a job's ranks so that neighbours exchange the most
 * @job: the job
 *
 * Return: a new array of ranks.
 */
u32 *place_chain(const struct place_job *job);

/* Lists the ranks that @rank exchanges with in halving-doubling. Returns how many. */
u32 place_partners(u32 ranks, u32 rank, struct partner *partners);
/* Fills in the traffic, and the peaks of the visited domains. */
void place_run_phases(struct placer *placer, const struct place_job *job,
		      const u32 *gpu_hosts, struct place_cost *cost);

/**
 * place_least_gbps() - bound the bandwidth that a job needs
 * @job: the job
 *
 * Return: the least that any domain needs if it holds some of the ranks, but not
 * all.
 */
double place_least_gbps(const struct place_job *job);

/**
 * place_least_traffic() - bound the traffic between a job's hosts
 * @job: the job
 * @hosts: how many it has
 * @most: the most ranks on any one
 *
 * Return: the lower bound.
 */
double place_least_traffic(const struct place_job *job, u32 hosts, u32 most);

#endif /* INA_PLAN_PLACE_SEARCH_COLLECTIVE_H */
