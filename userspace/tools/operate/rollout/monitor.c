// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include <plan/route/network.h>

#include "monitor.h"
#include "tools/operate/internal.h"

/* The last link of the way from @from by @next, and in @length how many it has. */
static u32 last_link(const struct cluster *cluster, const u32 *next, u32 from,
		     u32 *length)
{
	u32 link = CLUSTER_NONE;

	for (*length = 0; next[from] != CLUSTER_NONE; ++*length) {
		link = next[from];
		from = cluster_other_end(&cluster->links[link], from);
	}
	return link;
}

/* An inad knows a link as the way to an address: the nearest one behind it. */
static void prepare_node(struct gauge *gauge, u32 index)
{
	const struct cluster *cluster = gauge->rollout->cluster;
	u32 *next = route_next_links(cluster, gauge->errands[index].node);
	u32 *least = must_alloc(gauge->count, sizeof(*least));
	struct gauged_node *node = &gauge->nodes[index];
	json_t *toward = json_array(), *request;

	for (u32 i = 0; i < gauge->count; i++) {
		const struct errand *other = &gauge->errands[i];
		u32 length, at = 0;
		u32 link = last_link(cluster, next, other->node, &length);

		while (at < node->link_count && node->links[at] != link)
			at++;
		if (!length || (at < node->link_count && least[at] <= length))
			continue;
		if (at == node->link_count) {
			*plan_append(node->links, node->link_count) = link;
			json_array_append_new(toward, json_null());
		}
		least[at] = length;
		json_array_set_new(toward, at,
				   json_string(ina_ip_text(&other->addr)));
	}
	request = json_pack("{ss so}", "command", "measure", "toward", toward);
	node->request = json_dumps(request, JSON_COMPACT);
	gauge->errands[index].request = node->request;
	json_decref(request);
	free(least);
	free(next);
}

int gauge_open(struct gauge *gauge, struct rollout *rollout,
	       const struct route_plan *plan, char error[PLAN_ERROR_BYTES])
{
	const struct cluster *cluster = rollout->cluster;
	u8 *roles = rollout_roles(cluster, plan);
	int err = 0;

	*gauge = (struct gauge){ .rollout = rollout };
	for (u32 node = 0; node < cluster->node_count && !err; node++) {
		if (!roles[node] && !cluster->nodes[node].aggregate_gbps)
			continue;
		if (rollout_address(rollout, node, error))
			*plan_append(gauge->errands, gauge->count) =
				(struct errand){ .node = node,
						 .addr = rollout->addr[node] };
		else
			err = -EINVAL;
	}
	free(roles);
	gauge->nodes = must_alloc(gauge->count, sizeof(*gauge->nodes));
	gauge->gbps = must_alloc(cluster->link_count, sizeof(*gauge->gbps));
	for (u32 i = 0; i < gauge->count && !err; i++)
		prepare_node(gauge, i);
	return err;
}

static const json_t *interface_at(const json_t *reply, u32 i)
{
	return json_array_get(json_object_get(reply, "interfaces"), i);
}

/* An interface that two links seem to share tells of neither. */
static bool measured(const struct gauged_node *node, const json_t *reply,
		     u32 at)
{
	json_int_t index = number_at(interface_at(reply, at), "interface");

	for (u32 i = 0; i < node->link_count; i++)
		if (i != at &&
		    number_at(interface_at(reply, i), "interface") == index)
			return false;
	return index &&
	       index == number_at(interface_at(node->last, at), "interface");
}

static void take_reply(struct gauge *gauge, u32 index, const json_t *reply)
{
	static const char *const counters[] = { "sent", "received" };
	const struct gauged_node *node = &gauge->nodes[index];
	double ns = number_at(reply, "ns") - number_at(node->last, "ns");

	for (u32 i = 0; i < node->link_count && ns > 0; i++) {
		u32 link = node->links[i];
		bool side = gauge->rollout->cluster->links[link].ends[1] ==
			    gauge->errands[index].node;

		for (u32 way = 0; way < 2 && measured(node, reply, i); way++) {
			double *gbps = &gauge->gbps[link][side ^ way];
			double bytes = number_at(interface_at(reply, i),
						 counters[way]) -
				       number_at(interface_at(node->last, i),
						 counters[way]);

			*gbps = fmax(*gbps, bytes < 0 ? NAN : 8 * bytes / ns);
		}
	}
}

void gauge_look(struct gauge *gauge)
{
	for (u32 i = 0; i < gauge->rollout->cluster->link_count; i++) {
		gauge->gbps[i][0] = NAN;
		gauge->gbps[i][1] = NAN;
	}
	courier_run(&gauge->rollout->courier, gauge->errands, gauge->count);
	for (u32 i = 0; i < gauge->count; i++) {
		struct gauged_node *node = &gauge->nodes[i];
		json_t *reply = gauge->errands[i].reply;

		node->silences = reply ? 0 : node->silences + 1;
		if (reply && node->last)
			take_reply(gauge, i, reply);
		json_decref(node->last);
		node->last = reply;
	}
}

void gauge_close(struct gauge *gauge)
{
	for (u32 i = 0; i < gauge->count; i++) {
		json_decref(gauge->nodes[i].last);
		free(gauge->nodes[i].request);
		free(gauge->nodes[i].links);
	}
	free(gauge->errands);
	free(gauge->nodes);
	free(gauge->gbps);
}
