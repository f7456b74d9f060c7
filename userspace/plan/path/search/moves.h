/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Lists the hops that can extend a ring. Of symmetric hops, only one is listed. */
#ifndef INA_PLAN_PATH_SEARCH_MOVES_H
#define INA_PLAN_PATH_SEARCH_MOVES_H

#include "problem.h"

struct path_moves {
	const struct path_problem *problem;
	bool *chosen; /* by part: a GPU of the problem */
	bool *used; /* by part: a hop so far uses it, or something below it */
	/* By part: an earlier sibling with an identical subtree, or PATH_NONE. */
	u16 *symmetric;
	struct path_hop *hops; /* the last listing */
	u32 count;
};

void path_moves_open(struct path_moves *moves,
		     const struct path_problem *problem);
void path_moves_close(struct path_moves *moves);

/* Lists what may follow the partial @ring, the likeliest first. */
void path_moves_after(struct path_moves *moves, const struct path_ring *ring);
/*
 * Lists the hops into, or else out of, the problem's GPUs at and below @part.
 * Every ring has one of them, unless there are none.
 */
void path_moves_across(struct path_moves *moves, u16 part, bool inward);

#endif /* INA_PLAN_PATH_SEARCH_MOVES_H */
