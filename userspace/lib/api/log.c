// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/transfer/fast_path.h>

#include "util/net/address.h"
#include "log.h"

static void say_endpoint(const struct ina_info *info, u32 i, const char *what)
{
	fprintf(stderr, "ina: switch endpoint %s %s\n",
		ina_addr_text(&info->endpoint[i]), what);
}

static void say_fast_path(struct ina_log *log, const struct ina_info *info,
			  const struct ina_owner *owner)
{
	log->dropped = ina_fast_why_dropped(info->flags);
	if (!(info->flags & INA_INFO_FAST_PATH))
		fprintf(stderr, "ina: fast path off: %s\n",
			log->dropped ?: owner->no_fast_path);
	else if (info->fast_path_bytes < INA_RING_MAX)
		fprintf(stderr,
			"ina: fast path on, for messages of up to %u bytes; batched sockets are faster for larger ones\n",
			info->fast_path_bytes);
	else
		fputs("ina: fast path on\n", stderr);
}

static u32 endpoints(const struct ina_info *info)
{
	return ina_min(info->endpoints, INA_ENDPOINTS_MAX);
}

void ina_log_start(struct ina_log *log, struct ina_owner *owner)
{
	struct ina_info info;

	if (!owner) {
		fputs("ina: a job of one rank, which needs no network\n",
		      stderr);
		return;
	}
	owner->ops->info(owner, &info);
	fprintf(stderr, "ina: job %u, %u ranks, owner %s, payload %u bytes\n",
		info.job, info.size, owner->ops->name, info.payload_bytes);
	if (owner->lanes || *owner->why_lanes)
		fprintf(stderr, "ina: %u lane%s%s%s\n", owner->lanes ?: 1,
			owner->lanes ? "s" : "", *owner->why_lanes ? ": " : "",
			owner->why_lanes);
	if (owner->hosts)
		fprintf(stderr,
			"ina: ranks that share a host reduce in shared memory; hosts: %u\n",
			owner->hosts);
	say_fast_path(log, &info, owner);
	if (!info.endpoints || (!info.endpoints_up && *owner->no_switch))
		fprintf(stderr, "ina: no switch endpoint: %s\n",
			owner->no_switch);
	for (u32 i = 0; i < endpoints(&info); i++)
		say_endpoint(&info, i,
			     info.endpoints_up & 1 << i ? "is in use" :
							  "does not answer");
	log->up = info.endpoints_up;
	log->failures = info.counters.endpoint_failures;
}

void ina_log_changes(struct ina_log *log, struct ina_owner *owner)
{
	struct ina_info info;
	u32 down, up;

	owner->ops->info(owner, &info);
	if (!log->dropped != !ina_fast_why_dropped(info.flags))
		say_fast_path(log, &info, owner);
	down = log->up & ~info.endpoints_up;
	up = info.endpoints_up & ~log->up;
	for (u32 i = 0; i < endpoints(&info); i++) {
		if (down & 1 << i)
			say_endpoint(&info, i,
				     "is given up; the job goes on without it");
		else if (up & 1 << i)
			say_endpoint(&info, i,
				     log->given_up & 1 << i ?
					     "is in use again" :
					     "is in use");
	}
	/*
	 * An endpoint went down and came back between two calls: only the
	 * counter shows it.
	 */
	if (!down && !up && info.endpoints_up == (1U << endpoints(&info)) - 1 &&
	    info.endpoints && info.counters.endpoint_failures != log->failures)
		fputs("ina: a switch endpoint was given up and is in use again\n",
		      stderr);
	log->up = info.endpoints_up;
	log->given_up |= down;
	log->failures = info.counters.endpoint_failures;
}

static double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : 0;
}

void ina_log_end(struct ina_log *log, struct ina_owner *owner)
{
	struct ina_info info;
	const struct ina_counters *c = &info.counters;

	ina_log_changes(log, owner);
	owner->ops->info(owner, &info);
	fprintf(stderr,
		"ina: %.1f%% of %llu fragments merged in a switch, %.1f%% of %llu packets sent from XDP\n",
		percent(c->merged, c->fragments), c->fragments,
		percent(c->sent_xdp, c->sent), c->sent);
}
