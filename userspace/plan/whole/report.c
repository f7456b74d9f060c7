// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A whole plan's limits, its file and its text. */
#include <stdlib.h>

#include <linux/ina_wire.h>
#include <plan/cluster/hostlist.h>

#include "whole.h"

const char *const whole_headings[WHOLE_COLUMNS] = {
	"rank", "host", "GPU", "NUMA node", "CPUs", "NIC", "order",
};

char *whole_bus_hosts(const struct whole *whole, const struct whole_bus *bus)
{
	const char *names[INA_RANKS_MAX];
	u32 count = 0;

	for (u32 h = 0; h < whole->launch.hosts; h++)
		if (whole->hosts[h].bus == bus)
			names[count++] =
				whole->cluster->nodes[whole->workers[h]].name;
	return hostlist_fold(names, count);
}

struct whole_limit whole_network_limit(const struct whole *whole)
{
	const struct route_report *routes = &whole->routes;

	if (!routes->plan)
		return (struct whole_limit){};
	return (struct whole_limit){
		"network", route_report_gbps(routes),
		route_limit_name(whole->cluster,
				 route_report_bottleneck(routes, CLUSTER_NONE)),
		whole->assumed_rates ? "predicted from assumed rates" :
				       "predicted"
	};
}

/* Where NVLink or xGMI joins the GPUs, only the way to the NIC needs PCIe. */
static bool limits(const struct whole_bus *bus)
{
	return bus->job.ring_count &&
	       (!bus->source->host->fabric || bus->gpus == 1);
}

struct whole_limit whole_bus_limit(const struct whole *whole)
{
	const struct whole_bus *slowest = NULL;
	struct whole_limit limit;
	char *hosts;

	for (u32 i = 0; i < whole->bus_count; i++) {
		const struct whole_bus *bus = whole->buses[i];

		if (limits(bus) &&
		    (!slowest || bus->job.ring_gbps < slowest->job.ring_gbps))
			slowest = bus;
	}
	if (!slowest)
		return (struct whole_limit){};
	hosts = whole_bus_hosts(whole, slowest);
	limit = (struct whole_limit){ "bus", slowest->job.ring_gbps,
				      must_format("ring through %s", hosts),
				      path_method(slowest->members) };
	free(hosts);
	return limit;
}

struct whole_limit whole_bottleneck(const struct whole *whole)
{
	struct whole_limit network = whole_network_limit(whole);
	struct whole_limit bus = whole_bus_limit(whole);
	bool by_bus = bus.part && (!network.part || bus.gbps < network.gbps);

	free(by_bus ? network.name : bus.name);
	return by_bus ? bus : network;
}

static json_t *limit_json(struct whole_limit limit)
{
	json_t *object = limit.part ?
				 json_pack("{ss sf ss ss}", "part", limit.part,
					   "gbps", limit.gbps, "bottleneck",
					   limit.name, "method", limit.method) :
				 json_null();

	free(limit.name);
	return object;
}

/* On one host: a route plan whose only worker reduces everything itself. */
static json_t *lone_json(const struct whole *whole)
{
	u32 worker = whole->workers[0];
	struct route_tree tree = { .reducer = worker,
				   .columns = INA_COLUMNS_MAX };
	struct route_job job = { .name = "job",
				 .workers = &worker,
				 .worker_count = 1,
				 .trees = &tree,
				 .tree_count = 1,
				 .columns = tree.columns,
				 .gbps = WHOLE_ASSUMED_GBPS };

	return route_plan_to_json(whole->cluster,
				  &(struct route_plan){ whole->request.routing,
							&job, 1 });
}

static json_t *paths_json(const struct whole *whole)
{
	json_t *paths = json_object();

	for (u32 h = 0; h < whole->launch.hosts; h++) {
		const struct whole_bus *bus = whole->hosts[h].bus;
		json_t *path;

		if (!bus)
			continue;
		path = path_member_json(&bus->job, bus->members);
		/* The plan's own "ranks" replace them. */
		json_object_del(path, "ranks");
		json_object_set_new(
			paths, whole->cluster->nodes[whole->workers[h]].name,
			path);
	}
	return paths;
}

json_t *whole_json(const struct whole *whole, json_t *placement,
		   const char *launch_line)
{
	json_t *document = whole->routes.plan ?
				   route_report_json(&whole->routes) :
				   lone_json(whole);

	json_object_del(placement, "ranks");
	json_object_del(json_object_get(placement, "slurm"), "task_ranks");
	json_object_update_new(document,
			       json_pack("{so so so so ss}", "prediction",
					 limit_json(whole_bottleneck(whole)),
					 "placement", placement, "paths",
					 paths_json(whole), "ranks",
					 launch_to_json(&whole->launch),
					 "launch", launch_line));
	return document;
}

static char *number_cell(int number)
{
	return number < 0 ? plan_strdup("-") : must_format("%d", number);
}

void whole_cells(const struct whole *whole, u32 index,
		 char *cells[WHOLE_COLUMNS])
{
	const struct launch_rank *rank = &whole->launch.ranks[index];

	*cells++ = must_format("%u", index);
	*cells++ = plan_strdup(rank->host);
	*cells++ = number_cell(rank->gpu);
	*cells++ = number_cell(rank->numa);
	*cells++ = plan_strdup(rank->cpus ?: "-");
	*cells++ = plan_strdup(rank->interface ?: rank->nic_bus ?: "-");
	*cells = number_cell(rank->order);
}

static void print_ranks(FILE *out, const struct whole *whole)
{
	u32 rows = whole->launch.count + 1;
	char *(*cells)[WHOLE_COLUMNS] = must_alloc(rows, sizeof(*cells));
	int widths[WHOLE_COLUMNS] = {};

	for (u32 c = 0; c < WHOLE_COLUMNS; c++)
		cells[0][c] = plan_strdup(whole_headings[c]);
	for (u32 r = 1; r < rows; r++)
		whole_cells(whole, r - 1, cells[r]);
	for (u32 r = 0; r < rows; r++)
		for (u32 c = 0; c + 1 < WHOLE_COLUMNS; c++)
			widths[c] = ina_max(widths[c], strlen(cells[r][c]) + 2);
	for (u32 r = 0; r < rows; r++) {
		for (u32 c = 0; c < WHOLE_COLUMNS; c++) {
			fprintf(out, "%-*s", widths[c], cells[r][c]);
			free(cells[r][c]);
		}
		fputc('\n', out);
	}
	free(cells);
}

static void print_limit(FILE *out, const char *lead, struct whole_limit limit,
			const char *otherwise)
{
	if (limit.part)
		fprintf(out, "%-11s %.4g Gbit/s (%s): %s\n", lead, limit.gbps,
			limit.method, limit.name);
	else
		fprintf(out, "%-11s %s\n", lead, otherwise);
	free(limit.name);
}

void whole_print(FILE *out, const struct whole *whole)
{
	print_ranks(out, whole);
	fputc('\n', out);
	print_limit(out, "network", whole_network_limit(whole),
		    "not used: the job is on one host");
	print_limit(out, "bus", whole_bus_limit(whole),
		    whole->bus_count ? "no PCIe ring limits the job" :
				       "unknown without --topology");
	print_limit(out, "bottleneck", whole_bottleneck(whole), "none known");
}
