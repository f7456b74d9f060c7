/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rings for a whole job: within one host, or through several. */
#ifndef INA_PLAN_PATH_RINGS_H
#define INA_PLAN_PATH_RINGS_H

#include "search/baseline.h"
#include "search/search.h"

/* One of the job's hosts. The caller sets the first three. */
struct path_member {
	const struct path_host *host;
	struct path_meter *meter;
	u64 gpus; /* a bit for each place in host->of[PATH_GPU] */

	struct path_ring rings[PATH_RINGS_MAX];
};

struct path_job {
	struct path_member *members; /* in the rings' order */
	u32 count;
	u32 most_rings; /* 0: one within a host, else one for each NIC */
	/* A NIC reaches only the NICs with its own index in other hosts. */
	bool rails;
	struct path_budget *budget;

	/* A lone GPU has no ring. Rings run at once, and carry equal parts. */
	u32 ring_count;
	double ring_gbps; /* of each */
	double bound; /* on the total rate of as many rings as were allowed */
	double single_gbps, single_bound; /* of one ring alone */
	double baseline_gbps[PATH_BASELINES]; /* one ring of each */
	u32 slowest; /* the member that sets the rate */
};

/**
 * path_plan() - find a job's rings, adding one at a time while the total rate
 *   rises
 * @job: with its members, count, most_rings, rails and budget set
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL if no ring is possible, or the meter's error.
 */
int path_plan(struct path_job *job, char error[PLAN_ERROR_BYTES]);

/*
 * Chooses the rail by which the ring enters each of @count hosts, so that the
 * slowest host is as fast as possible, and returns that rate. Host h has the
 * rate @rates[h][in * rails + out].
 */
double path_choose_rails(const double *const *rates, u32 count, u32 rails,
			 u32 *entries);

#endif /* INA_PLAN_PATH_RINGS_H */
