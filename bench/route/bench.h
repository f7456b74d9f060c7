/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the route planner's experiments share. */
#ifndef INA_BENCH_ROUTE_H
#define INA_BENCH_ROUTE_H

#include "cases.h"

struct settings {
	u32 seeds; /* 0: the experiment's default */
	u32 first_seed;
	enum route_routing routing;
	const char *network; /* of the grid; NULL: all */
};

/* Exits if there is no answer. The plan is freed already. */
struct route_answer solve(struct route_case *problem,
			  const struct settings *settings);

#endif /* INA_BENCH_ROUTE_H */
