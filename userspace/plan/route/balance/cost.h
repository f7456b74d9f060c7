/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What load costs. Each limit's cost is a high power of how full it is. */
#ifndef INA_PLAN_ROUTE_BALANCE_COST_H
#define INA_PLAN_ROUTE_BALANCE_COST_H

#include <plan/route/model/hop.h>

#define COST_EXPONENT 32
/* The cost of any load, so that paths stay short. At a full limit, load costs 1. */
#define COST_OF_LOAD 1e-4

/* A limit costs @weight * @base ^ COST_EXPONENT. @base is 1 when it is full. */
struct cost {
	double base, power;
	double slope; /* of @base, by load */
	double weight;
};

struct costs {
	struct model *model;
	struct cost *limits;
	u32 count; /* the model numbers more as hops come into use */
	double rate; /* of the jobs, at which loads are counted */
	/* At a full limit, 1% more load raises its price by so many percent. */
	double steepness;
};

/* Takes all load away. @rate and @steepness may have changed. */
void costs_clear(struct costs *costs);
void costs_add_limits(struct costs *costs);
/* The load of the fullest limit, over its capacity. */
double costs_fullest(const struct costs *costs);
/* Adds @load to a hop, and returns what that cost. */
double costs_add_hop(struct costs *costs, u16 a, u16 b, double load);

/* As model_hop(), and each of its limits has a cost. */
static inline const struct hop *costs_hop(struct costs *costs, u16 a, u16 b)
{
	const struct hop *hop = model_hop(costs->model, a, b);

	if (costs->count < costs->model->limit_count)
		costs_add_limits(costs);
	return hop;
}

static inline struct cost *costs_merging(const struct costs *costs, u16 peer)
{
	return &costs->limits[costs->model->peers[peer].merging];
}

static inline double cost_power(double base)
{
	base = base > 0 ? base : 0;
#pragma GCC unroll 5
	for (u32 exponent = 1; exponent < COST_EXPONENT; exponent *= 2)
		base *= base;
	return base;
}

/* What @load more would cost. It may be negative. */
static inline double cost_of(const struct cost *cost, double load)
{
	return cost->weight * (cost_power(cost->base + load * cost->slope) -
			       cost->power) +
	       COST_OF_LOAD * load;
}

/* Adds @load, and returns what that cost. */
static inline double cost_add(struct cost *cost, double load)
{
	double before = cost->power;

	cost->base += load * cost->slope;
	cost->power = cost_power(cost->base);
	return cost->weight * (cost->power - before) + COST_OF_LOAD * load;
}

#endif /* INA_PLAN_ROUTE_BALANCE_COST_H */
