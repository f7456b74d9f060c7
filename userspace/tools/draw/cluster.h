/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A cluster as SVG, in rows by level, with a planner's answer on it. */
#ifndef INA_TOOLS_DRAW_CLUSTER_H
#define INA_TOOLS_DRAW_CLUSTER_H

#include <stdio.h>

#include <plan/cluster/cluster.h>

/* The outline colour of a node that can merge and has no mark. */
#define CLUSTER_MERGING "#009e73"

struct cluster_mark {
	const char *colour; /* for SVG; NULL: not marked, and drawn pale */
	const char *label; /* optional; short, unless in the legend */
};

/* Where hosts are many, a rack's unmarked ones are drawn as one box. */
struct cluster_drawing {
	const char *title, *subtitle;
	const struct cluster_mark *nodes, *links; /* each by index, or NULL */
	const struct cluster_mark *legend;
	u32 legend_count;
};

void cluster_draw(FILE *out, const struct cluster *cluster,
		  const struct cluster_drawing *drawing);

#endif /* INA_TOOLS_DRAW_CLUSTER_H */
