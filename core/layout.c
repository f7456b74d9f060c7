// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Builds and validates layouts. */

#include <core/layout.h>

u32 ina_labels_shared(const struct ina_labels *a, const struct ina_labels *b)
{
	u32 depth = 0;

	while (depth < INA_GROUP_LEVELS && a->of[depth] &&
	       a->of[depth] == b->of[depth])
		depth++;
	return depth;
}

void ina_layout_make(struct ina_layout *layout, const struct ina_labels *labels,
		     u32 ranks)
{
	u8 order[INA_RANKS_MAX];

	/* Each rank goes behind the last one that shares the most with it. */
	for (u32 rank = 0; rank < ranks; rank++) {
		u32 place = 0, most = 0;

		for (u32 at = 0; at < rank; at++) {
			u32 shared = ina_labels_shared(&labels[order[at]],
						       &labels[rank]);

			if (shared >= most) {
				most = shared;
				place = at + 1;
			}
		}
		for (u32 at = rank; at > place; at--)
			order[at] = order[at - 1];
		order[place] = rank;
	}
	*layout = (struct ina_layout){};
	for (u32 at = 0; at < ranks; at++)
		layout->position[order[at]] = at;
	for (u32 at = 0; at + 1 < ranks; at++)
		layout->shared[at / 2] |=
			ina_labels_shared(&labels[order[at]],
					  &labels[order[at + 1]])
			<< at % 2 * 4;
}

bool ina_layout_valid(const struct ina_layout *layout, u32 ranks)
{
	struct ina_ranks taken = {};

	for (u32 rank = 0; rank < ranks; rank++) {
		if (layout->position[rank] >= ranks)
			return false;
		ina_ranks_add(&taken, layout->position[rank]);
	}
	return ina_ranks_count(&taken) == ranks;
}
