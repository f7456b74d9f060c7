/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The inputs and the results of a whole plan. */
#ifndef INA_PLAN_WHOLE_STATE_H
#define INA_PLAN_WHOLE_STATE_H

#include <plan/inventory.h>
#include <plan/launch.h>
#include <plan/path/report.h>
#include <plan/place/sbatch.h>
#include <plan/route/report.h>

/* The rate assumed for the links of a job's hosts, if nothing else limits the job. */
#define WHOLE_ASSUMED_GBPS 100

/*
 * Planned routes do not adapt to load, so they must beat the unplanned rate by
 * this factor.
 */
#define WHOLE_GAIN_MIN 1.1
/*
 * The fraction of a frame that is payload at MTU 1500 over IPv4, if none was
 * measured.
 */
#define WHOLE_PAYLOAD_SHARE (1408.0 / 1514)

/*
 * One search for a ring, shared by the hosts with the same topology and number
 * of GPUs.
 */
struct whole_bus {
	const struct path_member *source;
	struct path_member members[2];
	struct path_job job;
	u32 gpus;
};

struct whole_host {
	u32 node, gpus;
	struct whole_bus *bus; /* NULL without a topology */
};

struct whole {
	/* The caller sets these. */
	struct cluster *cluster;
	const struct place_job *job;
	const struct placement *placement;
	const struct sbatch_advice *advice;
	/* By node: its topology and the GPUs that the job may take, or NULL. */
	const struct path_member *const *insides;
	struct route_request request; /* all of it but its jobs */
	struct path_budget budget;
	/* NULL, or that of @workers, in their order; after whole_list_hosts(). */
	const struct inventory *inventory;

	struct launch launch;
	struct whole_host hosts[INA_RANKS_MAX]; /* in the order of their ranks */
	struct whole_bus *buses[INA_RANKS_MAX];
	u32 bus_count;
	u32 workers[INA_RANKS_MAX];
	struct route_demand demand;
	struct route_answer answer;
	struct route_report routes; /* has no plan if the job is on one host */
	bool assumed_rates;

	/* From the inventory. */
	u32 measured_hosts;
	/*
	 * By endpoint: the name of its node in the cluster; NULL if it does not
	 * work.
	 */
	const char **endpoint_names;
	/* An endpoint whose place in the network is unknown. */
	const char *guessed_endpoint;
	struct route_report unplanned; /* has no plan if its rate is unknown */
	char *keeps_config; /* why @routes are not to be applied, or NULL */
};

#endif /* INA_PLAN_WHOLE_STATE_H */
