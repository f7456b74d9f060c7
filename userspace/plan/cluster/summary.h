/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A cluster in a few numbers, for ina cluster show. */
#ifndef INA_PLAN_CLUSTER_SUMMARY_H
#define INA_PLAN_CLUSTER_SUMMARY_H

#include <stdio.h>

#include "cluster.h"

/**
 * cluster_summary_json() - count hosts, GPUs, switches and links
 * @cluster: a finished cluster
 *
 * Return: a new JSON object, which also lists the assumptions.
 */
json_t *cluster_summary_json(const struct cluster *cluster);

/**
 * cluster_summary_headline() - give the main counts in one line
 * @cluster: a finished cluster
 *
 * Return: a new string.
 */
char *cluster_summary_headline(const struct cluster *cluster);

/**
 * cluster_summary_print() - print the counts, and a table of the racks
 * @out: where to write
 * @cluster: a finished cluster
 */
void cluster_summary_print(FILE *out, const struct cluster *cluster);

#endif /* INA_PLAN_CLUSTER_SUMMARY_H */
