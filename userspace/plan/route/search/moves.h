/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The local search's random edits. */
#ifndef INA_PLAN_ROUTE_SEARCH_MOVES_H
#define INA_PLAN_ROUTE_SEARCH_MOVES_H

#include <plan/route/forest/editor.h>

/* How often a flow may be merged on its way. */
enum merging {
	MERGE_NEVER,
	MERGE_ONCE,
	MERGE_ANYWHERE
};

/* Makes one random edit to @tree. False if the one that it drew is not possible. */
bool move_at_random(struct editor *editor, u32 tree, enum merging merging);

#endif /* INA_PLAN_ROUTE_SEARCH_MOVES_H */
