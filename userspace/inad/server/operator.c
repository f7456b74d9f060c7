// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>

#include <control/info.h>
#include <control/rank/tune.h>
#include <inad/connection/connection.h>
#include <inad/connection/user.h>
#include <inad/host/agent.h>
#include <inad/host/flow.h>
#include <inad/host/info_poll.h>
#include <inad/host/probe.h>
#include <inad/log/log.h>
#include <inad/switch/switch.h>
#include <util/must.h>

#include "operator.h"
#include "report.h"

static void __attribute__((format(printf, 2, 3)))
refuse(struct connection *connection, const char *format, ...)
{
	char reason[INA_ERROR_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	connection_reply_json(connection,
			      json_pack("{so}", "error", text_to_json(reason)));
}

/* 0 for an administrator, who may see and change all flows. */
static u32 effective_uid(const struct connection *connection)
{
	return user_is_administrator(connection->uid) ? 0 : connection->uid;
}

static void show_status(struct connection *connection, json_t *request)
{
	connection_reply_json(connection, report_status());
}

/* A "flows" request that waits for the flows' counters. */
struct flows_request {
	struct info_poll poll;
	struct connection *connection;
};

static void reply_with_flows(struct info_poll *poll)
{
	struct flows_request *waiting =
		container_of(poll, struct flows_request, poll);

	connection_reply_json(waiting->connection, report_flows(poll->uid));
}

static void end_flows_request(void *service)
{
	struct flows_request *waiting = service;

	info_poll_stop(&waiting->poll);
	free(waiting);
}

static void show_flows(struct connection *connection, json_t *request)
{
	struct flows_request *waiting = must_alloc(1, sizeof(*waiting));

	waiting->connection = connection;
	connection->service = waiting;
	connection->end_service = end_flows_request;
	info_poll_start(&waiting->poll, effective_uid(connection),
			reply_with_flows);
}

static void show_switch(struct connection *connection, json_t *request)
{
	if (config.sw.on)
		connection_reply_json(connection, report_switch());
	else
		refuse(connection,
		       "this inad is no switch: its config has no [switch] section");
}

static bool tunables_valid(struct connection *connection, json_t *tunables)
{
	struct ina_tunables scratch = INA_TUNABLES_DEFAULT;
	char error[INA_ERROR_BYTES], text[32];
	const char *name;
	json_t *value;

	json_object_foreach(tunables, name, value) {
		if (!json_is_integer(value)) {
			refuse(connection, "%.64s is not a whole number", name);
			return false;
		}
		snprintf(text, sizeof(text), "%lld", json_integer_value(value));
		if (ina_tune_set(&scratch, name, text, error)) {
			refuse(connection, "%s", error);
			return false;
		}
	}
	return true;
}

static int tune_flow(struct flow *flow, json_t *tunables)
{
	const char *name;
	json_t *value;
	int error = 0;

	json_object_foreach(tunables, name, value)
		error = error ?:
				flow->owner->tune(flow, name,
						  json_integer_value(value));
	value = json_object_get(tunables, "dscp");
	if (value && !error)
		flow_set_dscp(flow, json_integer_value(value));
	return error;
}

static void tune_job(struct connection *connection, json_t *request)
{
	json_t *tunables = json_object_get(request, "tunables");
	json_t *job = json_object_get(request, "job");
	struct flow *flow;
	int count = 0, error;

	if (effective_uid(connection)) {
		refuse(connection, "only root may tune a job");
		return;
	}
	if (!json_is_integer(job) || !json_object_size(tunables)) {
		refuse(connection, "tune needs a job's number and tunables");
		return;
	}
	if (!tunables_valid(connection, tunables))
		return;
	LIST_FOREACH(flow, &flows, link) {
		if (flow->job != json_integer_value(job))
			continue;
		error = tune_flow(flow, tunables);
		if (error) {
			refuse(connection, "cannot tune rank %u: %s",
			       flow->rank, strerror(-error));
			return;
		}
		count++;
	}
	if (count)
		connection_reply_json(connection,
				      json_pack("{si}", "flows", count));
	else
		refuse(connection, "job %lld has no flow on this host",
		       json_integer_value(job));
}

static void follow_request(struct connection *connection, u32 uid, u32 job)
{
	struct tenancy tenancy = {};

	log_info("uid %u set the tenancy of job %u of uid %u", connection->uid,
		 job, uid);
	flows_refresh();
	jobs_refresh();
	rules_apply(&config.rules, &tenancy, uid, job);
	connection_reply_json(connection, json_pack("{so}", "tenancy",
						    tenancy_to_json(&tenancy)));
}

static void set_tenancy(struct connection *connection, json_t *request)
{
	char error[INA_ERROR_BYTES];
	struct tenancy tenancy;
	json_int_t job, uid;
	json_t *values;
	int reset = 0;

	if (effective_uid(connection))
		refuse(connection, "only root may set a job's tenancy");
	else if (json_unpack(request, "{sI sI so s?b}", "job", &job, "uid",
			     &uid, "tenancy", &values, "reset", &reset) ||
		 !json_is_object(values) || job != (u32)job || uid != (u32)uid)
		refuse(connection,
		       "tenancy needs a job's number, its user's uid and a tenancy");
	else if (tenancy_from_json(&tenancy, values, error))
		refuse(connection, "%s", error);
	else if (rules_request(uid, job, reset, &tenancy))
		refuse(connection,
		       "%d jobs have a tenancy; reset those that have ended",
		       RULES_MAX);
	else
		follow_request(connection, uid, job);
}

/* Any user may request a probe, so only the config's switches can be its target. */
static const struct ina_addr *configured(const char *text)
{
	struct ina_addr addr;

	return text && ina_ip_parse(text, &addr) ? config_switch_at(&addr) :
						   NULL;
}

static void probe_endpoint(struct connection *connection, json_t *request)
{
	const struct ina_addr *endpoint = configured(
		json_string_value(json_object_get(request, "endpoint")));

	if (endpoint)
		probe_start(connection, endpoint);
	else
		refuse(connection,
		       "probe needs the address of an endpoint or parent in inad's config");
}

static const struct {
	const char *name;
	void (*run)(struct connection *connection, json_t *request);
} commands[] = {
	{ "status", show_status },   { "flows", show_flows },
	{ "switch", show_switch },   { "tune", tune_job },
	{ "probe", probe_endpoint }, { "tenancy", set_tenancy },
};

void operator_serve(struct connection *connection, const char *text,
		    size_t size)
{
	json_t *request = json_loadb(text, size, 0, NULL);
	const char *name =
		json_string_value(json_object_get(request, "command"));
	const struct user *user = connection->user;
	u32 i = 0;

	connection_hold(connection);
	while (name && i < ARRAY_SIZE(commands) &&
	       strcmp(name, commands[i].name))
		i++;
	if (user && user->reply_bytes >= USER_REPLY_MIB << 20)
		refuse(connection,
		       "uid %u has %d MiB of replies that it has not read",
		       user->uid, USER_REPLY_MIB);
	else if (!name)
		refuse(connection, "a request is a JSON object with a command");
	else if (i == ARRAY_SIZE(commands))
		refuse(connection,
		       "inad " INA_VERSION " has no command \"%.64s\"", name);
	else
		commands[i].run(connection, request);
	json_decref(request);
}
