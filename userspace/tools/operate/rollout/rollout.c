// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <control/message.h>
#include <plan/route/check/check.h>
#include <tools/operate/remote/client.h>
#include <tools/operate/remote/inventory.h>
#include <tools/operate/report.h>
#include <util/must.h>
#include <util/net/address.h>

#include "nodes.h"
#include "rollout.h"
#include "translate.h"

static const json_t *find_plan(const json_t *list, const json_t *plan)
{
	const json_t *each;
	size_t i;

	json_array_foreach(list, i, each)
		if (!strcmp(text_at(each, "id"), text_at(plan, "id")))
			return each;
	return NULL;
}

bool rollout_is_installed(const json_t *report, const json_t *reply)
{
	const json_t *plan;
	size_t i;

	json_array_foreach(json_object_get(report, "plans"), i, plan)
		if (!find_plan(json_object_get(reply, "plans"), plan))
			return false;
	return true;
}

/*
 * Returns why an inad that has accepted the plan cannot fill its @roles, or
 * NULL.
 */
static const char *missing_role(const json_t *report, const json_t *reply,
				u8 roles)
{
	const json_t *plan;
	bool merges = false;
	size_t i;

	json_array_foreach(json_object_get(report, "plans"), i, plan)
		merges |= flag_at(find_plan(json_object_get(reply, "plans"),
					    plan),
				  "switch");
	if (roles & ROLLOUT_HOST && !flag_at(reply, "host"))
		return "its inad's config has no [host] section";
	if (roles & ROLLOUT_SWITCH && !merges)
		return "its inad's config has no [switch] section, or the address is not that machine's own";
	return NULL;
}

static void report_node(const struct rollout *rollout, json_t *report,
			const struct remote_call *call, u8 roles)
{
	const json_t *reply = call->reply;
	const char *reason = reply ? NULL : call->reason, *key;

	if (reply && json_object_get(report, "plans"))
		reason = missing_role(report, reply, roles);
	json_array_append_new(
		json_object_get(report, "nodes"),
		json_pack("{ss ss sb so sI}", "name",
			  rollout->cluster->nodes[call->node].name, "address",
			  ina_ip_text(&call->addr), "done", !reason, "reason",
			  text_or_null(reason ?: ""), "flows",
			  (json_int_t)json_array_size(
				  json_object_get(reply, "flows"))));
	key = reason ? "failed" : "done";
	put(report, key, json_integer(number_at(report, key) + 1));
}

/* Sends @request to the nodes that are switches, or to those that are not. */
static void send_to(struct rollout *rollout, const u8 *roles, bool switches,
		    const char *request, json_t *report)
{
	struct remote_call *calls = NULL;
	u32 count = 0;

	for (u32 node = 0; node < rollout->cluster->node_count; node++)
		if (roles[node] && !!(roles[node] & ROLLOUT_SWITCH) == switches)
			*plan_append(calls, count) = (struct remote_call){
				.node = node,
				.addr = rollout->addr[node],
				.request = request,
			};
	remote_call_all(&rollout->client, calls, count);
	for (u32 i = 0; i < count; i++) {
		report_node(rollout, report, &calls[i], roles[calls[i].node]);
		json_decref(calls[i].reply);
	}
	free(calls);
}

/*
 * Frees @request and @roles, and returns @report or frees it too. Switches get
 * a plan first and lose it last, so that no host sends to one that lacks it.
 */
static json_t *send_all(struct rollout *rollout, json_t *request, u8 *roles,
			json_t *report, char *error)
{
	char *text = json_dumps(request, JSON_COMPACT);
	bool applies = json_object_get(report, "plans");

	json_object_update_new(report, json_pack("{si si s[]}", "done", 0,
						 "failed", 0, "nodes"));
	if (strlen(text) <= CONTROL_MSG_BODY_MAX) {
		send_to(rollout, roles, applies, text, report);
		send_to(rollout, roles, !applies, text, report);
	} else {
		plan_explain(
			error, -EINVAL,
			"the plan takes more than inad's limit of %d MiB; apply fewer jobs at once",
			CONTROL_MSG_BODY_MAX >> 20);
		json_decref(report);
		report = NULL;
	}
	json_decref(request);
	free(roles);
	free(text);
	return report;
}

json_t *rollout_apply(struct rollout *rollout, const struct route_plan *plan,
		      char error[PLAN_ERROR_BYTES])
{
	int err = route_check(rollout->cluster, plan, NULL, error);
	json_t *documents, *list, *report;

	/* A plan that overloads the network (-ERANGE) is slow, but correct. */
	if (err && err != -ERANGE)
		return NULL;
	documents = json_array();
	list = json_array();
	report = json_pack("{so so}", "plans", list, "overload",
			   text_or_null(err ? error : ""));
	for (u32 i = 0; i < plan->job_count; i++) {
		const struct route_job *job = &plan->jobs[i];
		json_t *document = rollout_translate(rollout, job, error);

		if (!document) {
			json_decref(documents);
			json_decref(report);
			return NULL;
		}
		json_array_append_new(documents, document);
		json_array_append_new(list,
				      json_pack("{ss ss so?}", "job", job->name,
						"id", text_at(document, "id"),
						"rate", json_real(job->gbps)));
	}
	return send_all(rollout,
			json_pack("{ss so}", "command", "apply", "plans",
				  documents),
			rollout_roles(rollout->cluster, plan), report, error);
}

char *rollout_unknown_endpoint(struct rollout *rollout,
			       const struct route_job *job)
{
	const struct cluster_node *nodes = rollout->cluster->nodes;
	struct inventory inventory = {};
	char *phrase = NULL;

	for (u32 i = 0; i < job->worker_count; i++)
		inventory_add_node(&inventory, &nodes[job->workers[i]]);
	inventory_describe(&inventory, &rollout->client);
	inventory_match(&inventory, rollout->cluster);
	for (u32 i = 0; !phrase && i < inventory.endpoint_count; i++) {
		const struct inventory_endpoint *each = &inventory.endpoints[i];

		if (each->node.status &&
		    (each->known_as == INVENTORY_NONE ||
		     !nodes[each->known_as].aggregate_gbps))
			phrase = must_format(
				"the plan was made without the endpoint %s",
				each->node.name);
	}
	inventory_free(&inventory);
	return phrase;
}

static u8 *all_roles(const struct cluster *cluster)
{
	u8 *roles = must_alloc(cluster->node_count, sizeof(*roles));

	for (u32 i = 0; i < cluster->node_count; i++)
		roles[i] =
			(cluster->nodes[i].is_switch ? 0 : ROLLOUT_HOST) |
			(cluster->nodes[i].aggregate_gbps ? ROLLOUT_SWITCH : 0);
	return roles;
}

json_t *rollout_withdraw(struct rollout *rollout, const struct route_plan *plan,
			 char error[PLAN_ERROR_BYTES])
{
	const struct cluster *cluster = rollout->cluster;
	u8 *roles = plan ? rollout_roles(cluster, plan) : all_roles(cluster);
	json_t *hosts = json_array();

	for (u32 node = 0; node < cluster->node_count; node++) {
		if (roles[node] && !rollout_address(rollout, node, error)) {
			json_decref(hosts);
			free(roles);
			return NULL;
		}
		if (roles[node] & ROLLOUT_HOST)
			json_array_append_new(
				hosts,
				json_string(ina_ip_text(&rollout->addr[node])));
	}
	return send_all(rollout,
			json_pack("{ss so}", "command", "withdraw", "hosts",
				  hosts),
			roles, json_object(), error);
}
