// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The order in which a plan adds one reducer's floats. The ranks that pass a
 * merging switch are a group. The reducer's host and every switch of its tree
 * derive this from the plan alone, so they agree whichever switches are alive.
 */
#include <core/layout.h>

#include "plan.h"
#include "plan_layout.h"

/*
 * Lists the merging switches between @host and the reducer, starting at the reducer.
 * Returns false if there are more than INA_GROUP_LEVELS.
 */
static bool label_host(const struct plan_tree *tree, u32 host,
		       struct ina_labels *labels)
{
	u32 inward[INA_GROUP_LEVELS], count = 0;

	for (u32 node = tree->next[host]; node != PLAN_NONE;
	     node = tree->next[node]) {
		if (!tree->merges[node])
			continue;
		if (count == INA_GROUP_LEVELS)
			return false;
		inward[count++] = node + 1;
	}
	for (u32 level = 0; level < count; level++)
		labels->of[level] = inward[count - 1 - level];
	return true;
}

bool plan_layout(const struct plan_tree *tree, const u16 *host, u32 ranks,
		 struct ina_layout *layout)
{
	struct ina_labels labels[INA_RANKS_MAX] = {};
	bool grouped = tree;

	for (u32 rank = 0; grouped && rank < ranks; rank++)
		grouped = label_host(tree, host[rank], &labels[rank]);
	if (!grouped)
		memset(labels, 0, sizeof(labels));
	ina_layout_make(layout, labels, ranks);
	return grouped;
}
