/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The hops that trees are built from. */
#ifndef INA_PLAN_ROUTE_BALANCE_GRAPH_H
#define INA_PLAN_ROUTE_BALANCE_GRAPH_H

#include <linux/ina_wire.h>
#include <plan/route/model/model.h>

/* The only endpoints that a rank may have hops with, so that it never has too many. */
struct contacts {
	u16 peers[INA_ENDPOINTS_MAX];
	u32 count;
};

/* A job's workers on one switch, which have the same paths. */
struct rack {
	u16 *workers;
	u32 worker_count;
	struct contacts contacts;
};

struct arc {
	const struct hop *hop;
	u16 to;
};

/* The hops that trees are made of. */
struct graph {
	struct {
		struct rack *list;
		u32 count;
	} racks[ROUTE_JOBS_MAX];
	struct contacts *reducers; /* by tree */
	struct {
		struct arc *list;
		u32 count;
	} *arcs; /* by peer: to the endpoints next to it */
};

struct graph *graph_new(struct model *model);

void graph_free(const struct model *model, struct graph *graph);

#endif /* INA_PLAN_ROUTE_BALANCE_GRAPH_H */
