// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <util/macros.h>
#include <tools/draw/svg.h>
#include <err.h>
#include <errno.h>
#include <string.h>

#include "suite.h"

#define POINTS_MAX 32
#define LIBRARIES 3

struct curve {
	double y[POINTS_MAX], low[POINTS_MAX], high[POINTS_MAX];
};

struct plot {
	const char *group, *file, *title;
	const char *x_key, *x_label;
	double x_scale;
	bool relative; /* to the best peer, instead of in Mbit/s */
};

static const struct plot plots[] = {
	{ "sizes", "performance-sizes.svg",
	  "Unshaped links, where CPUs are the limit", "size", "message (bytes)",
	  1, true },
	{ "rates", "performance-rates.svg", "8 MiB on ever faster links",
	  "rate_gbps", "link rate (Mbit/s)", 1000, false },
};

static const json_t *side_of(const json_t *result, size_t library)
{
	return library ? json_array_get(json_object_get(result, "baselines"),
					library - 1) :
			 json_object_get(result, "ina");
}

static bool draw(const char *folder, const struct plot *plot,
		 const json_t *results)
{
	struct svg_series series[LIBRARIES] = {};
	struct curve curves[LIBRARIES];
	char *path = must_format("%s/%s", folder, plot->file);
	double x[POINTS_MAX];
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(results) && count < POINTS_MAX;
	     i++) {
		const json_t *result = json_array_get(results, i);
		double unit =
			plot->relative ?
				number_of(json_object_get(result, "baseline"),
					  "algbw_gbps") :
				1e-3;

		if (strcmp(text_of(result, "group"), plot->group))
			continue;
		x[count] = number_of(result, plot->x_key) * plot->x_scale;
		for (size_t l = 0; l < LIBRARIES; l++) {
			const json_t *side = side_of(result, l);

			curves[l].y[count] =
				number_of(side, "algbw_gbps") / unit;
			curves[l].low[count] =
				number_of(side, "algbw_gbps_min") / unit;
			curves[l].high[count] =
				number_of(side, "algbw_gbps_max") / unit;
			series[l] =
				(struct svg_series){ text_of(side, "library"),
						     x,
						     curves[l].y,
						     curves[l].low,
						     curves[l].high,
						     count + 1,
						     .marked = true };
		}
		count++;
	}
	if (!count)
		return true;
	errno = -svg_save(
		path,
		&(struct svg_plot){
			plot->title,
			"float32 sum on 8 ranks; emulated links on one machine; medians, with the slowest and fastest repeat",
			&(struct svg_panel){
				.x_label = plot->x_label,
				.y_label = plot->relative ?
						   "speed over the best peer's" :
						   "Mbit/s",
				.series = series,
				.count = LIBRARIES,
				.log_x = true },
			1 });
	if (!errno)
		return true;
	warn("cannot write %s", path);
	return false;
}

bool draw_plot(const char *folder, const char *group, const json_t *results)
{
	for (size_t i = 0; i < ARRAY_SIZE(plots); i++)
		if (!strcmp(plots[i].group, group))
			return draw(folder, &plots[i], results);
	return true;
}
