/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One plan for a placed job: its routes, each host's ring, and each rank's part. */
#ifndef INA_PLAN_WHOLE_H
#define INA_PLAN_WHOLE_H

#include <plan/inventory.h>
#include <plan/launch.h>
#include <plan/path/report.h>
#include <plan/place/sbatch.h>
#include <plan/route/report.h>

/* For the links of a job's hosts, if nothing else limits it. */
#define WHOLE_ASSUMED_GBPS 100

/* A plan's routes do not adapt, so they must promise this much more than none. */
#define WHOLE_GAIN_MIN 1.1
/* Of a frame at MTU 1500 over IPv4, where none was measured. */
#define WHOLE_PAYLOAD_SHARE (1408.0 / 1514)

/* Hosts that have one topology and give as many GPUs share a search. */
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
	/* By node, or NULL: its inside, and the GPUs that the job may take. */
	const struct path_member *const *insides;
	struct route_request request; /* but for its jobs */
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
	struct route_report routes; /* without a plan on one host */
	bool assumed_rates;

	/* From the inventory. */
	u32 measured_hosts;
	/* Each one's node; NULL if it does not work. */
	const char **endpoint_names;
	const char *guessed_endpoint; /* its place in the network is unknown */
	struct route_report unplanned; /* has no plan if its rate is unknown */
	char *keeps_config; /* why @routes are not to be applied, or NULL */
};

/* The first step. It fills @workers and the counts of @launch. */
void whole_list_hosts(struct whole *whole);
/* Explains bad input with -EINVAL, and a failing solver with another error. */
int whole_plan(struct whole *whole, char error[PLAN_ERROR_BYTES]);
void whole_free(struct whole *whole);

/* Steps of whole_plan(). The first changes the cluster. */
void whole_take_inventory(struct whole *whole);
/* Fills @unplanned. False if that leaves out some of what the configs give. */
bool whole_rate_unplanned(struct whole *whole);

/* The routes that the job will follow. They have no plan on one host. */
const struct route_report *whole_followed(const struct whole *whole);
/* A sentence on which those are, and why. The caller frees it. */
char *whole_explain_routes(const struct whole *whole);

struct whole_limit {
	const char *part; /* "network" or "bus"; NULL if nothing is known */
	double gbps, payload_gbps;
	char *name; /* the caller frees it */
	const char *method;
};

struct whole_limit whole_network_limit(const struct whole *whole);
struct whole_limit whole_bus_limit(const struct whole *whole);
/* A phrase for the payload rate of @limit. The caller frees it. */
char *whole_payload_phrase(const struct whole *whole, struct whole_limit limit);
/* The slower of those limits. */
struct whole_limit whole_bottleneck(const struct whole *whole);
/* The hosts that have @bus, as a list. The caller frees it. */
char *whole_bus_hosts(const struct whole *whole, const struct whole_bus *bus);

/* The plan's file. It takes over @placement. @apply_line may be NULL. */
json_t *whole_json(const struct whole *whole, json_t *placement,
		   const char *apply_line, const char *launch_line);
/* A rank's row in a table. The caller frees each cell. */
#define WHOLE_COLUMNS 7
extern const char *const whole_headings[WHOLE_COLUMNS];
void whole_cells(const struct whole *whole, u32 rank,
		 char *cells[WHOLE_COLUMNS]);
void whole_print(FILE *out, const struct whole *whole);
void whole_write_page(FILE *out, const struct whole *whole,
		      const char *apply_line, const char *launch_line);

#endif /* INA_PLAN_WHOLE_H */
