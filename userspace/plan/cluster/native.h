/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys of a host or switch in ina's cluster file. See docs/reference/clusters.md. */
#ifndef INA_PLAN_NATIVE_H
#define INA_PLAN_NATIVE_H

#include "reader.h"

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
	size_t free; /* of the part that is free, which follows the whole */
};

/* Ends with an empty entry. */
extern const struct key native_keys[];

/* After the table's keys have been read from @object, or written to it. */
int native_read_gpus(struct cluster_reader *reader, struct cluster_node *host,
		     const json_t *object);
void native_write_gpus(json_t *object, const struct cluster_node *host);

static inline double number_at(const struct cluster_node *node,
			       const struct key *key, size_t offset)
{
	const void *field = (const char *)node + offset;

	return key->kind == COUNT ? *(const u32 *)field :
				    *(const double *)field;
}

#endif /* INA_PLAN_NATIVE_H */
