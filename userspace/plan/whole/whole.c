// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "measured.h"
#include "unplanned.h"
#include "whole.h"

/* Slurm numbers the tasks host by host, and a task is a rank. */
void whole_list_hosts(struct whole *whole)
{
	struct launch *launch = &whole->launch;

	launch->count = whole->job->gpus;
	for (u32 i = 0; i < launch->count; i++) {
		u32 node =
			whole->placement->ranks[whole->advice->task_ranks[i]];

		if (!i || whole->workers[launch->hosts - 1] != node) {
			whole->hosts[launch->hosts].node = node;
			whole->workers[launch->hosts] = node;
			launch->first[launch->hosts++] = i;
		}
		whole->hosts[launch->hosts - 1].gpus++;
	}
	launch->first[launch->hosts] = launch->count;
}

/* Adds to *@gpus the nearest other of @source's, and returns how far it is. */
static u32 take_nearest(const struct path_member *source, u16 seed, u64 *gpus)
{
	const struct path_host *host = source->host;
	u32 least = ~0U, best = 0;

	for (u32 i = 0; i < host->count[PATH_GPU]; i++) {
		u32 distance = path_distance(host, seed, host->of[PATH_GPU][i]);

		if ((source->gpus & ~*gpus) >> i & 1 && distance < least) {
			least = distance;
			best = i;
		}
	}
	*gpus |= 1ULL << best;
	return least;
}

/*
 * Chooses the @count GPUs that lie closest together, and to a NIC if the ring
 * @leaves.
 */
static u64 choose_gpus(const struct path_member *source, u32 count, bool leaves)
{
	const struct path_host *host = source->host;
	u64 best = 0, least = ~0ULL;

	for (u32 i = 0; i < host->count[PATH_GPU]; i++) {
		u32 users[PATH_EACH_MAX] = {};
		u16 seed = host->of[PATH_GPU][i];
		u64 gpus = 0, cost = 0;

		if (leaves)
			cost = path_distance(host, seed,
					     path_nearest_nic(host, seed,
							      users));
		for (u32 k = 0; k < count; k++)
			cost += take_nearest(source, seed, &gpus);
		if (cost < least) {
			least = cost;
			best = gpus;
		}
	}
	return best;
}

/*
 * A host has one flow, and so one ring. Any NIC reaches any other, so each host
 * can be planned alone: as a ring through two copies of itself.
 */
static int search_bus(struct whole *whole, struct whole_bus *bus, char *error)
{
	bool leaves = whole->launch.hosts > 1 &&
		      bus->source->host->count[PATH_NIC];

	bus->members[0] = *bus->source;
	bus->members[0].gpus = choose_gpus(bus->source, bus->gpus, leaves);
	bus->members[1] = bus->members[0];
	bus->job = (struct path_job){ .members = bus->members,
				      .count = 1 + leaves,
				      .most_rings = 1,
				      .budget = &whole->budget };
	return path_plan(&bus->job, error);
}

static int plan_bus(struct whole *whole, struct whole_host *host, char *error)
{
	const struct path_member *source = whole->insides[host->node];

	if (!source)
		return 0;
	if ((u32)__builtin_popcountll(source->gpus) < host->gpus)
		return plan_explain(
			error, -EINVAL,
			"the job takes %u GPUs of '%s', but its topology offers %d; give that host its own --topology, or correct the cluster's count",
			host->gpus, whole->cluster->nodes[host->node].name,
			__builtin_popcountll(source->gpus));
	for (u32 i = 0; i < whole->bus_count; i++) {
		host->bus = whole->buses[i];
		if (host->bus->source == source &&
		    host->bus->gpus == host->gpus)
			return 0;
	}
	host->bus = must_alloc(1, sizeof(*host->bus));
	host->bus->source = source;
	host->bus->gpus = host->gpus;
	whole->buses[whole->bus_count++] = host->bus;
	return search_bus(whole, host->bus, error);
}

/* All of a host's ranks send through the NIC by which its ring leaves. */
static void follow_ring(const struct whole_bus *bus, struct launch_rank *rank)
{
	const struct path_part *parts = bus->source->host->parts, *nic;
	const struct path_ring *ring = bus->members->rings;
	struct path_rank stops[PATH_EACH_MAX];

	path_ranks(&bus->job, bus->members, 0, stops);
	rank->gpu = parts[stops[rank->order].gpu].number;
	rank->numa = parts[stops[rank->order].numa].number;
	rank->cpus = parts[stops[rank->order].numa].cpus;
	if (bus->job.count == 1)
		return;
	nic = &parts[ring->hops[ring->count - 1].to];
	rank->interface = *nic->interface ? nic->interface : NULL;
	rank->nic_bus = *nic->bus ? nic->bus : NULL;
}

