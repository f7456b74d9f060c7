// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The plots of a replay. */
#include <stdlib.h>

#include <util/macros.h>

#include "replay.h"
#include "svg.h"

#define DAY 86400.0
#define HOUR 3600.0

static const struct {
	enum replay_gauge gauge;
	const char *title, *unit;
	double scale;
} plots[] = {
	{ REPLAY_HOSTS, "Hosts in use", "hosts", 1 },
	{ REPLAY_FRAGMENTATION, "Fragmentation",
	  "free GPUs on hosts in use (%)", 100 },
	{ REPLAY_LARGE_WAIT, "Waiting time of large jobs",
	  "mean so far (hours)", 1 / HOUR },
	{ REPLAY_TRAFFIC, "Traffic between hosts", "models for each step", 1 },
};

#define PLOTS ARRAY_SIZE(plots)

struct drawing {
	double x[PLACE_POLICIES][REPLAY_POINTS];
	double y[PLOTS][PLACE_POLICIES + 1][REPLAY_POINTS];
	struct svg_series series[PLOTS][PLACE_POLICIES + 1];
	struct svg_panel panels[PLOTS];
};

static struct svg_series *add_series(struct drawing *drawing, u32 plot, u32 x,
				     const double *values, u32 points,
				     double scale)
{
	u32 index = drawing->panels[plot].count++;

	for (u32 i = 0; i < points; i++)
		drawing->y[plot][index][i] = values[i] * scale;
	drawing->series[plot][index] = (struct svg_series){
		.x = drawing->x[x],
		.y = drawing->y[plot][index],
		.count = points,
	};
	return &drawing->series[plot][index];
}

void replay_draw(FILE *out, const char *subtitle,
		 const struct replay_result *results, u32 count)
{
	struct drawing *drawing = must_alloc(1, sizeof(*drawing));
	struct svg_plot plot = { "Placement over a replayed trace", subtitle,
				 drawing->panels, PLOTS };
	bool days = results->seconds > 3 * DAY;
	struct svg_series *bound;

	for (u32 r = 0; r < count; r++)
		for (u32 i = 0; i < results[r].points; i++)
			drawing->x[r][i] = (i + 0.5) * results[r].step /
					   (days ? DAY : HOUR);
	for (u32 p = 0; p < PLOTS; p++) {
		drawing->panels[p] = (struct svg_panel){
			.title = plots[p].title,
			.x_label = days ? "time (days)" : "time (hours)",
			.y_label = plots[p].unit,
			.series = drawing->series[p],
		};
		for (u32 r = 0; r < count; r++)
			add_series(drawing, p, r,
				   results[r].series[plots[p].gauge],
				   results[r].points, plots[p].scale)
				->name = place_policy_names[results[r].policy];
	}
	bound = add_series(
		drawing, 0, 0, results->series[REPLAY_GPUS], results->points,
		results->hosts_bound / (results->mean[REPLAY_GPUS] ?: 1));
	bound->name = "bound";
	bound->guide = true;
	svg_write(out, &plot);
	free(drawing);
}
