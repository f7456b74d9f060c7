// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <unistd.h>

#include <control/rank/tune.h>

#include "tools/operate/internal.h"

#define TUNABLES_PATH MODULE_SYSFS "/tunables/"

#define TUNABLE(name, value, least, most, text) \
	{ #name, text, value, least, most, offsetof(struct ina_tunables, name) },

const struct tunable tunables[] = { INA_TUNABLES(TUNABLE) };
const u32 tunable_count = ARRAY_SIZE(tunables);

_Static_assert(ARRAY_SIZE(tunables) <= 32, "settings.given is too narrow");

u32 tunable_value(const struct ina_tunables *tune, u32 index)
{
	return *(const u32 *)((const char *)tune + tunables[index].offset);
}

static bool of_host(u32 index)
{
	return index >= INA_FLOW_TUNABLE_COUNT;
}

static int find(const char *name, char error[INA_ERROR_BYTES])
{
	for (u32 i = 0; i < tunable_count; i++)
		if (!strcmp(name, tunables[i].name))
			return i;
	return ina_explain(
		error, -EINVAL,
		"no tunable is called \"%.64s\"; ina tune lists them", name);
}

int settings_add_tunable(struct settings *settings, const char *text,
			 char error[INA_ERROR_BYTES])
{
	const char *equals = strchr(text, '=');
	char name[80];
	int index;

	if (!equals)
		return ina_explain(error, -EINVAL,
				   "\"%.64s\" is not of the form NAME=VALUE",
				   text);
	snprintf(name, sizeof(name), "%.*s", (int)(equals - text), text);
	index = find(name, error);
	if (index < 0)
		return index;
	settings->given |= 1U << index;
	return ina_tune_set(&settings->tune, name, equals + 1, error);
}

static bool module_has_defaults(void)
{
	return !access(TUNABLES_PATH, F_OK);
}

int tunables_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES])
{
	char path[128], value[32];

	if (!module_has_defaults())
		return ina_tune_load(tune, error);
	*tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	for (u32 i = 0; i < tunable_count; i++) {
		snprintf(path, sizeof(path), TUNABLES_PATH "%s",
			 tunables[i].name);
		if (file_line(path, value, sizeof(value)) &&
		    ina_tune_set(tune, tunables[i].name, value, error))
			return -EINVAL;
	}
	return 0;
}

/* Whether the tunables agree with each other once @settings are laid on @tune. */
static int check_together(const struct settings *settings,
			  struct ina_tunables tune, char error[INA_ERROR_BYTES])
{
	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1)
			*(u32 *)((char *)&tune + tunables[i].offset) =
				tunable_value(&settings->tune, i);
	if (tune.window_min > tune.window_max)
		return ina_explain(
			error, -EINVAL,
			"window_min would be %u, above window_max, %u; set both",
			tune.window_min, tune.window_max);
	if (!ina_ports_valid(&tune))
		return ina_explain(
			error, -EINVAL,
			"port_min would be %u and port_max %u; leave at least %u ports",
			tune.port_min, tune.port_max, INA_PORTS_LEAST);
	return 0;
}

static int refuse_hosts(const struct settings *settings,
			char error[INA_ERROR_BYTES])
{
	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1 && of_host(i))
			return ina_explain(
				error, -EINVAL,
				"%s is the host's, not a job's; give it to ina tune without a job",
				tunables[i].name);
	return 0;
}

int tunables_suit_job(const struct settings *settings,
		      char error[INA_ERROR_BYTES])
{
	struct ina_tunables widest = INA_TUNABLES_DEFAULT;

	widest.window_min = 0;
	widest.window_max = ~0U;
	return refuse_hosts(settings, error) ?:
		       check_together(settings, widest, error);
}

static int write_default(const char *name, u32 value,
			 char error[INA_ERROR_BYTES])
{
	char path[128];
	int fd, err = 0;

	snprintf(path, sizeof(path), TUNABLES_PATH "%s", name);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || dprintf(fd, "%u\n", value) < 0)
		err = ina_explain(error, -errno, "cannot write %s: %s%s", path,
				  strerror(errno),
				  errno == EACCES ? "; it needs root" : "");
	if (fd >= 0)
		close(fd);
	return err;
}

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
	    check_together(settings, tune, error))
		return -EINVAL;
	if (!module_has_defaults())
		return explain_no_module(settings, error);
	/* The module refuses a lower bound that comes before its upper one. */
	for (int pass = 0; pass < 2; pass++) {
		for (u32 i = 0; i < tunable_count; i++) {
			if (!(settings->given >> i & 1))
				continue;
			err = write_default(tunables[i].name,
					    tunable_value(&settings->tune, i),
					    error);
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

/* What a flow of the job has, or else what the next one will get. */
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
	return json_pack("{sb so}", "module", module_has_defaults(), "tunables",
			 list);
}

json_t *tunables_report(const u32 *job, char *const *names, u32 count,
			char error[INA_ERROR_BYTES])
{
	struct settings named = {};
	json_t *values;

	errno = EINVAL;
	for (u32 i = 0; i < count; i++) {
		int index = find(names[i], error);

		if (index < 0)
			return NULL;
		named.given |= 1U << index;
	}
	if (job && refuse_hosts(&named, error))
		return NULL;
	for (u32 i = 0; !count && i < tunable_count; i++)
		named.given |= (u32)(!job || !of_host(i)) << i;
	values = job ? job_values(*job, error) : default_values(error);
	return values ? describe_all(values, named.given) : NULL;
}

json_t *settings_values(const struct settings *settings)
{
	json_t *values = json_object();

	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1)
			put(values, tunables[i].name,
			    json_integer(tunable_value(&settings->tune, i)));
	return values;
}

json_t *settings_report(const struct settings *settings)
{
	return describe_all(settings_values(settings), settings->given);
}
