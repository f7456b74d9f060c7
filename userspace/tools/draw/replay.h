/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The plots of ina place replay. */
#ifndef INA_TOOLS_DRAW_REPLAY_H
#define INA_TOOLS_DRAW_REPLAY_H

#include <stdio.h>

#include <plan/place/replay/replay.h>

/**
 * replay_draw() - plot replays as SVG
 * @out: where to write
 * @subtitle: the line under the title
 * @results: at most one for each policy
 * @count: how many
 */
void replay_draw(FILE *out, const char *subtitle,
		 const struct replay_result *results, u32 count);

#endif /* INA_TOOLS_DRAW_REPLAY_H */
