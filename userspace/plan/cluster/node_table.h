/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a CSV table of nodes, as in Alibaba's GPU traces. */
#ifndef INA_PLAN_CLUSTER_NODE_TABLE_H
#define INA_PLAN_CLUSTER_NODE_TABLE_H

#include "reader.h"

/**
 * node_table_begins() - detect a table of nodes
 * @text: a file's content
 *
 * Return: whether it has a header with the columns sn and gpu.
 */
bool node_table_begins(const char *text);

/**
 * node_table_read() - add a host for each row
 * @reader: the cluster being read, and the position for errors
 * @lines: the text, which is changed in place
 *
 * Return: 0 or -EINVAL.
 */
int node_table_read(struct cluster_reader *reader, struct ina_lines *lines);

#endif /* INA_PLAN_CLUSTER_NODE_TABLE_H */
