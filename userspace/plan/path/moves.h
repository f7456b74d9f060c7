/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The hops that may come next in a ring, less those that mirror another. */
#ifndef INA_PATH_MOVES_H
#define INA_PATH_MOVES_H

#include "search.h"

struct path_moves {
	const struct path_problem *problem;
	bool *chosen; /* by part: a GPU of the problem */
	bool *touched; /* by part: a hop so far uses it, or something below it */
	u16 *twin; /* by part: an earlier sibling of the same shape, or PATH_NONE */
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

#endif /* INA_PATH_MOVES_H */
