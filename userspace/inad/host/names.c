// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>

#include <control/info.h>
#include <inad/log/log.h>
#include <util/must.h>
#include <util/net/lookup.h>

#include "agent.h"
#include "names.h"

#define FIRST_ANSWER_WITHIN INA_SECOND

struct name {
	struct ina_lookup lookup;
	struct ina_watch watch;
	const char *logged_failure;
};

static void look_up_all(struct ina_timer *unused);

static struct ina_timer timer = { .fire = look_up_all };
/* In the order of config.host.name. */
static struct name *names[INA_ENDPOINTS_MAX];

/* Numeric lines come first, then the names in their order. */
static void list_endpoints(void)
{
	u32 numeric = 0, left_out = 0;

	for (u32 i = 0; i < config.host.endpoints; i++)
		if (!config.host.endpoint[i].named)
			config.host.endpoint[numeric++] =
				config.host.endpoint[i];
	config.host.endpoints = numeric;
	for (u32 i = 0; i < config.host.names; i++) {
		const struct ina_lookup_answer *last = &names[i]->lookup.last;
		struct config_endpoint new = {
			.capacity = config.host.name[i].capacity,
			.named = true,
		};

		left_out += last->found - last->count;
		for (u32 j = 0; j < last->count; j++) {
			new.addr = last->addr[j];
			left_out += config_add_endpoint(&config, &new) ==
				    -E2BIG;
		}
	}
	config_order_endpoints(&config);
	if (left_out)
		log_info(
			"a host takes %d endpoints, so %u addresses are left out",
			INA_ENDPOINTS_MAX, left_out);
}

static void log_addresses(const struct ina_lookup *lookup)
{
	char text[INA_ENDPOINTS_MAX * sizeof(struct ina_addr_string)] = "";
	size_t used = 0;

	for (u32 i = 0; i < lookup->last.count; i++)
		used += sprintf(text + used, " %s",
				ina_ip_text(&lookup->last.addr[i]));
	log_info("endpoint %s is%s", lookup->name, text);
}

static void take_answer(struct ina_watch *watch)
{
	struct name *name = container_of(watch, struct name, watch);
	struct ina_lookup *lookup = &name->lookup;
	const char *failure;
	bool changed;

	ina_group_unwatch(NULL, watch);
	changed = ina_lookup_finish(lookup);
	failure = ina_lookup_failure(lookup);
	if (failure && failure != name->logged_failure)
		log_info("cannot resolve endpoint %s: %s%s", lookup->name,
			 failure,
			 lookup->last.count ? "; its last addresses stay" : "");
	else if (!failure && (changed || name->logged_failure))
		log_addresses(lookup);
	name->logged_failure = failure;
	if (!changed)
		return;
	list_endpoints();
	flows_refresh();
}

static void look_up_all(struct ina_timer *unused)
{
	for (u32 i = 0; i < config.host.names; i++) {
		ina_lookup_start(&names[i]->lookup);
		names[i]->watch.fd = names[i]->lookup.fd;
		if (names[i]->watch.fd >= 0)
			ina_watch_for(&names[i]->watch, EPOLLIN);
	}
	if (config.host.names)
		ina_timer_by(&timer, ina_now_ns() + config.host.lookup_seconds *
							    INA_SECOND);
}

/* Moves the entry for @text out of @old, or allocates a new one. */
static struct name *take_name(struct name **old, const char *text)
{
	struct name *name;

	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++) {
		name = old[i];
		if (name && !strcmp(name->lookup.name, text)) {
			old[i] = NULL;
			return name;
		}
	}
	name = must_alloc(1, sizeof(*name));
	strcpy(name->lookup.name, text);
	name->lookup.fd = -1;
	name->watch.ready = take_answer;
	return name;
}

static void free_name(struct name *name)
{
	if (name->lookup.fd >= 0)
		ina_group_unwatch(NULL, &name->watch);
	ina_lookup_stop(&name->lookup);
	free(name);
}

void names_reload(void)
{
	struct name *old[INA_ENDPOINTS_MAX];

	memcpy(old, names, sizeof(old));
	memset(names, 0, sizeof(names));
	for (u32 i = 0; i < config.host.names; i++)
		names[i] = take_name(old, config.host.name[i].text);
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (old[i])
			free_name(old[i]);
	list_endpoints();
	ina_timer_stop(&timer);
	look_up_all(&timer);
}

void names_start(void)
{
	u64 deadline = ina_now_ns() + FIRST_ANSWER_WITHIN;

	names_reload();
	for (u32 i = 0; i < config.host.names; i++) {
		struct pollfd answer = { names[i]->lookup.fd, POLLIN, 0 };
		u64 left = deadline - ina_min(ina_now_ns(), deadline);

		if (poll(&answer, 1, left / INA_MS) == 1)
			take_answer(&names[i]->watch);
	}
}

json_t *names_report(void)
{
	json_t *list = json_array();

	for (u32 i = 0; i < config.host.names; i++) {
		const struct ina_lookup *lookup = &names[i]->lookup;
		json_t *addresses = json_array();

		for (u32 j = 0; j < lookup->last.count; j++)
			json_array_append_new(addresses,
					      json_string(ina_ip_text(
						      &lookup->last.addr[j])));
		json_array_append_new(
			list,
			json_pack("{ss so so}", "name", lookup->name,
				  "addresses", addresses, "reason",
				  text_to_json(ina_lookup_failure(lookup))));
	}
	return list;
}
