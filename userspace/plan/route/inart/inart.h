/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The choices of InArt's second phase. */
#ifndef INA_PLAN_ROUTE_INART_H
#define INA_PLAN_ROUTE_INART_H

#include <plan/route/methods.h>

struct option {
	u16 relay, merger; /* either may be NO_SITE */
};

/* The flows from one rack to one reducer. */
struct bundle {
	u32 tree, first_option, option_count;
	u16 *workers;
	u32 worker_count;
};

struct relaxation {
	struct bundle *bundles;
	struct option *options;
	u32 bundle_count, option_count;
	u16 *columns;
	double *chances; /* by option */
};

/* A random endpoint on a shortest path from @a to @b, or NO_SITE. */
u16 inart_any_between(struct model *model, u32 tree, u16 a, u16 b);
/* Adds relays to @tree, so that its hops have one path each where they can. */
void inart_pin(struct editor *editor, u32 tree);

/* Sets the chances. @rate is what phase 1 expects. */
bool inart_solve(struct model *model, struct relaxation *relaxation,
		 double rate);

#endif /* INA_PLAN_ROUTE_INART_H */
