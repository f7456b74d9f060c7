/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The drawing of ina route. */
#ifndef INA_TOOLS_DRAW_ROUTE_H
#define INA_TOOLS_DRAW_ROUTE_H

#include <stdio.h>

#include <plan/route/report.h>

/**
 * route_report_draw() - draw a plan on its cluster as SVG, with the load of each
 *   link
 * @out: where to write
 * @report: the plan and its loads
 */
void route_report_draw(FILE *out, const struct route_report *report);

#endif /* INA_TOOLS_DRAW_ROUTE_H */
