/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Finds the best ring through some of a host's GPUs, at the rates that a meter
 * gives. search.c is a branch and bound over partial rings. moves.c lists the
 * hops that can extend one, bounds.c gives upper bounds from single hops, and
 * baseline.c builds the rings that the search must beat.
 *
 * May use: plan/path/meter.
 */
#ifndef INA_PLAN_PATH_SEARCH_SEARCH_H
#define INA_PLAN_PATH_SEARCH_SEARCH_H

#include "problem.h"

/**
 * path_search() - search for the fastest ring
 * @problem: the host, its GPUs and the meter
 * @budget: the deadline; counts the measurements
 * @ring: holds a measured ring to beat, and gets the best one found
 * @bound: gets a rate that no ring exceeds
 * @error: gets the reason for a failure
 *
 * Return: 0, also if the budget ran out, or the meter's error.
 */
int path_search(const struct path_problem *problem, struct path_budget *budget,
		struct path_ring *ring, double *bound,
		char error[PLAN_ERROR_BYTES]);

/**
 * path_measure() - measure a ring while the problem's background hops run
 * @problem: the host, its GPUs and the meter
 * @budget: the deadline; counts the measurements
 * @ring: gets its rate
 * @error: gets the reason for a failure
 *
 * Return: 0, or the meter's error.
 */
int path_measure(const struct path_problem *problem, struct path_budget *budget,
		 struct path_ring *ring, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PATH_SEARCH_SEARCH_H */
