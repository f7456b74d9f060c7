// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Labels hold only numbers and addresses, so none needs escaping. */
#include <inad/host/flow.h>
#include <inad/host/totals.h>
#include <inad/joins/join.h>
#include <inad/joins/member.h>
#include <inad/switch/datapath.h>
#include <inad/switch/job.h>
#include <inad/switch/worker/workers.h>

#include "metrics.h"

static void describe(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
		strstr(name, "_total") ? "counter" : "gauge");
}

static void put(FILE *out, const char *name, const char *help, u64 value)
{
	describe(out, name, help);
	fprintf(out, "%s %llu\n", name, value);
}

/* One field of struct ina_info, of @size bytes, for every flow. */
static void put_flows(FILE *out, const char *name, const char *help,
		      size_t offset, size_t size)
{
	const struct flow *flow;

	describe(out, name, help);
	LIST_FOREACH(flow, &flows, link) {
		u64 value = 0;

		if (!flow->info_at)
			continue;
		memcpy(&value, (const char *)&flow->info + offset, size);
		fprintf(out,
			"%s{flow=\"%u\",job_number=\"%u\",rank=\"%u\",uid=\"%u\"} %llu\n",
			name, flow->id, flow->job, flow->rank, flow->uid,
			value);
	}
}

#define PUT_INFO(name, field, text)                                    \
	put_flows(out, "ina_flow_" name, text,                         \
		  offsetof(struct ina_info, field),                    \
		  sizeof(((struct ina_info *)0)->field))
#define PUT_FLOW_COUNTER(name, text) \
	PUT_INFO(#name "_total", counters.name, text);
#define PUT_SWITCH_COUNTER(name, text) \
	put(out, "ina_switch_" #name "_total", text, count.name);
#define PUT_JOIN_COUNTER(name, text) \
	put(out, "ina_joins_" #name "_total", text, join_count.name);

static void put_totals(FILE *out)
{
	u32 count;
	struct total *list = totals_list(&count);

#define PUT_JOB_COUNTER(name, text)                                        \
	describe(out, "ina_job_" #name "_total", text);                    \
	for (u32 i = 0; i < count; i++)                                    \
		fprintf(out,                                               \
			"ina_job_" #name                                   \
			"_total{job_number=\"%u\",uid=\"%u\"} %llu\n",     \
			list[i].job, list[i].uid, list[i].counters.name);
	INA_COUNTERS(PUT_JOB_COUNTER)
	free(list);
}

static void put_host(FILE *out)
{
	const struct flow *flow;
	u32 count = 0, fast = 0;

	LIST_FOREACH(flow, &flows, link) {
		count++;
		fast += !*flow->no_fast_path;
	}
	put(out, "ina_flows", "flows on this host", count);
	put(out, "ina_flows_fast_path", "flows with the fast path", fast);
	describe(out, "ina_endpoint_failing",
		 "1 if the last join was refused or had no answer");
	for (u32 i = 0; i < config.host.endpoints; i++) {
		const struct ina_addr *addr = &config.host.endpoint[i].addr;
		const struct contact *contact = contact_find(addr);

		fprintf(out, "ina_endpoint_failing{endpoint=\"%s\"} %d\n",
			ina_ip_text(addr),
			contact && contact->state >= CONTACT_REFUSED);
	}
	PUT_INFO("link_window", link_window, "link window, in fragments");
	PUT_INFO("aggregator_window", aggregator_window,
		 "aggregator window, in fragments");
	PUT_INFO("rtt_microseconds", rtt_us, "smoothed round trip");
	INA_COUNTERS(PUT_FLOW_COUNTER)
	put_totals(out);
}

/*
 * One series for each tenant: its slots from @count if that is given, or else the
 * u32 at @offset in its struct job.
 */
static void put_tenants(FILE *out, const char *name, const char *help,
			size_t offset, const struct ina_tenants *count)
{
	bool done[INA_TENANTS_MAX] = {};
	const struct job *job;

	describe(out, name, help);
	LIST_FOREACH(job, &jobs, link) {
		if (!job->size || done[job->tenant])
			continue;
		done[job->tenant] = true;
		fprintf(out, "%s{job_number=\"%u\",uid=\"%u\"} %u\n", name,
			job->number, job->uid,
			count ? count->of[job->tenant].held :
				*(const u32 *)((const char *)job + offset));
	}
}

#define PUT_TENANCY(key, text)                         \
	put_tenants(out, "ina_switch_job_" #key, text, \
		    offsetof(struct job, tenancy.key), NULL)

static void put_switch(FILE *out)
{
	struct ina_switch_counters count = datapath_counters();
	const struct job *job;
	u32 all = 0, fast = 0;

	LIST_FOREACH(job, &jobs, link) {
		all++;
		fast += !job->no_xdp;
	}
	put(out, "ina_switch_jobs", "jobs at this switch", all);
	put(out, "ina_switch_jobs_xdp", "jobs whose integers are merged in XDP",
	    fast);
	put(out, "ina_switch_workers", "threads that add", workers_count());
	put(out, "ina_switch_worker_memory_bytes",
	    "the most that each worker holds of packets and results",
	    (u64)config.sw.worker_memory_mib << 20);
	put(out, "ina_switch_slots", "slots of each worker, and of XDP",
	    config.sw.slots);
	put(out, "ina_switch_slots_in_use", "slots that hold a partial sum",
	    datapath_slots_in_use());
	put_tenants(out, "ina_switch_job_slots_held", "slots that a job holds",
		    0, datapath_held());
	PUT_TENANCY(weight, "a job's claim to contended slots");
	PUT_TENANCY(quota, "the most slots that a job may hold; 0: no limit");
	PUT_TENANCY(priority_max, "a job's highest priority");
	INA_SWITCH_COUNTERS(PUT_SWITCH_COUNTER)
	JOIN_COUNTERS(PUT_JOIN_COUNTER)
}

void metrics_write(FILE *out)
{
	describe(out, "ina_build_info", "inad's version");
	fputs("ina_build_info{version=\"" INA_VERSION "\"} 1\n", out);
	if (config.host.on)
		put_host(out);
	if (config.sw.on)
		put_switch(out);
}
