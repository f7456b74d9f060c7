/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The choices of InArt's second phase. */
#ifndef INA_PLAN_ROUTE_INART_H
#define INA_PLAN_ROUTE_INART_H

#include "methods.h"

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

/* A host's only link, or CLUSTER_NONE. */
static inline u32 access_link(const struct model *model, u16 site)
{
	const struct cluster_node *node =
		&model->cluster->nodes[model->sites[site].node];

	return node->link_count == 1 ? node->links[0] : CLUSTER_NONE;
}

/* Sets the chances. @rate is what phase 1 expects. */
bool inart_solve(struct model *model, struct relaxation *relaxation,
		 double rate);

#endif /* INA_PLAN_ROUTE_INART_H */
