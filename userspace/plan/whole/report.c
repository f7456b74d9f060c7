// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A whole plan's limits, its file and its text. */
#include <stdlib.h>

#include <linux/ina_wire.h>
#include <plan/cluster/hostlist.h>
#include <util/display.h>

#include "report.h"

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

const struct route_report *whole_followed(const struct whole *whole)
{
	return whole->keeps_config && whole->unplanned.plan ?
		       &whole->unplanned :
		       &whole->routes;
}

char *whole_explain_routes(const struct whole *whole)
{
	if (whole->keeps_config)
		return must_format("those of the inads' configs, since %s",
				   whole->keeps_config);
	if (!whole->inventory)
		return plan_strdup(
			"planned from the files alone, with no host or endpoint measured");
	return must_format("planned; without them the network gives %s Gbit/s",
			   ina_number_text(route_report_gbps(&whole->unplanned),
					   4));
}

static const char *network_method(const struct whole *whole)
{
	if (whole->assumed_rates)
		return "predicted from assumed rates";
	return whole->measured_hosts == whole->launch.hosts ?
		       "predicted from measured rates" :
		       "predicted";
}

struct whole_limit whole_network_limit(const struct whole *whole)
{
	const struct route_report *routes = whole_followed(whole);
	double share = whole->inventory ? whole->inventory->payload_share : 0;

	if (!routes->plan)
		return (struct whole_limit){};
	return (struct whole_limit){
		"network", route_report_gbps(routes),
		route_report_gbps(routes) * (share ?: WHOLE_PAYLOAD_SHARE),
		route_limit_name(whole->cluster,
				 route_report_bottleneck(routes, CLUSTER_NONE)),
		network_method(whole)
	};
}

/*
 * Whether PCIe limits the job. With NVLink or xGMI, only a single GPU's path to
 * its NIC does.
 */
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
				      slowest->job.ring_gbps,
				      must_format("ring through %s", hosts),
				      path_method(slowest->members) };
	free(hosts);
	return limit;
}

struct whole_limit whole_bottleneck(const struct whole *whole)
{
	struct whole_limit network = whole_network_limit(whole);
	struct whole_limit bus = whole_bus_limit(whole);
	bool by_bus = bus.part && (!network.part ||
				   bus.payload_gbps < network.payload_gbps);

	free(by_bus ? network.name : bus.name);
	return by_bus ? bus : network;
}

char *whole_payload_phrase(const struct whole *whole, struct whole_limit limit)
{
	bool bound = whole->launch.hosts > 1 &&
		     whole->measured_hosts < whole->launch.hosts;

	return must_format(
		"%s%s Gbit/s of payload%s", bound ? "at most " : "",
		ina_number_text(limit.payload_gbps, 4),
		bound ? ": hosts that are not measured may carry far less" :
			"");
}

static json_t *limit_json(struct whole_limit limit)
{
	json_t *object =
		limit.part ? json_pack("{ss sf sf ss ss}", "part", limit.part,
				       "gbps", limit.gbps, "payload_gbps",
				       limit.payload_gbps, "bottleneck",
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

static void put_rate(json_t *object, const struct inventory_node *node)
{
	json_object_set_new(object, node->name,
			    node->gbps ? json_real(node->gbps) : json_null());
}

static json_t *measured_json(const struct whole *whole)
{
	const struct inventory *inventory = whole->inventory;
	json_t *hosts, *endpoints;

	if (!inventory)
		return json_null();
	hosts = json_object();
	endpoints = json_object();
	for (u32 i = 0; i < inventory->host_count; i++)
		put_rate(hosts, &inventory->hosts[i].node);
	for (u32 i = 0; i < inventory->endpoint_count; i++)
		put_rate(endpoints, &inventory->endpoints[i].node);
	return json_pack("{so so so}", "hosts", hosts, "endpoints", endpoints,
			 "unplanned_gbps",
			 whole->unplanned.plan ? json_real(route_report_gbps(
							 &whole->unplanned)) :
						 json_null());
}

json_t *whole_json(const struct whole *whole, json_t *placement,
		   const char *apply_line, const char *launch_line)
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
	json_object_update_new(
		document, json_pack("{ss? ss? so so}", "apply", apply_line,
				    "keeps_config", whole->keeps_config,
				    "measured", measured_json(whole), "cluster",
				    cluster_to_json(whole->cluster)));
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
		fprintf(out, "%-11s %s Gbit/s (%s): %s\n", lead,
			ina_number_text(limit.gbps, 4), limit.method,
			limit.name);
	else
		fprintf(out, "%-11s %s\n", lead, otherwise);
	free(limit.name);
}

static void print_measured(FILE *out, const struct inventory *inventory)
{
	const struct inventory_node *slowest = NULL;

	for (u32 i = 0; i < inventory->host_count; i++) {
		const struct inventory_node *host = &inventory->hosts[i].node;

		if (host->gbps && (!slowest || host->gbps < slowest->gbps))
			slowest = host;
	}
	if (slowest)
		fprintf(out, "%-11s %s Gbit/s (measured): %s is the slowest\n",
			"hosts", ina_number_text(slowest->gbps, 4),
			slowest->name);
	for (u32 i = 0; i < inventory->endpoint_count; i++) {
		const struct inventory_endpoint *each =
			&inventory->endpoints[i];

		if (each->node.gbps)
			fprintf(out, "%-11s %s Gbit/s%s (measured): %s\n",
				"endpoint", ina_number_text(each->node.gbps, 4),
				each->saturated ? "" : " or more",
				each->node.name);
	}
}

void whole_print(FILE *out, const struct whole *whole)
{
	struct whole_limit bottleneck = whole_bottleneck(whole);
	char *payload = whole_payload_phrase(whole, bottleneck);

	print_ranks(out, whole);
	fputc('\n', out);
	if (whole->inventory)
		print_measured(out, whole->inventory);
	if (whole->routes.plan) {
		char *routes = whole_explain_routes(whole);

		fprintf(out, "%-11s %s\n", "routes", routes);
		free(routes);
	}
	print_limit(out, "network", whole_network_limit(whole),
		    "not used: the job is on one host");
	print_limit(out, "bus", whole_bus_limit(whole),
		    whole->bus_count ? "no PCIe ring limits the job" :
				       "unknown without --topology");
	print_limit(out, "bottleneck", bottleneck, "none known");
	if (bottleneck.part)
		fprintf(out, "%-11s %s\n", "allreduce", payload);
	free(payload);
}
