/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's rings, put to use: as JSON, text, NCCL's graph and a drawing. */
#ifndef INA_PATH_REPORT_H
#define INA_PATH_REPORT_H

#include <stdio.h>

#include "rings.h"

/* Where the rank of one GPU should run. All are parts. */
struct path_rank {
	u16 gpu, numa;
	u16 nic; /* the nearest of the fastest; PATH_NONE if the host has none */
};

/* The member's GPUs in the order of a @ring, which may be 0 if there are none. */
u32 path_ranks(const struct path_job *job, const struct path_member *member,
	       u32 ring, struct path_rank ranks[PATH_EACH_MAX]);

/* "modelled", or how it was measured. */
const char *path_method(const struct path_member *member);
/* NULL, or a sentence for a host on which PCIe is not the limit. */
const char *path_caveat(const struct path_host *host);

json_t *path_member_json(const struct path_job *job,
			 const struct path_member *member);
json_t *path_job_json(const struct path_job *job);
void path_print(FILE *out, const struct path_job *job);
void path_write_nccl_graph(FILE *out, const struct path_job *job,
			   const struct path_member *member);
void path_draw(FILE *out, const struct path_job *job,
	       const struct path_member *member, const char *title);

#endif /* INA_PATH_REPORT_H */
