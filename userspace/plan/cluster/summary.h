/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A cluster in a few numbers, for ina cluster show. */
#ifndef INA_PLAN_SUMMARY_H
#define INA_PLAN_SUMMARY_H

#include <stdio.h>

#include "cluster.h"

json_t *cluster_summary_json(const struct cluster *cluster);
void cluster_summary_print(FILE *out, const struct cluster *cluster);
void cluster_summary_draw(FILE *out, const struct cluster *cluster);

#endif /* INA_PLAN_SUMMARY_H */
