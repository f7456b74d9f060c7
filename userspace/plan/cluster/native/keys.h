/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina's own cluster file; see docs/reference/clusters.md. keys.c is the table
 * of a node's plain keys, which read.c and write.c both follow. gpus.c handles
 * the two keys that hold lists.
 *
 * May use: plan/cluster/reader, plan/cluster/pools, plan/file.
 */
#ifndef INA_PLAN_CLUSTER_NATIVE_KEYS_H
#define INA_PLAN_CLUSTER_NATIVE_KEYS_H

#include <plan/cluster/cluster.h>

#define NATIVE_VERSION 1

enum kind {
	RATE,
	AMOUNT,
	COUNT,
	TEXT,
	FLAG
};

struct key {
	const char *name;
	enum kind kind;
	size_t offset;
	bool of_switches;
	/* For a total, the offset of its free part, whose key comes next. */
	size_t free;
};

/* Ends with an empty entry. */
extern const struct key native_keys[];

static inline double number_at(const struct cluster_node *node,
			       const struct key *key, size_t offset)
{
	const void *field = (const char *)node + offset;

	return key->kind == COUNT ? *(const u32 *)field :
				    *(const double *)field;
}

#endif /* INA_PLAN_CLUSTER_NATIVE_KEYS_H */