/* A host's lowest rank is its leader and adds last, so it gets the ring's last GPU. */
static void assign_ranks(struct whole *whole, u32 index)
{
	struct launch_rank *ranks =
		&whole->launch.ranks[whole->launch.first[index]];
	const struct whole_host *host = &whole->hosts[index];

	for (u32 i = 0; i < host->gpus; i++) {
		ranks[i] = (struct launch_rank){
			.host = whole->cluster->nodes[host->node].name,
			.address = whole->cluster->nodes[host->node].address,
			.order = (int)((i ?: host->gpus) - 1),
			.gpu = (int)i,
			.numa = -1,
		};
		if (host->bus)
			follow_ring(host->bus, &ranks[i]);
	}
}

static bool assume_rates(struct whole *whole)
{
	for (u32 h = 0; h < whole->launch.hosts; h++) {
		const struct cluster_node *node =
			&whole->cluster->nodes[whole->workers[h]];

		for (u32 i = 0; i < node->link_count; i++) {
			double *gbps =
				&whole->cluster->links[node->links[i]].gbps;

			whole->assumed_rates |= !isfinite(*gbps);
			if (!isfinite(*gbps))
				*gbps = WHOLE_ASSUMED_GBPS;
		}
	}
	return whole->assumed_rates;
}

static int plan_routes(struct whole *whole, char *error)
{
	const struct cluster *cluster = whole->cluster;
	int err;

	whole->demand =
		(struct route_demand){ .name = "job",
				       .workers = whole->workers,
				       .worker_count = whole->launch.hosts };
	whole->request.jobs = &whole->demand;
	whole->request.job_count = 1;
	err = route_solve(cluster, &whole->request, &whole->answer, error);
	if (err == -EINVAL && assume_rates(whole))
		err = route_solve(cluster, &whole->request, &whole->answer,
				  error);
	if (err)
		return err;
	whole->routes = (struct route_report){ .cluster = cluster,
					       .plan = whole->answer.plan,
					       .request = &whole->request,
					       .answer = &whole->answer };
	return route_check(cluster, whole->answer.plan, &whole->routes.loads,
			   error);
}

/* Returns why the job is to keep the routes of the inads' configs, or NULL. */
static char *weigh_routes(struct whole *whole)
{
	const struct inventory *inventory = whole->inventory;
	bool complete = whole_rate_unplanned(whole);

	for (u32 h = 0; h < inventory->host_count; h++)
		if (!inventory->hosts[h].node.gbps)
			return must_format("%s could not be measured",
					   inventory->hosts[h].node.name);
	if (!complete)
		return plan_strdup("the planner cannot model those");
	if (route_report_gbps(&whole->routes) <
	    WHOLE_GAIN_MIN * route_report_gbps(&whole->unplanned))
		return plan_strdup("planned ones promise under a tenth more");
	if (whole->guessed_endpoint)
		return must_format(
			"the cluster's files do not say where the endpoint %s is",
			whole->guessed_endpoint);
	return NULL;
}

static int plan_network(struct whole *whole, char *error)
{
	int err;

	if (whole->inventory)
		whole_take_inventory(whole);
	err = plan_routes(whole, error);
	if (!err && whole->inventory)
		whole->keeps_config = weigh_routes(whole);
	return err;
}

int whole_plan(struct whole *whole, char error[PLAN_ERROR_BYTES])
{
	for (u32 h = 0; h < whole->launch.hosts; h++) {
		int err = plan_bus(whole, &whole->hosts[h], error);

		if (err)
			return err;
		assign_ranks(whole, h);
	}
	return whole->launch.hosts > 1 ? plan_network(whole, error) : 0;
}

void whole_free(struct whole *whole)
{
	for (u32 i = 0; i < whole->bus_count; i++)
		free(whole->buses[i]);
	free(whole->keeps_config);
	free(whole->endpoint_names);
	free(whole->unplanned.loads.limits);
	route_plan_free((struct route_plan *)whole->unplanned.plan);
	free(whole->routes.loads.limits);
	route_plan_free(whole->answer.plan);
}
