/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the readers of the cluster's formats share. A function that fails
 * returns -EINVAL, and leaves the reason in the reader's error.
 */
#ifndef INA_PLAN_CLUSTER_READER_H
#define INA_PLAN_CLUSTER_READER_H

#include "cluster.h"
#include "hostlist.h"

/* A SwitchName or BlockName line, kept until all nodes are known. */
struct slurm_switch {
	char *name, *nodes, *switches;
	char *where; /* "file:line" */
	bool block;
	u32 node;
};

struct cluster_reader {
	struct cluster *cluster;
	const char *path;
	u32 line; /* 0: the format has no lines to name */
	char *error;

	struct slurm_switch *switches;
	u32 switch_count;
	u64 expanded; /* names in all host lists so far */
	/* Bytes of Slurm's records so far, counted once for each node. */
	u64 node_bytes;
	json_t *pods; /* the names of the pods that were counted */
	json_t *shared_gpus; /* each shared GPU's index in its pool's shares */
};

/**
 * reader_fail() - write an error that begins with the current file and line
 * @reader: the cluster being read, and the position for errors
 * @format: as for printf()
 * @...: its arguments
 *
 * Return: -EINVAL.
 */
int reader_fail(struct cluster_reader *reader, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/**
 * reader_expand() - hostlist_expand(), with a limit on the names of all lists
 *   together
 * @reader: the cluster being read, and the position for errors
 * @text: a host list, or NULL for an empty one
 * @list: gets the names
 *
 * Return: 0 or -EINVAL.
 */
int reader_expand(struct cluster_reader *reader, const char *text,
		  struct hostlist *list);

/**
 * reader_node() - find a node, or add it
 * @reader: the cluster being read, and the position for errors
 * @name: the node's
 * @is_switch: must agree with a node that exists
 * @node: gets its index
 *
 * Return: 0 or -EINVAL.
 */
int reader_node(struct cluster_reader *reader, const char *name, bool is_switch,
		u32 *node);

/**
 * reader_add_link() - find a link, or add it without a rate
 * @reader: the cluster being read, and the position for errors
 * @a: one node
 * @b: the other
 * @link: gets its index
 *
 * Return: 0 or -EINVAL.
 */
int reader_add_link(struct cluster_reader *reader, u32 a, u32 b, u32 *link);

/**
 * reader_number() - parse a plain decimal
 * @reader: the cluster being read, and the position for errors
 * @key: names the value in the error
 * @text: the value
 * @most: the largest valid one
 * @number: gets it
 *
 * Return: 0 or -EINVAL.
 */
int reader_number(struct cluster_reader *reader, const char *key,
		  const char *text, double most, double *number);

/**
 * reader_set_text() - replace a string with a copy of a printable one
 * @reader: the cluster being read, and the position for errors
 * @key: names the value in the error
 * @field: the string, which is freed
 * @text: the new value; NULL or "" sets NULL
 *
 * Return: 0 or -EINVAL.
 */
int reader_set_text(struct cluster_reader *reader, const char *key,
		    char **field, const char *text);

/**
 * reader_add_gpus() - add free GPUs to a host
 * @reader: the cluster being read, and the position for errors
 * @host: the host
 * @type: of the GPUs, or NULL
 * @count: how many
 *
 * Return: 0 or -EINVAL.
 */
int reader_add_gpus(struct cluster_reader *reader, struct cluster_node *host,
		    const char *type, u32 count);

/**
 * reader_assume_for_nodes() - record an assumption about some nodes, if there are
 *   any
 * @reader: the cluster being read, and the position for errors
 * @text: the assumption, which their names will follow
 * @chosen: a flag for each node
 */
void reader_assume_for_nodes(struct cluster_reader *reader, const char *text,
			     const bool *chosen);

#endif /* INA_PLAN_CLUSTER_READER_H */
