// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <unistd.h>

#include <control/info.h>
#include <core/owner/spread/spread.h>
#include <inad/host/flow.h>
#include <inad/host/names.h>
#include <inad/host/owner/module_watch.h>
#include <inad/joins/join.h>
#include <inad/joins/member.h>
#include <inad/joins/members.h>
#include <inad/joins/plans.h>
#include <inad/switch/datapath.h>
#include <inad/switch/job.h>
#include <inad/switch/worker/workers.h>
#include <inad/xdp/attach.h>
#include <inad/xdp/choice.h>
#include <inad/xdp/interface.h>
#include <inad/xdp/state.h>
#include <inad/xdp/xdp.h>
#include <util/must.h>

#include "report.h"

#define put(object, key, value) json_object_set_new(object, key, value)
#define PUT_COUNTER(name, text) \
	put(counters, #name, json_integer(count.name & INT64_MAX));

static json_t *ms_since(u64 time)
{
	return time ? json_integer((ina_now_ns() - time) / INA_MS) :
		      json_null();
}

static json_t *name_list(const struct interface_names *names)
{
	json_t *list = json_array();

	for (u32 i = 0; i < names->count; i++)
		json_array_append_new(list, json_string(names->name[i]));
	return list;
}

static json_t *config_report(void)
{
	char file[PATH_MAX];
	json_t *report =
		json_pack("{so so so s[ii] so si}", "key_file",
			  text_to_json(config.key_file), "socket",
			  text_to_json(config.socket), "state_dir",
			  text_to_json(config.state_dir), "ports",
			  config.ports.first, config.ports.last, "metrics",
			  text_to_json(config.metrics.port ?
					       ina_addr_text(&config.metrics) :
					       NULL),
			  "user_connections", config.user_connections);

	put(report, "file", text_to_json(realpath(config_path, file)));
	if (config.host.on)
		put(report, "host",
		    json_pack("{sb ss so si si}", "fast_path",
			      config.host.fast_path != FAST_PATH_OFF,
			      "fast_path_mode",
			      fast_path_names[config.host.fast_path],
			      "interfaces", name_list(&config.host.interfaces),
			      "user_flows", config.host.user_flows,
			      "user_memory_mib", config.host.user_memory_mib));
	if (config.sw.on)
		put(report, "switch",
		    json_pack("{ss so si}", "mode",
			      switch_mode_names[config.sw.mode], "interfaces",
			      name_list(&config.sw.interfaces), "slots",
			      config.sw.slots));
	return report;
}

static json_t *role_list(bool host, bool merges)
{
	return json_pack("[s* s*]", host ? "host" : NULL,
			 merges ? "switch" : NULL);
}

static void add_missing(json_t *list, const struct interface_names *names)
{
	bool host = names == &config.host.interfaces;

	for (u32 i = 0; i < names->count; i++)
		if (!interface_named(names->name[i]))
			json_array_append_new(
				list,
				json_pack("{ss so sb si ss ss}", "name",
					  names->name[i], "roles",
					  role_list(host, !host), "up", false,
					  "mtu", 0, "xdp",
					  attachment_names[XDP_NONE], "reason",
					  "there is no such interface"));
}

static json_t *interface_list(void)
{
	const struct interface *each;
	json_t *list = json_array();

	LIST_FOREACH(each, &interfaces, link) {
		if (!each->for_host && !each->for_switch)
			continue;
		json_array_insert_new(
			list, 0,
			json_pack("{so so sb si ss so}", "name",
				  text_to_json(each->name), "roles",
				  role_list(each->for_host, each->for_switch),
				  "up", each->flags & IFF_RUNNING, "mtu",
				  each->mtu, "xdp",
				  attachment_names[each->attachment], "reason",
				  text_to_json(each->reason)));
	}
	add_missing(list, &config.host.interfaces);
	add_missing(list, &config.sw.interfaces);
	return list;
}

/* What fast_path = auto would do on each interface that can lead to a rank. */
static json_t *choice_list(void)
{
	const struct interface *each;
	json_t *list = json_array();

	if (!xdp.fast_path || config.host.fast_path != FAST_PATH_AUTO)
		return list;
	LIST_FOREACH(each, &interfaces, link) {
		struct xdp_choice choice;

		if (each->master ||
		    (each->flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
			continue;
		choice = interface_choice(each);
		json_array_insert_new(list, 0,
				      json_pack("{so sI ss}", "name",
						text_to_json(each->name),
						"largest",
						(json_int_t)choice.largest,
						"reason", choice.reason));
	}
	return list;
}

static json_t *loss_list(void)
{
	const struct interface *each;
	json_t *list = json_array();

	LIST_FOREACH(each, &interfaces, link) {
		enum loss loss = interface_loss(each);

		if (!loss)
			continue;
		json_array_insert_new(
			list, 0,
			json_pack("{so ss so so}", "name",
				  text_to_json(each->name), "frames",
				  loss == LOSS_UNSEEN ? "received" : "sent",
				  "cpu",
				  loss == LOSS_SENT_FROM_CPU ?
					  json_integer(each->loss_cpu) :
					  json_null(),
				  "ms_ago", ms_since(each->lost_at)));
	}
	return list;
}

static json_t *contact_report(const struct ina_addr *addr)
{
	static const char *const states[] = {
		[CONTACT_UNTRIED] = "untried",
		[CONTACT_ACKNOWLEDGED] = "acknowledged",
		[CONTACT_REFUSED] = "refused",
		[CONTACT_SILENT] = "silent",
	};
	static const struct contact untried;
	const struct contact *contact = contact_find(addr) ?: &untried;
	bool failing = contact->state >= CONTACT_REFUSED;

	return json_pack("{ss ss so so so}", "address", ina_ip_text(addr),
			 "joins", states[contact->state], "reason",
			 text_to_json(failing ? contact->reason : NULL),
			 "acknowledged_ms_ago",
			 ms_since(contact->acknowledged_at), "refused_ms_ago",
			 ms_since(contact->refused_at));
}

static json_t *endpoint_list(void)
{
	json_t *list = json_array();

	for (u32 i = 0; i < config.host.endpoints; i++) {
		const struct config_endpoint *each = &config.host.endpoint[i];
		json_t *endpoint = contact_report(&each->addr);

		put(endpoint, "capacity",
		    each->capacity == INA_CAPACITY_IN_PATH ?
			    json_null() :
			    json_real((double)each->capacity /
				      INA_CAPACITY_LINK));
		json_array_append_new(list, endpoint);
	}
	return list;
}

json_t *report_status(void)
{
	json_t *report = json_pack("{ss si so so}", "version", INA_VERSION,
				   "pid", getpid(), "roles",
				   role_list(config.host.on, config.sw.on),
				   "config", config_report());

	put(report, "switch_limits",
	    config.sw.on ?
		    json_pack("{si si}", "peer_leases", config.sw.peer_leases,
			      "user_jobs", config.sw.user_jobs) :
		    json_null());
	put(report, "workers",
	    config.sw.on ? json_integer(workers_count()) : json_null());
	put(report, "module", json_boolean(module_loaded()));
	put(report, "no_fast_path",
	    text_to_json(config.host.on ? xdp.no_fast_path : NULL));
	put(report, "no_xdp_switch",
	    text_to_json(config.sw.on ? xdp.no_switch : NULL));
	put(report, "not_pinned", text_to_json(state_unpinned));
	put(report, "interfaces", interface_list());
	put(report, "choices", choice_list());
	put(report, "losses", loss_list());
	put(report, "endpoints", endpoint_list());
	put(report, "names", names_report());
	put(report, "plans", plans_report());
	put(report, "parent",
	    config.sw.parent.port ? contact_report(&config.sw.parent) :
				    json_null());
	return report;
}

static json_t *route_list(const struct flow *flow)
{
	json_t *list = json_array();

	for (u32 i = 0; i < flow->routes.endpoints; i++) {
		const struct member *member =
			members_find(&flow->members, &flow->routes.endpoint[i]);
		u32 columns = 0;

		for (u32 column = 0; column < flow->params.columns; column++)
			columns += flow_column_route(flow, column) == i + 1;
		json_array_append_new(
			list,
			json_pack(
				"{ss sf sb so sb}", "address",
				ina_ip_text(&flow->routes.endpoint[i]), "share",
				(double)columns / flow->params.columns,
				"joined", member && member_holds_lease(member),
				"refusal",
				text_to_json(member ? member->refusal : NULL),
				"in_use", flow->info.endpoints_up >> i & 1));
	}
	return list;
}

static json_t *flow_report(const struct flow *flow)
{
	const char *slow = flow->dropped ?: flow->no_fast_path;
	json_t *report = json_pack(
		"{sI ss sI si si sI sI ss}", "id", (json_int_t)flow->id,
		"owner", flow->owner->name, "job", (json_int_t)flow->job,
		"rank", flow->rank, "size", flow->params.size, "uid",
		(json_int_t)flow->uid, "pid", (json_int_t)flow->pid, "address",
		ina_addr_text(&flow->local));

	put(report, "fast_path", json_boolean(!*slow));
	put(report, "no_fast_path", text_to_json(slow));
	put(report, "why_fast_path",
	    text_to_json(*slow ? NULL : flow->why_fast_path));
	put(report, "fast_path_dropped", json_boolean(flow->dropped));
	put(report, "no_switch", text_to_json(flow->no_switch));
	put(report, "tenancy", tenancy_to_json(&flow->tenancy));
	put(report, "plan", plan_id_json(flow->plan));
	put(report, "endpoints", route_list(flow));
	if (flow->info_at)
		spread_to_json(&flow->spread, report);
	put(report, "info_ms_ago", ms_since(flow->info_at));
	put(report, "info",
	    flow->info_at ? info_to_json(&flow->info) : json_null());
	return report;
}

json_t *report_flows(u32 uid)
{
	json_t *list = json_array();
	const struct flow *flow;

	LIST_FOREACH(flow, &flows, link)
		if (flow_visible(flow, uid))
			json_array_insert_new(list, 0, flow_report(flow));
	return json_pack("{so}", "flows", list);
}

static json_t *lease_report(const struct lease *lease)
{
	const char *kind = lease->join.height ? "switch" : "host";
	u64 left = lease->expires - ina_min(lease->expires, ina_now_ns());

	return json_pack("{ss ss so sI}", "address",
			 ina_addr_text(&lease->join.addr), "kind",
			 lease->parent ? "parent" : kind, "ranks",
			 ranks_to_json(lease->join.ranks), "lease_ms",
			 (json_int_t)(left / INA_MS));
}

static json_t *job_report(const struct job *job, u32 held)
{
	json_t *neighbours = json_array(), *report;
	const struct lease *lease;

	TAILQ_FOREACH(lease, &job->leases, link)
		json_array_append_new(neighbours, lease_report(lease));
	report = json_pack("{sI si ss so so so}", "job",
			   (json_int_t)job->number, "size", job->size,
			   "datapath", job->no_xdp ? "user" : "xdp", "no_xdp",
			   text_to_json(job->no_xdp), "members",
			   ranks_to_json(job->fast.job.members), "neighbours",
			   neighbours);
	put(report, "uid", job->size ? json_integer(job->uid) : json_null());
	put(report, "tenancy",
	    json_pack("{si si si}", "weight", job->tenancy.weight, "quota",
		      job->tenancy.quota, "priority_max",
		      job->tenancy.priority_max));
	put(report, "plan", plan_id_json(job->plan));
	put(report, "slots_held", json_integer(held));
	return report;
}

static json_t *switch_counters(void)
{
	struct ina_switch_counters count = datapath_counters();
	json_t *counters = json_object();

	INA_SWITCH_COUNTERS(PUT_COUNTER)
	return counters;
}

static json_t *join_counters(void)
{
	struct join_counters count = join_count;
	json_t *counters = json_object();

	JOIN_COUNTERS(PUT_COUNTER)
	return counters;
}

json_t *report_switch(void)
{
	const struct ina_tenants *count = datapath_held();
	json_t *list = json_array();
	const struct job *job;

	LIST_FOREACH(job, &jobs, link)
		json_array_insert_new(
			list, 0, job_report(job, count->of[job->tenant].held));
	return json_pack("{si si si si so so so}", "workers", workers_count(),
			 "worker_memory_mib", config.sw.worker_memory_mib,
			 "slots", config.sw.slots, "slots_in_use",
			 datapath_slots_in_use(), "jobs", list, "counters",
			 switch_counters(), "joins", join_counters());
}
