/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a local search is asked for. */
#ifndef INA_PLAN_ROUTE_SEARCH_GOAL_H
#define INA_PLAN_ROUTE_SEARCH_GOAL_H

#include <plan/route/inart/inart.h>

#include "moves.h"

struct search_goal {
	double bound; /* at which it can stop */
	u64 work;
	enum merging merging;
	bool sharing; /* whether it may change shares */
	const struct relaxation *relaxation; /* optional: for fresh starts */
};

#endif /* INA_PLAN_ROUTE_SEARCH_GOAL_H */
