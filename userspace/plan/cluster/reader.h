/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the readers of the cluster's formats share. They explain with -EINVAL. */
#ifndef INA_PLAN_READER_H
#define INA_PLAN_READER_H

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
	u64 expanded; /* names, in all host lists */
	u64 node_bytes; /* of Slurm's records, written out for each node */
	json_t *pods; /* the names of those that were counted */
	json_t *shared_gpus; /* each one's place in its pool's shares */
};

/* Explains, after the file and line. */
int reader_fail(struct cluster_reader *reader, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
int reader_expand(struct cluster_reader *reader, const char *text,
		  struct hostlist *list);
/* Finds the node @name, or adds it. */
int reader_node(struct cluster_reader *reader, const char *name, bool is_switch,
		u32 *node);
int reader_add_link(struct cluster_reader *reader, u32 a, u32 b, u32 *link);
/* Reads the plain decimal @text, the value of @key. */
int reader_number(struct cluster_reader *reader, const char *key,
		  const char *text, double most, double *number);
/* Sets the string at @field; NULL or empty @text clears it. */
int reader_set_text(struct cluster_reader *reader, const char *key,
		    char **field, const char *text);
/* Gives @host so many more free GPUs of @type, which may be NULL. */
int reader_add_gpus(struct cluster_reader *reader, struct cluster_node *host,
		    const char *type, u32 count);
/* Adds the assumption @text, followed by the names of the nodes @chosen. */
void reader_assume_of(struct cluster_reader *reader, const char *text,
		      const bool *chosen);

int native_read(struct cluster_reader *reader, json_t *document);
bool node_table_begins(const char *text);
int node_table_read(struct cluster_reader *reader, struct ina_lines *lines);
bool slurm_is_live(const char *text);
int slurm_read(struct cluster_reader *reader, struct ina_lines *lines);
bool slurm_is_yaml(const char *text);
int slurm_read_yaml(struct cluster_reader *reader, const char *text);
/* Builds the network of the switches that slurm_read() has kept. */
int slurm_connect(struct cluster_reader *reader);
void slurm_forget(struct cluster_reader *reader);

#endif /* INA_PLAN_READER_H */
