// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/generate.h>

#include "cases.h"

static void seed_with(unsigned short random[3], u32 seed)
{
	u64 mixed = (seed + 1ULL) * 0x9e3779b97f4a7c15 >> 16;

	memcpy(random, &mixed, 3 * sizeof(*random));
}

static u32 between(unsigned short random[3], u32 least, u32 most)
{
	return least + erand48(random) * (most - least + 1);
}

struct route_case *route_case_packed(struct cluster *cluster, u32 workers,
				     u32 reducers, u32 seed)
{
	struct route_case *problem = must_alloc(1, sizeof(*problem));

	problem->cluster = cluster;
	problem->hosts = must_alloc(cluster->hosts, sizeof(u32));
	for (u32 i = 0, count = 0; i < cluster->hosts; i++)
		if (!cluster->nodes[i].aggregate_gbps)
			problem->hosts[count++] = i;
	problem->job = (struct route_demand){ "job", problem->hosts,
					      problem->hosts + workers, workers,
					      reducers };
	problem->request = (struct route_request){ .jobs = &problem->job,
						   .job_count = 1,
						   .seed = seed };
	return problem;
}

void route_case_free(struct route_case *problem)
{
	cluster_free(problem->cluster);
	free(problem->hosts);
	free(problem);
}

static void add_nodes(struct cluster *cluster, char letter, u32 count)
{
	for (u32 i = 1; i <= count; i++) {
		char *name = must_format("%c%u", letter, i);

		cluster_add_node(cluster, name, letter == 'v');
		free(name);
	}
}

struct route_case *route_case_paper(void)
{
	enum {
		S1 = 6,
		S2,
		V1,
		V2
	};
	static const u32 above[] = { V1, V1, V1, V1, V2, V2, V1, V2, V2 };
	struct cluster *cluster = cluster_new();

	add_nodes(cluster, 'w', 6);
	add_nodes(cluster, 's', 2);
	add_nodes(cluster, 'v', 2);
	for (u32 i = 0; i < V2; i++)
		cluster_add_link(cluster, i, above[i], 6);
	for (u32 i = 0; i < 2; i++) {
		cluster->nodes[S1 + i].ingress_gbps = 4;
		cluster->nodes[V1 + i].aggregate_gbps = 6;
	}
	cluster_finish(cluster);
	return route_case_packed(cluster, 6, 2, 0);
}

struct route_case *route_case_drawn(struct cluster *cluster, u32 workers,
				    u32 reducers, u32 seed)
{
	struct route_case *problem =
		route_case_packed(cluster, workers, reducers, seed);
	unsigned short random[3];
	u32 hosts = 0;

	seed_with(random, seed);
	for (u32 i = 0; i < cluster->hosts; i++)
		hosts += !cluster->nodes[i].aggregate_gbps;
	for (u32 i = 0; i < workers + reducers; i++) {
		u32 other = between(random, i, hosts - 1);
		u32 host = problem->hosts[other];

		problem->hosts[other] = problem->hosts[i];
		problem->hosts[i] = host;
	}
	return problem;
}

void route_case_vary_links(struct cluster *cluster, u32 seed)
{
	unsigned short random[3];

	seed_with(random, ~seed);
	for (u32 i = 0; i < cluster->link_count; i++)
		cluster->links[i].gbps *= 0.5 + erand48(random);
}

struct route_case *route_case_fat_tree(u32 k, u32 workers, u32 reducers,
				       bool uneven, u32 seed)
{
	struct cluster_parts parts = { .host_gbps = 20,
				       .uplink_gbps = 20,
				       .ingress_gbps = 20,
				       .aggregate_gbps = 9 };
	char error[PLAN_ERROR_BYTES];
	struct cluster *cluster = cluster_fat_tree(k, &parts, error);

	if (uneven)
		route_case_vary_links(cluster, seed);
	return route_case_drawn(cluster, workers, reducers, seed);
}

static void link_at_random(struct cluster *cluster, u32 a, u32 b,
			   unsigned short random[3])
{
	u32 index;

	if (a == b || cluster_find_link(cluster, a, b) != CLUSTER_NONE)
		return;
	index = cluster_add_link(cluster, a, b, between(random, 4, 20));
	if (!between(random, 0, 3))
		cluster->links[index].background_gbps[between(random, 0, 1)] =
			3 * erand48(random);
}

static struct route_case *small_mesh(u32 seed)
{
	unsigned short random[3];
	u32 workers, reducers, armed, switches, hosts, endpoints;
	struct cluster *cluster = cluster_new();
	struct route_case *problem;

