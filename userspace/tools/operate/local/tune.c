// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <tools/operate/report.h>
#include <util/text.h>

#include "jobs.h"
#include "settings.h"
#include "tunables.h"
#include "tune.h"

static int explain_no_module(const struct settings *settings,
			     char error[INA_ERROR_BYTES])
{
	const char *before = "INA_TUNE=";

	ina_explain(
		error, 0,
		"the module, which holds the defaults, is not loaded; give each rank ");
	for (u32 i = 0; i < tunable_count; i++) {
		size_t used = strlen(error);

		if (!(settings->given >> i & 1))
			continue;
		snprintf(error + used, INA_ERROR_BYTES - used, "%s%s=%u",
			 before, tunables[i].name,
			 tunable_value(&settings->tune, i));
		before = ",";
	}
	return -ENODEV;
}

int tunables_set_defaults(const struct settings *settings,
			  char error[INA_ERROR_BYTES])
{
	struct ina_tunables tune;
	int err;

	if (tunables_load(&tune, error) ||
	    settings_check_ranges(settings, tune, error))
		return -EINVAL;
	if (!tunables_in_sysfs())
		return explain_no_module(settings, error);
	/*
	 * The module refuses a minimum above the present maximum, and the
	 * reverse. So ignore EINVAL in the first pass; the second then finds
	 * the other bound in place.
	 */
	for (int pass = 0; pass < 2; pass++) {
		for (u32 i = 0; i < tunable_count; i++) {
			if (!(settings->given >> i & 1))
				continue;
			err = tunable_write_default(
				tunables[i].name,
				tunable_value(&settings->tune, i), error);
			if (err && (pass || err != -EINVAL))
				return err;
		}
	}
	return 0;
}

static json_t *default_values(char error[INA_ERROR_BYTES])
{
	struct ina_tunables tune;
	json_t *values;

	if (tunables_load(&tune, error)) {
		errno = EINVAL;
		return NULL;
	}
	values = json_object();
	for (u32 i = 0; i < tunable_count; i++)
		put(values, tunables[i].name,
		    json_integer(tunable_value(&tune, i)));
	return values;
}

/*
 * The values of one of the job's flows, or else those that its next flow will
 * get.
 */
static json_t *job_values(u32 number, char error[INA_ERROR_BYTES])
{
	json_t *report = jobs_report(&number, error), *values = NULL;
	json_t *job = json_array_get(json_object_get(report, "jobs"), 0), *flow;
	size_t i;

	if (!report)
		return NULL;
	json_array_foreach(json_object_get(report, "flows"), i, flow)
		if (!values &&
		    json_object_size(json_object_get(flow, "tunables")))
			values = json_incref(json_object_get(flow, "tunables"));
	if (!values && job) {
		values = default_values(error);
		json_object_update(values, json_object_get(job, "tunables"));
	} else if (!values) {
		ina_explain(
			error, 0,
			"libina's engine owns job %u here, and does not report its tunables; ina job show %u gives its windows",
			number, number);
		errno = EOPNOTSUPP;
	}
	json_decref(report);
	return values;
}

static json_t *describe(const struct tunable *tunable, json_t *values)
{
	return json_pack("{ss sO? sI sI sI ss}", "name", tunable->name, "value",
			 json_object_get(values, tunable->name), "default",
			 (json_int_t)tunable->preset, "min",
			 (json_int_t)tunable->least, "max",
			 (json_int_t)tunable->most, "meaning",
			 tunable->meaning);
}

/* Drops the reference to @values. */
static json_t *describe_all(json_t *values, u32 wanted)
{
	json_t *list = json_array();

	for (u32 i = 0; i < tunable_count; i++)
		if (wanted >> i & 1 &&
		    json_object_get(values, tunables[i].name))
			json_array_append_new(list,
					      describe(&tunables[i], values));
	json_decref(values);
	return json_pack("{sb so}", "module", tunables_in_sysfs(), "tunables",
			 list);
}

json_t *tunables_report(const u32 *job, char *const *names, u32 count,
			char error[INA_ERROR_BYTES])
{
	struct settings named = {};
	json_t *values;

	errno = EINVAL;
	for (u32 i = 0; i < count; i++) {
		int index = tunable_find(names[i], error);

		if (index < 0)
			return NULL;
		named.given |= 1U << index;
	}
	if (job && settings_refuse_host_wide(&named, error))
		return NULL;
	for (u32 i = 0; !count && i < tunable_count; i++)
		named.given |= (u32)(!job || !tunable_is_host_wide(i)) << i;
	values = job ? job_values(*job, error) : default_values(error);
	return values ? describe_all(values, named.given) : NULL;
}

json_t *settings_report(const struct settings *settings)
{
	return describe_all(settings_values(settings), settings->given);
}
