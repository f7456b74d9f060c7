// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include <tools/operate/report.h>
#include <util/clock.h>
#include <util/macros.h>

#include "jobs.h"
#include "meter.h"

static json_t *find_flow(const json_t *flows, const json_t *wanted)
{
	json_t *flow;
	size_t i;

	json_array_foreach(flows, i, flow)
		if (flow_same(flow, wanted))
			return flow;
	return NULL;
}

int meter_poll(struct meter *meter, char error[INA_ERROR_BYTES])
{
	u64 at = ina_now_ns();
	json_t *report = jobs_report(NULL, error), *flow;
	size_t i;

	if (!report)
		return -EIO;
	if (!meter->first) {
		meter->first = report;
		meter->first_at = at;
		meter->waits = json_array();
		return 0;
	}
	json_decref(meter->last);
	meter->last = report;
	meter->last_at = at;
	meter->polls++;
	json_array_foreach(json_object_get(report, "flows"), i, flow)
		if (flag_at(flow, "answers") &&
		    json_array_size(json_object_get(
			    json_object_get(flow, "info"), "awaited")))
			json_array_append(meter->waits, flow);
	return 0;
}

static void put_stragglers(json_t *row, const struct meter *meter,
			   const json_t *flow)
{
	json_t *ranks = json_array(), *wait, *rank;
	u32 seen[INA_RANKS_MAX] = {}, most = 0;
	size_t i, j;

	json_array_foreach(meter->waits, i, wait) {
		json_t *info = json_object_get(wait, "info");

		if (!flow_same(wait, flow))
			continue;
		json_array_foreach(json_object_get(info, "awaited"), j, rank)
			most = ina_max(most,
				       ++*ina_wrap(seen,
						   json_integer_value(rank)));
	}
	for (i = 0; most && i < INA_RANKS_MAX; i++)
		if (seen[i] == most)
			json_array_append_new(ranks, json_integer(i));
	put(row, "stragglers", ranks);
	put(row, "waiting_share", json_real((double)most / meter->polls));
}

struct span {
	json_t *from, *to; /* counters */
};

static double growth(const struct span *span, const char *name)
{
	json_int_t from = number_at(span->from, name);
	json_int_t to = number_at(span->to, name);

	return to > from ? to - from : 0;
}

static json_t *share(const struct span *span, const char *part,
		     const char *whole)
{
	double all = growth(span, whole), some = growth(span, part);

	return all > 0 ? json_real(some < all ? some / all : 1) : json_null();
}

static void copy_at(json_t *to, const json_t *from, const char *key)
{
	json_object_set(to, key, json_object_get(from, key) ?: json_null());
}

static json_t *flow_row(const struct meter *meter, const json_t *flow)
{
	static const char *const of_flow[] = { "job", "rank",  "size",	 "uid",
					       "pid", "owner", "answers" };
	static const char *const of_info[] = { "state", "link_window",
					       "aggregator_window", "rtt_us" };
	json_t *old = find_flow(json_object_get(meter->first, "flows"), flow);
	json_t *info = json_object_get(flow, "info"), *row = json_object();
	struct span span = { .to = json_object_get(info, "counters") };

	/*
	 * Report no rates for a flow that was absent or silent at the first
	 * poll.
	 */
	span.from = flag_at(old, "answers") ?
			    json_object_get(json_object_get(old, "info"),
					    "counters") :
			    span.to;
	for (u32 i = 0; i < ARRAY_SIZE(of_flow); i++)
		copy_at(row, flow, of_flow[i]);
	for (u32 i = 0; i < ARRAY_SIZE(of_info); i++)
		copy_at(row, info, of_info[i]);
	put(row, "gbps",
	    span.from == span.to ?
		    json_null() :
		    json_real(8 * growth(&span, "bytes") /
			      ina_max(meter->last_at - meter->first_at, 1)));
	put(row, "merged_share", share(&span, "merged", "fragments"));
	put(row, "xdp_share", share(&span, "sent_xdp", "sent"));
	put(row, "loss_share", share(&span, "lost", "sent"));
	put_stragglers(row, meter, flow);
	return row;
}

json_t *meter_read(struct meter *meter)
{
	json_t *rows = json_array(), *flow, *sample;
	size_t i;

	json_array_foreach(json_object_get(meter->last, "flows"), i, flow)
		json_array_append_new(rows, flow_row(meter, flow));
	sample = json_pack("{sf sb sb so}", "seconds",
			   (meter->last_at - meter->first_at) / 1e9, "module",
			   flag_at(meter->last, "module"), "inad",
			   flag_at(meter->last, "inad"), "flows", rows);
	json_decref(meter->first);
	json_array_clear(meter->waits);
	*meter = (struct meter){ .first = meter->last,
				 .first_at = meter->last_at,
				 .waits = meter->waits };
	return sample;
}

void meter_end(struct meter *meter)
{
	json_decref(meter->first);
	json_decref(meter->last);
	json_decref(meter->waits);
}
