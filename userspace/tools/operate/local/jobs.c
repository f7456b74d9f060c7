// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <string.h>

#include <control/client.h>
#include <tools/operate/daemon.h>
#include <tools/operate/report.h>
#include <util/clock.h>
#include <util/text.h>

#include "jobs.h"
#include "module.h"
#include "settings.h"

static bool same_at(const json_t *a, const json_t *b, const char *key)
{
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

bool flow_same(const json_t *a, const json_t *b)
{
	return same_at(a, b, "pid") && same_at(a, b, "rank") &&
	       same_at(a, b, "job") && same_at(a, b, "owner") &&
	       same_at(a, b, "address");
}

/*
 * Copies "joined" from inad's entry: only inad knows whether it holds the
 * leases.
 */
static void take_joins(json_t *flow, const json_t *inads)
{
	json_t *theirs = json_object_get(inads, "endpoints"), *endpoint;
	size_t i;

	json_array_foreach(json_object_get(flow, "endpoints"), i, endpoint)
		if (same_at(endpoint, json_array_get(theirs, i), "address"))
			put(endpoint, "joined",
			    json_boolean(flag_at(json_array_get(theirs, i),
						 "joined")));
}

/* Copies from inad's entry why the flow has XDP, or that it had to give XDP up. */
static void take_fast_path(json_t *flow, const json_t *inads)
{
	static const char *const keys[] = { "why_fast_path",
					    "fast_path_dropped", "fast_path",
					    "no_fast_path" };
	size_t count = flag_at(inads, "fast_path_dropped") ? 4 : 2;

	for (size_t i = 0; i < count; i++)
		json_object_set(flow, keys[i], json_object_get(inads, keys[i]));
}

/* Merges @new into the module's entry for the same flow, or else appends it. */
static void take_inads_flow(json_t *flows, json_t *new, u64 asked_ms_ago)
{
	json_t *age = json_object_get(new, "info_ms_ago"), *each;
	size_t i;

	json_array_foreach(flows, i, each) {
		if (!strcmp(text_at(new, "owner"), "module") &&
		    same_at(each, new, "owner") &&
		    same_at(each, new, "address")) {
			take_joins(each, new);
			take_fast_path(each, new);
			json_object_set(each, "plan",
					json_object_get(new, "plan"));
			json_object_update_missing(
				json_object_get(each, "tenancy"),
				json_object_get(new, "tenancy"));
			return;
		}
	}
	/*
	 * An engine that is stopped leaves inad with data from before our
	 * request.
	 */
	put(new, "answers",
	    json_boolean(json_is_integer(age) &&
			 (u64)json_integer_value(age) <= asked_ms_ago));
	put(new, "tunables", json_null());
	json_object_del(new, "id");
	json_object_del(new, "info_ms_ago");
	json_array_append(flows, new);
}

static int inad_list(json_t *flows, char error[INA_ERROR_BYTES])
{
	u64 start = ina_now_ns();
	json_t *reply = ask_inad("flows", error), *flow;
	u64 asked_ms_ago;
	size_t i;

	if (!reply)
		return inad_absent(errno) ? -ENODEV : -EIO;
	asked_ms_ago = (ina_now_ns() - start) / INA_MS;
	json_array_foreach(json_object_get(reply, "flows"), i, flow)
		take_inads_flow(flows, flow, asked_ms_ago);
	json_decref(reply);
	return 0;
}

static bool goes_before(const json_t *a, const json_t *b)
{
	if (number_at(a, "job") != number_at(b, "job"))
		return number_at(a, "job") < number_at(b, "job");
	return number_at(a, "rank") < number_at(b, "rank");
}

/* Drops the reference to @list. */
static json_t *select_sorted(json_t *list, const u32 *job)
{
	json_t *sorted = json_array(), *each;
	size_t i;

	json_array_foreach(list, i, each) {
		size_t at = json_array_size(sorted);

		if (job && number_at(each, "job") != *job)
			continue;
		while (at && goes_before(each, json_array_get(sorted, at - 1)))
			at--;
		json_array_insert(sorted, at, each);
	}
	json_decref(list);
	return sorted;
}

json_t *jobs_report(const u32 *job, char error[INA_ERROR_BYTES])
{
	json_t *flows = json_array(), *jobs = json_array(), *report;
	int module = module_list(flows, jobs, error);
	int inad = module && module != -ENODEV ? module :
						 inad_list(flows, error);

	flows = select_sorted(flows, job);
	jobs = select_sorted(jobs, job);
	report = json_pack("{sb sb so so}", "module", !module, "inad", !inad,
			   "flows", flows, "jobs", jobs);
	if (!inad || inad == -ENODEV) {
		if (!job || json_array_size(flows) || json_array_size(jobs))
			return report;
		ina_explain(
			error, 0, "there is no job %u on this host%s", *job,
			inad ? ", unless libina's engine owns it: only inad reaches those, and it is not running" :
			       "; ina job lists them");
	}
	json_decref(report);
	errno = ENOENT;
	return NULL;
}

static int tune_engines(u32 number, const struct settings *settings,
			char error[INA_ERROR_BYTES])
{
	json_t *values = settings_values(settings), *reply;

	reply = inad_request(NULL,
			     json_pack("{ss sI so}", "command", "tune", "job",
				       (json_int_t)number, "tunables", values),
			     error);
	json_decref(reply);
	return reply ? 0 : -EIO;
}

int job_set(u32 number, const struct settings *settings,
	    char error[INA_ERROR_BYTES])
{
	bool module, engine = false;
	json_t *report, *flow;
	size_t i;
	int err;

	if (settings_check_for_job(settings, error))
		return -EINVAL;
	report = jobs_report(&number, error);
	if (!report)
		return -ENOENT;
	module = json_array_size(json_object_get(report, "jobs"));
	json_array_foreach(json_object_get(report, "flows"), i, flow) {
		module |= !strcmp(text_at(flow, "owner"), "module");
		engine |= !strcmp(text_at(flow, "owner"), "engine");
	}
	json_decref(report);
	if (engine && settings->routed)
		return ina_explain(
			error, -EOPNOTSUPP,
			"libina's engine owns a flow of job %u, and takes endpoints only from inad's config; change that and reload inad",
			number);
	err = module ? module_set_job(number, settings, error) : 0;
	return err || !engine ? err : tune_engines(number, settings, error);
}
