/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's rings as JSON, as text and as NCCL's graph file. */
#ifndef INA_PLAN_PATH_REPORT_H
#define INA_PLAN_PATH_REPORT_H

#include <stdio.h>

#include "rings.h"

/* Where the rank of one GPU should run. All are parts. */
struct path_rank {
	u16 gpu, numa;
	u16 nic; /* the nearest of the fastest; PATH_NONE if the host has none */
};

/**
 * path_ranks() - list a host's GPUs in the order of a ring
 * @job: after path_plan()
 * @member: one of the job's hosts
 * @ring: its index; 0 if the job has no ring
 * @ranks: gets an entry for each GPU
 *
 * Return: how many there are.
 */
u32 path_ranks(const struct path_job *job, const struct path_member *member,
	       u32 ring, struct path_rank ranks[PATH_EACH_MAX]);

/**
 * path_method() - say where a host's rates come from
 * @member: one of the job's hosts
 *
 * Return: "modelled", or how they were measured.
 */
const char *path_method(const struct path_member *member);

/**
 * path_caveat() - warn of a host whose GPUs have direct links
 * @host: the host's topology
 *
 * Return: a sentence, or NULL if they have only PCIe.
 */
const char *path_caveat(const struct path_host *host);

/**
 * path_member_json() - describe one host's rings and ranks
 * @job: after path_plan()
 * @member: one of the job's hosts
 *
 * Return: a new JSON object.
 */
json_t *path_member_json(const struct path_job *job,
			 const struct path_member *member);

/**
 * path_job_json() - describe the rings of all hosts, with the bounds and baselines
 * @job: after path_plan()
 *
 * Return: a new JSON object.
 */
json_t *path_job_json(const struct path_job *job);

/**
 * path_print() - print the rings of all hosts, with the bound and baselines
 * @out: where to write
 * @job: after path_plan()
 */
void path_print(FILE *out, const struct path_job *job);

/**
 * path_write_nccl_graph() - write one host's rings as a file for NCCL_GRAPH_FILE
 * @out: where to write
 * @job: after path_plan()
 * @member: one of the job's hosts
 */
void path_write_nccl_graph(FILE *out, const struct path_job *job,
			   const struct path_member *member);

#endif /* INA_PLAN_PATH_REPORT_H */