	seed_with(random, seed);
	reducers = between(random, 0, 3) % 3 ?: seed % 2 * 2;
	workers = reducers ? between(random, 3, 6) : 3;
	endpoints = workers <= 4 && reducers ? 3 : 2;
	armed = !between(random, 0, 3);
	switches = between(random, 2, 4);
	hosts = workers + reducers + armed;
	add_nodes(cluster, 'h', hosts);
	add_nodes(cluster, 'v', switches);
	for (u32 i = 0; i < hosts; i++) {
		link_at_random(cluster, i,
			       hosts + between(random, 0, switches - 1),
			       random);
		if (i >= workers && between(random, 0, 2))
			cluster->nodes[i].ingress_gbps = between(random, 2, 10);
	}
	for (u32 i = 1; i < switches; i++)
		for (u32 links = between(random, 1, 2); links; links--)
			link_at_random(cluster, hosts + i,
				       hosts + between(random, 0, i - 1),
				       random);
	for (u32 i = 0; i < ina_min(endpoints, armed + switches); i++)
		cluster->nodes[hosts - armed + i].aggregate_gbps =
			between(random, 2, 16);
	cluster_finish(cluster);
	problem = route_case_packed(cluster, workers, reducers, seed);
	problem->request.routing = between(random, ROUTE_ANY, ROUTE_ECMP);
	return problem;
}

/* Leaves under two spines, so most paths tie. Two nodes of any kind merge. */
static struct route_case *small_fabric(u32 seed)
{
	unsigned short random[3];
	u32 workers, reducers, leaves, hosts;
	struct cluster *cluster = cluster_new();
	struct route_case *problem;

	seed_with(random, seed);
	reducers = between(random, 0, 2);
	workers = reducers ? between(random, 3, 5) : 3;
	leaves = between(random, 2, 3);
	hosts = workers + reducers + 1;
	add_nodes(cluster, 'h', hosts);
	add_nodes(cluster, 'v', leaves + 2);
	for (u32 i = 0; i < hosts; i++)
		link_at_random(cluster, i, hosts + i % leaves, random);
	if (!between(random, 0, 2)) {
		link_at_random(cluster, 0, hosts + 1, random);
		cluster->nodes[0].ingress_gbps = between(random, 2, 10);
	}
	for (u32 i = 0; i < 2 * leaves; i++)
		link_at_random(cluster, hosts + i / 2, hosts + leaves + i % 2,
			       random);
	for (u32 i = 0; i < 2; i++) {
		u32 node = between(random, hosts - 1, hosts + leaves + 1);

		cluster->nodes[node].aggregate_gbps = between(random, 2, 30);
	}
	cluster_finish(cluster);
	problem = route_case_packed(cluster, workers, reducers, seed);
	if (!between(random, 0, 3))
		problem->request.routing =
			between(random, ROUTE_FIXED, ROUTE_ECMP);
	return problem;
}

struct route_case *route_case_small(u32 seed)
{
	return seed % 2 ? small_fabric(seed / 2) : small_mesh(seed / 2);
}

static void link_roughly(struct cluster *cluster, u32 a, u32 b,
			 unsigned short random[3])
{
	u32 index = cluster->link_count, kind = between(random, 0, 19);

	link_at_random(cluster, a, b, random);
	if (index < cluster->link_count && kind < 2)
		cluster->links[index].gbps = INFINITY;
	else if (index < cluster->link_count && kind == 2)
		cluster->links[index].gbps *= 1e4;
}

struct route_case *route_case_irregular(u32 seed)
{
	struct cluster *cluster = cluster_new();
	struct route_case *problem;
	unsigned short random[3];
	u32 hosts, switches;

	seed_with(random, seed);
	hosts = between(random, 12, 24);
	switches = between(random, 3, 30);
	add_nodes(cluster, 'h', hosts);
	add_nodes(cluster, 'v', switches);
	for (u32 i = 0; i < hosts + switches; i++) {
		u32 among = i < hosts ? switches : i - hosts;

		for (u32 links = between(random, 1, 2); among && links; links--)
			link_roughly(cluster, i,
				     hosts + between(random, 0, among - 1),
				     random);
		if (i < hosts)
			cluster->nodes[i].ingress_gbps = between(random, 5, 30);
	}
	cluster_finish(cluster);
	problem = route_case_drawn(cluster, between(random, 2, 8),
				   between(random, 0, 4), seed);
	problem->request.routing = between(random, ROUTE_ANY, ROUTE_ECMP);
	for (u32 i = 0; i < hosts + switches; i++)
		if (between(random, 0, 2))
			cluster->nodes[i].aggregate_gbps =
				between(random, 1, 40);
	return problem;
}
