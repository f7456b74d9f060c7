// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "cost.h"

/*
 * Capacities are clamped to these multiples of the jobs' rate. Beyond them a
 * cost would overflow, or be lost in rounding.
 */
#define CAPACITY_LEAST 1e-3
#define CAPACITY_MOST 1e4

static double empty_base(const struct costs *costs)
{
	return 1 - costs->steepness / COST_EXPONENT;
}

void costs_add_limits(struct costs *costs)
{
	double base = empty_base(costs);

	for (; costs->count < costs->model->limit_count; costs->count++) {
		double capacity =
			fmin(fmax(costs->model->capacities[costs->count],
				  CAPACITY_LEAST * costs->rate),
			     CAPACITY_MOST * costs->rate);

		costs->limits[costs->count] = (struct cost){
			.base = base,
			.power = cost_power(base),
			.slope = (1 - base) / capacity,
			.weight = capacity / costs->steepness,
		};
	}
}

void costs_clear(struct costs *costs)
{
	costs->count = 0;
	costs_add_limits(costs);
}

double costs_fullest(const struct costs *costs)
{
	double empty = empty_base(costs), most = empty;

	for (u32 limit = 0; limit < costs->count; limit++)
		most = fmax(most, costs->limits[limit].base);
	return (most - empty) / (1 - empty);
}

double costs_add_hop(struct costs *costs, u16 a, u16 b, double load)
{
	const struct hop *hop = costs_hop(costs, a, b);
	double sum = 0;

	for (u32 i = 0; i < hop->use_count; i++)
		sum += cost_add(&costs->limits[hop->uses[i].limit],
				load * hop->uses[i].flows);
	return sum;
}
