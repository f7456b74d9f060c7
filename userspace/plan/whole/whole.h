/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One plan for a placed job: its routes, each host's ring, and each rank's part. */
#ifndef INA_PLAN_WHOLE_H
#define INA_PLAN_WHOLE_H

#include <plan/launch.h>
#include <plan/path/report.h>
#include <plan/place/sbatch.h>
#include <plan/route/report.h>

/* For the links of a job's hosts, if nothing else limits it. */
#define WHOLE_ASSUMED_GBPS 100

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

	struct launch launch;
	struct whole_host hosts[INA_RANKS_MAX]; /* in the order of their ranks */
	struct whole_bus *buses[INA_RANKS_MAX];
	u32 bus_count;
	u32 workers[INA_RANKS_MAX];
	struct route_demand demand;
	struct route_answer answer;
	struct route_report routes; /* without a plan on one host */
	bool assumed_rates;
};

/* Explains bad input with -EINVAL, and a failing solver with another error. */
int whole_plan(struct whole *whole, char error[PLAN_ERROR_BYTES]);
void whole_free(struct whole *whole);

struct whole_limit {
	const char *part; /* "network" or "bus"; NULL if nothing is known */
	double gbps;
	char *name; /* the caller frees it */
	const char *method;
};

struct whole_limit whole_network_limit(const struct whole *whole);
struct whole_limit whole_bus_limit(const struct whole *whole);
/* The slower of those. */
struct whole_limit whole_bottleneck(const struct whole *whole);
/* The hosts that have @bus, as a list. The caller frees it. */
char *whole_bus_hosts(const struct whole *whole, const struct whole_bus *bus);

/* The plan's file. It takes over @placement. */
json_t *whole_json(const struct whole *whole, json_t *placement,
		   const char *launch_line);
/* A rank's row in a table. The caller frees each cell. */
#define WHOLE_COLUMNS 7
extern const char *const whole_headings[WHOLE_COLUMNS];
void whole_cells(const struct whole *whole, u32 rank,
		 char *cells[WHOLE_COLUMNS]);
void whole_print(FILE *out, const struct whole *whole);
void whole_write_page(FILE *out, const struct whole *whole,
		      const char *launch_line);

#endif /* INA_PLAN_WHOLE_H */
