// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a hop between two peers uses, worked out when it is first asked for. */
#include <stdlib.h>

#include "hop.h"

struct uses {
	struct use *list;
	u32 count;
};

const struct route_step *model_steps(struct model *model, u16 index)
{
	struct peer *peer = &model->peers[index];

	if (!peer->steps)
		peer->steps = route_steps(model->cluster, model->tie_breaks,
					  peer->node);
	return peer->steps;
}

static void add_use(struct uses *uses, u32 limit, double flows)
{
	*plan_append(uses->list, uses->count) = (struct use){ limit, flows };
}

static void use_ingress(struct model *model, struct uses *uses, u32 host)
{
	const struct cluster *cluster = model->cluster;
	u32 *limit = &model->limit_of[cluster->link_count + host];

	if (host >= cluster->hosts || cluster->nodes[host].link_count == 1)
		return;
	if (!*limit)
		*limit = model_new_limit(
			model, cluster->nodes[host].ingress_gbps / model->unit);
	add_use(uses, *limit, 1);
}

static void use_fixed_path(struct model *model, struct uses *uses,
			   const struct route_step *steps, u32 node)
{
	while (steps[node].distance) {
		u32 link = steps[node].link;

		add_use(uses, model_link_limit(model, link), 1);
		node = cluster_other_end(&model->cluster->links[link], node);
	}
}

static void use_all_paths(struct model *model, struct uses *uses,
			  const struct route_step *steps, u32 start)
{
	const struct cluster *cluster = model->cluster;
	u32 *queue = NULL, queued = 0;

	*plan_append(queue, queued) = start;
	model->passing[start] = 1;
	for (u32 head = 0; head < queued; head++) {
		u32 here = queue[head];
		const struct cluster_node *node = &cluster->nodes[here];
		double each = model->passing[here] / steps[here].paths;

		model->passing[here] = 0;
		model->work += node->link_count;
		for (u32 i = 0; steps[here].distance && i < node->link_count;
		     i++) {
			u32 link = node->links[i];
			u32 next =
				cluster_other_end(&cluster->links[link], here);

			if (steps[next].distance != steps[here].distance - 1 ||
			    (steps[next].distance && next < cluster->hosts))
				continue;
			if (!model->passing[next])
				*plan_append(queue, queued) = next;
			model->passing[next] += each * steps[next].paths;
			if (model->narrowest[link] == link)
				add_use(uses, model_link_limit(model, link),
					model->routing == ROUTE_ANY ?
						1 :
						each * steps[next].paths);
		}
	}
	free(queue);
}

struct hop *model_make_hop(struct model *model, u16 a, u16 b)
{
	const struct route_step *steps = model_steps(model, b);
	u32 start = model->peers[a].node;
	struct uses uses = {};
	struct hop *hop;

	use_ingress(model, &uses, start);
	use_ingress(model, &uses, model->peers[b].node);
	if (steps[start].distance == CLUSTER_NONE)
		add_use(&uses, NO_PATH, 1);
	else if (model->routing == ROUTE_FIXED || steps[start].paths == 1)
		use_fixed_path(model, &uses, steps, start);
	else
		use_all_paths(model, &uses, steps, start);
	hop = must_alloc(1, sizeof(*hop) + uses.count * sizeof(struct use));
	for (; hop->use_count < uses.count; hop->use_count++)
		hop->uses[hop->use_count] = uses.list[hop->use_count];
	free(uses.list);
	model->work += 50;
	model->hops[a * model->peer_count + b] = hop;
	model->hops[b * model->peer_count + a] = hop;
	return hop;
}

const struct hop *model_between(struct model *model, u16 a, u16 b)
{
	struct hop *hop = model_hop(model, a, b);
	const struct route_step *to_a, *to_b;
	u64 length;

	if (hop->between)
		return hop;
	to_a = model_steps(model, a);
	to_b = model_steps(model, b);
	length = to_a[model->peers[b].node].distance;
	for (u32 i = 0; i < model->endpoint_count; i++) {
		u16 peer = model->endpoints[i];
		u32 node = model->peers[peer].node;

		if (peer != a && peer != b &&
		    (u64)to_a[node].distance + to_b[node].distance == length)
			*plan_append(hop->between, hop->between_count) = peer;
	}
	hop->between = hop->between ?: must_alloc(1, sizeof(u16));
	model->work += model->endpoint_count / 2;
	return hop;
}

static int by_distance(const void *a, const void *b, void *distances)
{
	const u32 *distance = distances;
	u16 left = *(const u16 *)a, right = *(const u16 *)b;

	if (distance[left] != distance[right])
		return distance[left] < distance[right] ? -1 : 1;
	return left - right;
}

const u16 *model_nearest(struct model *model, u16 index)
{
	struct peer *peer = &model->peers[index];
	const struct route_step *steps;
	u32 *distances;

	if (peer->nearest)
		return peer->nearest;
	steps = model_steps(model, index);
	distances = must_alloc(model->peer_count, sizeof(*distances));
	peer->nearest = must_alloc(model->endpoint_count, sizeof(u16));
	for (u32 i = 0; i < model->endpoint_count; i++) {
		u16 other = model->endpoints[i];

		peer->nearest[i] = other;
		distances[other] = steps[model->peers[other].node].distance;
	}
	qsort_r(peer->nearest, model->endpoint_count, sizeof(u16), by_distance,
		distances);
	free(distances);
	return peer->nearest;
}
