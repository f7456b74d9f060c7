/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The planner's parts. All rates are in the model's unit. */
#ifndef INA_PLAN_ROUTE_METHODS_H
#define INA_PLAN_ROUTE_METHODS_H

#include "forest.h"

/* Each explains with -EINVAL. */
int refuse_sizes(const struct route_request *request, char *error);
int refuse_cut_off(struct model *model, char *error);

/* For the slowest job. At the model's ceiling, there is none. */
double bound_by_cuts(struct model *model);
double bound_by_flows(struct model *model);
/* Lowers @bound, by counting whole flows in each endpoint. */
double bound_by_whole_flows(struct model *model, double bound);

/* Sets @forest's columns in proportion to @rates, by tree. */
void shares_round(struct model *model, const double *rates,
		  struct forest *forest);
/*
 * Sets the best shares for @forest's trees. A job with a rate in @held needs
 * that, and the others get the most that they all can. False if nothing changed.
 */
bool shares_optimise(struct editor *editor, struct forest *forest,
		     const double *held);

/*
 * Merges each flow at the first switch with room on its route, in @forest's
 * shares, and if @again the sum too. Rates the forest.
 */
void first_fit(struct editor *editor, struct forest *forest, bool again,
	       double bound);

/* Leaves each rank one endpoint where it can, and rates the forest. */
void funnel(struct editor *editor, struct forest *forest);

/* Phase 1 sets @forest's shares, and the rates that it expects of them. */
void inart_share(struct model *model, struct forest *forest);
/* Phase 2's relaxation, in those shares. NULL if it would be too large. */
struct relaxation *inart_relax(struct model *model,
			       const struct forest *forest);
/* Draws a forest from it, and rates that. */
void inart_round(struct editor *editor, const struct relaxation *relaxation,
		 struct forest *forest);
void inart_free(struct relaxation *relaxation);

struct balance_goal {
	double bound; /* at which it can stop */
	u32 effort; /* multiplies its passes */
	bool merging, sharing; /* whether it may merge, and change shares */
};

/* Builds anew the trees that have a share in @forest, and rates that. */
void balance(struct editor *editor, struct forest *forest,
	     const struct balance_goal *goal);

/* How often a flow may be merged on its way. */
enum merging {
	MERGE_NEVER,
	MERGE_ONCE,
	MERGE_ANYWHERE
};

/* Makes one random edit to @tree. False if the one that it drew is not possible. */
bool move_at_random(struct editor *editor, u32 tree, enum merging merging);

struct search_goal {
	double bound; /* at which it can stop */
	u64 work;
	enum merging merging;
	bool sharing; /* whether it may change shares */
	const struct relaxation *relaxation; /* optional: for fresh starts */
};

/* Improves @best, which has been rated. */
void search(struct editor *editor, struct forest *best,
	    const struct search_goal *goal);

struct route_plan *forest_to_plan(struct model *model,
				  const struct route_request *request,
				  const struct forest *forest);
/* Takes what still holds of @plan. False if that is for other jobs. */
bool forest_from_plan(struct editor *editor, const struct route_plan *plan,
		      struct forest *forest);

#endif /* INA_PLAN_ROUTE_METHODS_H */
