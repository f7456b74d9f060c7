// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include <util/display.h>

#include "file.h"
#include "launch.h"
#include "route/plan.h"

#define NUMBER_MAX 65535

static json_t *number_json(int number)
{
	return number < 0 ? NULL : json_integer(number);
}

json_t *launch_to_json(const struct launch *launch)
{
	json_t *list = json_array();

	for (const struct launch_rank *rank = launch->ranks;
	     rank < launch->ranks + launch->count; rank++)
		json_array_append_new(
			list,
			json_pack("{ss ss* si so* so* ss* ss* ss*}", "host",
				  rank->host, "address", rank->address, "order",
				  rank->order, "gpu", number_json(rank->gpu),
				  "numa", number_json(rank->numa), "cpus",
				  rank->cpus, "interface", rank->interface,
				  "nic_bus", rank->nic_bus));
	return list;
}

static bool read_number(const json_t *object, const char *key, int *number)
{
	json_t *value = json_object_get(object, key);
	json_int_t whole = json_integer_value(value);

	*number = value ? (int)whole : -1;
	return !value ||
	       (json_is_integer(value) && whole >= 0 && whole <= NUMBER_MAX);
}

static bool read_text(const json_t *object, const char *key, const char **text)
{
	json_t *value = json_object_get(object, key);

	*text = json_string_value(value);
	return !value || (*text && ina_is_displayable(*text));
}

/* Returns what is wrong, or NULL. */
static const char *read_rank(const json_t *object, struct launch_rank *rank)
{
	if (!read_text(object, "host", &rank->host) || !rank->host)
		return "\"host\" must be a name";
	if (!read_number(object, "order", &rank->order) ||
	    !read_number(object, "gpu", &rank->gpu) ||
	    !read_number(object, "numa", &rank->numa))
		return "\"order\", \"gpu\" and \"numa\" must be whole numbers from 0 to 65535";
	if (!read_text(object, "address", &rank->address) ||
	    !read_text(object, "cpus", &rank->cpus) ||
	    !read_text(object, "interface", &rank->interface) ||
	    !read_text(object, "nic_bus", &rank->nic_bus))
		return "\"address\", \"cpus\", \"interface\" and \"nic_bus\" must be text";
	return NULL;
}

static const char *group_by_host(struct launch *launch, u32 rank)
{
	const char *host = launch->ranks[rank].host;

	for (u32 h = 0; h < launch->hosts; h++)
		if (!strcmp(launch->ranks[launch->first[h]].host, host))
			return h + 1 == launch->hosts ?
				       NULL :
				       "a host's ranks must follow each other";
	launch->first[launch->hosts++] = rank;
	return NULL;
}

int launch_read(struct launch *launch, const char *path,
		char error[PLAN_ERROR_BYTES])
{
	json_t *list;

	*launch = (struct launch){ .document = plan_read_json(path, error) };
	if (!launch->document || plan_check_version(path, launch->document,
						    ROUTE_PLAN_VERSION, error))
		return -EINVAL;
	list = json_object_get(launch->document, "ranks");
	if (!list)
		return plan_explain(
			error, -ENODATA,
			"%s places no ranks; 'ina plan --output FILE' makes a plan that does",
			path);
	launch->count = json_array_size(list);
	if (!launch->count || launch->count > INA_RANKS_MAX)
		return plan_explain(error, -EINVAL,
				    "%s: \"ranks\" must be a list of 1 to %d",
				    path, INA_RANKS_MAX);
	for (u32 i = 0; i < launch->count; i++) {
		const char *fault =
			read_rank(json_array_get(list, i), &launch->ranks[i]);

		fault = fault ?: group_by_host(launch, i);
		if (fault)
			return plan_explain(error, -EINVAL, "%s: rank %u: %s",
					    path, i, fault);
	}
	launch->first[launch->hosts] = launch->count;
	return 0;
}
