// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <plan/route/network.h>
#include <tools/operate/remote/client.h>
#include <tools/operate/report.h>
#include <util/must.h>
#include <util/net/address.h>

#include "monitor.h"
#include "nodes.h"
#include "translate.h"

/*
 * Follows @next from the node @from. Returns the last link, and the hops in
 * @length.
 */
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

/*
 * Builds a node's request. inad knows no link names, and finds an interface by
 * the route to an address. So each link is named by the nearest monitored node
 * that lies behind it.
 */
static void prepare_node(struct link_monitor *monitor, u32 index)
{
	const struct cluster *cluster = monitor->rollout->cluster;
	u32 *next = route_next_links(cluster, monitor->calls[index].node);
	u32 *least = must_alloc(monitor->count, sizeof(*least));
	struct monitored_node *node = &monitor->nodes[index];
	json_t *toward = json_array(), *request;

	for (u32 i = 0; i < monitor->count; i++) {
		const struct remote_call *other = &monitor->calls[i];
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
	monitor->calls[index].request = node->request;
	json_decref(request);
	free(least);
	free(next);
}

int link_monitor_open(struct link_monitor *monitor, struct rollout *rollout,
		      const struct route_plan *plan,
		      char error[PLAN_ERROR_BYTES])
{
	const struct cluster *cluster = rollout->cluster;
	u8 *roles = rollout_roles(cluster, plan);
	int err = 0;

	*monitor = (struct link_monitor){ .rollout = rollout };
	for (u32 node = 0; node < cluster->node_count && !err; node++) {
		if (!roles[node] && !cluster->nodes[node].aggregate_gbps)
			continue;
		if (rollout_address(rollout, node, error))
			*plan_append(monitor->calls,
				     monitor->count) = (struct remote_call){
				.node = node, .addr = rollout->addr[node]
			};
		else
			err = -EINVAL;
	}
	free(roles);
	monitor->nodes = must_alloc(monitor->count, sizeof(*monitor->nodes));
	monitor->gbps = must_alloc(cluster->link_count, sizeof(*monitor->gbps));
	for (u32 i = 0; i < monitor->count && !err; i++)
		prepare_node(monitor, i);
	return err;
}

static const json_t *interface_at(const json_t *reply, u32 i)
{
	return json_array_get(json_object_get(reply, "interfaces"), i);
}

/*
 * Whether link @at has usable counters: its interface is the same as at the
 * last poll, and is not shared with another link.
 */
static bool measured(const struct monitored_node *node, const json_t *reply,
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

static void take_reply(struct link_monitor *monitor, u32 index,
		       const json_t *reply)
{
	static const char *const counters[] = { "sent", "received" };
	const struct monitored_node *node = &monitor->nodes[index];
	double ns = number_at(reply, "ns") - number_at(node->last, "ns");

	for (u32 i = 0; i < node->link_count && ns > 0; i++) {
		u32 link = node->links[i];
		bool side = monitor->rollout->cluster->links[link].ends[1] ==
			    monitor->calls[index].node;

		for (u32 direction = 0;
		     direction < 2 && measured(node, reply, i); direction++) {
			double *gbps = &monitor->gbps[link][side ^ direction];
			double bytes = number_at(interface_at(reply, i),
						 counters[direction]) -
				       number_at(interface_at(node->last, i),
						 counters[direction]);

			*gbps = fmax(*gbps, bytes < 0 ? NAN : 8 * bytes / ns);
		}
	}
}

void link_monitor_poll(struct link_monitor *monitor)
{
	for (u32 i = 0; i < monitor->rollout->cluster->link_count; i++) {
		monitor->gbps[i][0] = NAN;
		monitor->gbps[i][1] = NAN;
	}
	remote_call_all(&monitor->rollout->client, monitor->calls,
			monitor->count);
	for (u32 i = 0; i < monitor->count; i++) {
		struct monitored_node *node = &monitor->nodes[i];
		json_t *reply = monitor->calls[i].reply;

		node->missed_polls = reply ? 0 : node->missed_polls + 1;
		if (reply && node->last)
			take_reply(monitor, i, reply);
		json_decref(node->last);
		node->last = reply;
	}
}

void link_monitor_close(struct link_monitor *monitor)
{
	for (u32 i = 0; i < monitor->count; i++) {
		json_decref(monitor->nodes[i].last);
		free(monitor->nodes[i].request);
		free(monitor->nodes[i].links);
	}
	free(monitor->calls);
	free(monitor->nodes);
	free(monitor->gbps);
}
