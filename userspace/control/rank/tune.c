// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tune.h"
#include "util/macros.h"
#include "util/text.h"

#define SYSFS "/sys/kernel/ina/tunables/"

#define TUNABLE(name, value, least, most, text) \
	{ #name, offsetof(struct ina_tunables, name), least, most },

static const struct tunable {
	const char *name;
	size_t offset;
	u32 least, most;
} tunables[] = { INA_TUNABLES(TUNABLE) };

#define TUNABLES ARRAY_SIZE(tunables)

static int unknown(const char *name, char error[INA_ERROR_BYTES])
{
	const struct tunable *t;

	ina_explain(error, 0, "no tunable is called \"%.64s\"; there are",
		    name);
	for (t = tunables; t < tunables + TUNABLES; t++) {
		size_t used = strlen(error);

		snprintf(error + used, INA_ERROR_BYTES - used, " %s", t->name);
	}
	return -EINVAL;
}

int ina_tune_set(struct ina_tunables *tune, const char *name, const char *value,
		 char error[INA_ERROR_BYTES])
{
	const struct tunable *t;

	for (t = tunables; t < tunables + TUNABLES; t++) {
		u32 *field = (u32 *)((char *)tune + t->offset);

		if (!strcmp(name, t->name))
			return ina_parse_number(name, value, t->least, t->most,
						field, error);
	}
	return unknown(name, error);
}

/* A file is absent without the module, or with one older than the tunable. */
static int load_file(struct ina_tunables *tune, const char *name,
		     char error[INA_ERROR_BYTES])
{
	char path[128], value[32], reason[INA_ERROR_BYTES];
	FILE *file;
	bool found;

	snprintf(path, sizeof(path), SYSFS "%s", name);
	file = fopen(path, "re");
	if (!file)
		return 0;
	found = fgets(value, sizeof(value), file);
	fclose(file);
	if (found && ina_tune_set(tune, name, value, reason))
		return ina_explain(error, -EINVAL, "%s: %s", path, reason);
	return 0;
}

static int load_list(struct ina_tunables *tune, const char *list,
		     char error[INA_ERROR_BYTES])
{
	char item[128], reason[INA_ERROR_BYTES];

	while (ina_next_item(&list, item, sizeof(item))) {
		char *value = strchr(item, '=');

		if (!value)
			return ina_explain(
				error, -EINVAL,
				"INA_TUNE: \"%s\" is not of the form name=value",
				item);
		*value++ = '\0';
		if (ina_tune_set(tune, item, value, reason))
			return ina_explain(error, -EINVAL, "INA_TUNE: %s",
					   reason);
	}
	return 0;
}

int ina_tune_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES])
{
	const struct tunable *t;
	int err;

	*tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	for (t = tunables; t < tunables + TUNABLES; t++) {
		err = load_file(tune, t->name, error);
		if (err)
			return err;
	}
	err = load_list(tune, ina_getenv("INA_TUNE") ?: "", error);
	if (err)
		return err;
	if (!ina_ports_valid(tune))
		return ina_explain(
			error, -EINVAL,
			"port_min is %u and port_max %u; leave at least %u ports",
			tune->port_min, tune->port_max, INA_PORTS_LEAST);
	return 0;
}
