// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Chooses the hops that trees are grown from. */
#include <stdlib.h>

#include <plan/route/model/hop.h>

#include "graph.h"

/* From one endpoint. More exist only where plain switches join many. */
#define ARCS_MAX 128

struct origin {
	const struct model *model;
	const struct route_step *steps;
	u32 salt;
};

/* Ties fall differently for each origin, so that all endpoints get used. */
static u64 rank_of(const struct origin *origin, u16 peer)
{
	u64 distance = origin->steps[origin->model->peers[peer].node].distance;
	u64 mixed = (peer + 1ULL) * (origin->salt + 1) * 0x9e3779b97f4a7c15;

	return distance << 32 |
	       (mixed ^ mixed >> 29) * 0xd6e8feb86659fd93 >> 48 << 16 | peer;
}

static int nearest_first(const void *a, const void *b, void *origin)
{
	u64 left = rank_of(origin, *(const u16 *)a);
	u64 right = rank_of(origin, *(const u16 *)b);

	return (left > right) - (left < right);
}

/* The same for all ranks of a rack. */
static struct contacts find_contacts(struct model *model, u32 tree, u16 rank)
{
	struct origin origin = { model, model_steps(model, rank),
				 model_rack(model, rank) };
	u16 *peers = must_alloc(model->endpoint_count, sizeof(*peers));
	struct contacts contacts = {};
	u32 count = 0;

	for (u32 i = 0; i < model->endpoint_count; i++) {
		u16 peer = model->endpoints[i];

		if (model_may_stop(model, tree, peer) &&
		    origin.steps[model->peers[peer].node].distance !=
			    CLUSTER_NONE)
			peers[count++] = peer;
	}
	qsort_r(peers, count, sizeof(*peers), nearest_first, &origin);
	contacts.count = ina_min(count, INA_ENDPOINTS_MAX);
	memcpy(contacts.peers, peers, contacts.count * sizeof(*peers));
	free(peers);
	return contacts;
}

static void add_racks(struct model *model, struct graph *graph, u32 index)
{
	const struct model_job *job = &model->jobs[index];
	typeof(*graph->racks) *racks = &graph->racks[index];
	u32 *numbers = must_alloc(model->cluster->node_count, sizeof(*numbers));

	for (u32 i = 0; i < job->worker_count; i++) {
		u16 worker = job->workers[i];
		u32 *number = &numbers[model_rack(model, worker)];
		struct rack *rack;

		if (!*number) {
			plan_append(racks->list, racks->count)->contacts =
				find_contacts(model, job->first_tree, worker);
			*number = racks->count;
		}
		rack = &racks->list[*number - 1];
		*plan_append(rack->workers, rack->worker_count) = worker;
	}
	free(numbers);
}

/* The endpoints that a shortest path from @from reaches before any other. */
static u32 find_neighbours(struct model *model, u16 from, u16 *found)
{
	const struct cluster *cluster = model->cluster;
	const struct route_step *steps = model_steps(model, from);
	u32 *queue = must_alloc(cluster->node_count, sizeof(*queue));
	bool *seen = must_alloc(cluster->node_count, sizeof(*seen));
	u32 queued = 0, count = 0;

	queue[queued++] = model->peers[from].node;
	for (u32 head = 0; head < queued; head++) {
		const struct cluster_node *node = &cluster->nodes[queue[head]];

		for (u32 i = 0; i < node->link_count; i++) {
			u32 far = cluster_other_end(
				&cluster->links[node->links[i]], queue[head]);
			u16 peer = model->peer_of[far];

			if (seen[far] ||
			    steps[far].distance !=
				    steps[queue[head]].distance + 1)
				continue;
			seen[far] = true;
			if (peer != NO_PEER && model->peers[peer].is_endpoint)
				found[count++] = peer;
			else if (far >= cluster->hosts)
				queue[queued++] = far;
		}
	}
	free(queue);
	free(seen);
	return count;
}

static void add_arcs(struct model *model, struct graph *graph, u16 from)
{
	struct origin origin = { model, model_steps(model, from), from };
	u16 *peers = must_alloc(model->endpoint_count, sizeof(*peers));
	u32 count = find_neighbours(model, from, peers);

	qsort_r(peers, count, sizeof(*peers), nearest_first, &origin);
	for (u32 i = 0; i < ina_min(count, ARCS_MAX); i++)
		*plan_append(graph->arcs[from].list, graph->arcs[from].count) =
			(struct arc){ model_hop(model, peers[i], from),
				      peers[i] };
	free(peers);
}

struct graph *graph_new(struct model *model)
{
	struct graph *graph = must_alloc(1, sizeof(*graph));

	graph->reducers =
		must_alloc(model->tree_count, sizeof(*graph->reducers));
	graph->arcs = must_alloc(model->peer_count, sizeof(*graph->arcs));
	for (u32 job = 0; job < model->job_count; job++)
		add_racks(model, graph, job);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		graph->reducers[tree] =
			find_contacts(model, tree, model->trees[tree].reducer);
	for (u32 i = 0; i < model->endpoint_count; i++)
		add_arcs(model, graph, model->endpoints[i]);
	return graph;
}

void graph_free(const struct model *model, struct graph *graph)
{
	for (u32 job = 0; job < model->job_count; job++) {
		for (u32 i = 0; i < graph->racks[job].count; i++)
			free(graph->racks[job].list[i].workers);
		free(graph->racks[job].list);
	}
	for (u32 peer = 0; peer < model->peer_count; peer++)
		free(graph->arcs[peer].list);
	free(graph->reducers);
	free(graph->arcs);
	free(graph);
}
