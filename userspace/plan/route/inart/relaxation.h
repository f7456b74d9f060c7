/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The variables of InArt's second phase: each bundle of flows has some options. */
#ifndef INA_PLAN_ROUTE_INART_RELAXATION_H
#define INA_PLAN_ROUTE_INART_RELAXATION_H

#include <plan/route/forest/editor.h>

struct option {
	u16 relay, merger; /* either may be NO_PEER */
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

#endif /* INA_PLAN_ROUTE_INART_RELAXATION_H */
