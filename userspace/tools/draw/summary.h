/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The drawing of ina cluster show. */
#ifndef INA_TOOLS_DRAW_SUMMARY_H
#define INA_TOOLS_DRAW_SUMMARY_H

#include <stdio.h>

#include <plan/cluster/cluster.h>

/**
 * cluster_summary_draw() - draw a cluster as SVG
 * @out: where to write
 * @cluster: a finished cluster
 */
void cluster_summary_draw(FILE *out, const struct cluster *cluster);

#endif /* INA_TOOLS_DRAW_SUMMARY_H */
