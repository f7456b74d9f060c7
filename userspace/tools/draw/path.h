/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The drawing of ina path. */
#ifndef INA_TOOLS_DRAW_PATH_H
#define INA_TOOLS_DRAW_PATH_H

#include <stdio.h>

#include <plan/path/rings.h>

/**
 * path_draw() - draw a host's PCIe tree and its rings as SVG
 * @out: where to write
 * @job: after path_plan()
 * @member: one of the job's hosts
 * @title: the heading
 */
void path_draw(FILE *out, const struct path_job *job,
	       const struct path_member *member, const char *title);

#endif /* INA_TOOLS_DRAW_PATH_H */
