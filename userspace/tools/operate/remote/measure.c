// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rounds of a measurement. Each host's inad runs its part (inad/load/). */
#include <math.h>
#include <sodium.h>
#include <unistd.h>

#include "tools/operate/internal.h"
#include "inventory.h"

#define POLL_MS 50
/* Beyond a load's own time; inad gives up sooner. */
#define PATIENCE_MS 15000
/* An endpoint that takes less of what its hosts can send is the limit. */
#define SATURATED_BELOW 0.85

/* One host's part in a round. */
struct part {
	json_t *request; /* to be sent next, or NULL */
	json_t *reply; /* the last; NULL with a @reason */
	char reason[INA_ERROR_BYTES];
};

struct round {
	struct inventory *inventory;
	const struct courier *courier;
	u32 ms;
	json_int_t id;
	struct part *parts; /* by host */
};

static void begin_round(struct round *round)
{
	for (u32 i = 0; i < round->inventory->host_count; i++) {
		json_decref(round->parts[i].reply);
		round->parts[i] = (struct part){};
	}
	randombytes_buf(&round->id, sizeof(round->id));
	round->id = (round->id & INT64_MAX) | 1;
}

/* With a NULL @kind it asks for the result, and ends a reflector. */
static void order(struct round *round, u32 host, const char *kind,
		  const struct inventory_node *to, json_t *ports)
{
	round->parts[host].request = json_pack(
		"{ss sI ss* ss* si sO*}", "command", "load", "id", round->id,
		"kind", kind, "to", to ? ina_ip_text(&to->addr) : NULL, "ms",
		round->ms, "ports", ports);
}

/* Returns how many requests there were. */
static u32 send_orders(struct round *round)
{
	const struct inventory *inventory = round->inventory;
	struct errand *errands = NULL;
	u32 count = 0;

	for (u32 i = 0; i < inventory->host_count; i++)
		if (round->parts[i].request)
			*plan_append(errands, count) = (struct errand){
				.node = i,
				.addr = inventory->hosts[i].node.addr,
				.request = json_dumps(round->parts[i].request,
						      JSON_COMPACT),
			};
	courier_run(round->courier, errands, count);
	for (u32 i = 0; i < count; i++) {
		struct part *part = &round->parts[errands[i].node];

		json_decref(part->request);
		json_decref(part->reply);
		*part = (struct part){ .reply = errands[i].reply };
		strcpy(part->reason, errands[i].reason);
		free((char *)errands[i].request);
	}
	free(errands);
	return count;
}

/* Starts the loads that have been ordered, and waits for their results. */
static void run_loads(struct round *round)
{
	u32 hosts = round->inventory->host_count;
	u64 deadline = ina_now_ns() + (2 * round->ms + PATIENCE_MS) * INA_MS;
	bool *loads = must_alloc(hosts, sizeof(*loads));
	u32 pause_ms = round->ms * 7 / 4;

	for (u32 i = 0; i < hosts; i++)
		loads[i] = round->parts[i].request;
	while (send_orders(round) && ina_now_ns() < deadline) {
		bool waits = false;

		for (u32 i = 0; i < hosts; i++) {
			const json_t *reply = round->parts[i].reply;

			if (!loads[i] || !reply || flag_at(reply, "done"))
				continue;
			order(round, i, NULL, NULL, NULL);
			waits = true;
		}
		if (waits)
			usleep(1000 * pause_ms);
		pause_ms = POLL_MS;
	}
	free(loads);
}

/* What @host has measured, or 0 and why not in its part. */
static double rate_of(struct round *round, u32 host)
{
	struct part *part = &round->parts[host];
	const json_t *reply = part->reply;
	double gbps = json_number_value(json_object_get(reply, "gbps"));

	if (gbps > 0)
		round->inventory->payload_share = json_number_value(
			json_object_get(reply, "payload_share"));
	else if (number_at(reply, "passed"))
		strcpy(part->reason,
		       "it passes contributions on, and adds none");
	else if (reply)
		strcpy(part->reason, "too few packets come back");
	return fmax(gbps, 0);
}

static void raise_rate(struct inventory_node *host, double gbps,
		       const char *reason)
{
	host->gbps = fmax(host->gbps, gbps);
	if (host->gbps)
		*host->reason = '\0';
	else if (*reason)
		strcpy(host->reason, reason);
}

/* Each of the @pairs at @hosts shows the rate of its slower host. */
static void measure_pairs(struct round *round, const u32 *hosts, u32 pairs)
{
	struct inventory_host *all = round->inventory->hosts;
	const u32 *end = hosts + 2 * pairs, *pair;

	begin_round(round);
	for (pair = hosts; pair < end; pair += 2)
		order(round, pair[1], "reflect", &all[pair[0]].node, NULL);
	send_orders(round);
	for (pair = hosts; pair < end; pair += 2)
		if (round->parts[pair[1]].reply)
			order(round, pair[0], "echoes", &all[pair[1]].node,
			      json_object_get(round->parts[pair[1]].reply,
					      "ports"));
	run_loads(round);
	for (pair = hosts; pair < end; pair += 2) {
		double gbps = rate_of(round, pair[0]);

		for (u32 i = 0; i < 2; i++)
			raise_rate(&all[pair[i]].node, gbps,
				   round->parts[pair[i]].reason);
		if (round->parts[pair[1]].reply)
			order(round, pair[1], NULL, NULL, NULL);
	}
	send_orders(round);
}

static int slowest_first(const void *a, const void *b, void *hosts)
{
	const struct inventory_host *all = hosts;
	u32 left = *(const u32 *)a, right = *(const u32 *)b;

	return plan_ascending(&all[left].node.gbps, &all[right].node.gbps) ?:
		       (int)left - (int)right;
}

/* Neighbours first. Then each of the slower half meets one of the faster. */
static void measure_hosts(struct round *round)
{
	struct inventory *inventory = round->inventory;
	u32 *live = must_alloc(inventory->host_count, sizeof(u32)), count = 0;
	u32 *mixed = must_alloc(inventory->host_count, sizeof(u32));

	for (u32 i = 0; i < inventory->host_count; i++)
		if (inventory->hosts[i].node.status)
			live[count++] = i;
	if (count > 1)
		measure_pairs(round, live, count / 2);
	qsort_r(live, count, sizeof(*live), slowest_first, inventory->hosts);
	/* Of an odd number the middle one is left out, and so needs a third round. */
	for (u32 again = 0; count > 2 && again <= count % 2; again++) {
		for (u32 i = 0; i < count / 2; i++) {
			mixed[2 * i] = live[i];
			mixed[2 * i + 1] = live[count - count / 2 + i];
		}
		if (again)
			mixed[count > 3 ? 0 : 1] = live[count / 2];
		measure_pairs(round, mixed, again ? 1 : count / 2);
	}
	free(mixed);
	free(live);
}

/* Gives @endpoint all its hosts for this round, unless one has another. */
static bool assign(const struct inventory *inventory, u32 endpoint, u32 *target)
{
	for (u32 i = 0; i < inventory->host_count; i++)
		if (inventory_lists(&inventory->hosts[i], endpoint) &&
		    target[i] != INVENTORY_NONE)
			return false;
	for (u32 i = 0; i < inventory->host_count; i++)
		if (inventory_lists(&inventory->hosts[i], endpoint))
			target[i] = endpoint;
	return true;
}

static void load_endpoints(struct round *round, const u32 *target)
{
	struct inventory *inventory = round->inventory;

	begin_round(round);
	for (u32 i = 0; i < inventory->host_count; i++)
		if (target[i] != INVENTORY_NONE)
			order(round, i, "sums",
			      &inventory->endpoints[target[i]].node, NULL);
	run_loads(round);
	for (u32 i = 0; i < inventory->host_count; i++) {
		struct inventory_endpoint *endpoint;
		double gbps;

		if (target[i] == INVENTORY_NONE)
			continue;
		endpoint = &inventory->endpoints[target[i]];
		gbps = rate_of(round, i);
		raise_rate(&inventory->hosts[i].node, gbps, "");
		endpoint->node.gbps += gbps;
		endpoint->wrong |= !!number_at(round->parts[i].reply, "wrong");
		if (!gbps)
			ina_explain(endpoint->node.reason, 0, "from %s: %s",
				    inventory->hosts[i].node.name,
				    round->parts[i].reason);
	}
}

static void measure_endpoints(struct round *round)
{
	struct inventory *inventory = round->inventory;
	u32 *target = must_alloc(inventory->host_count, sizeof(*target));
	bool *done = must_alloc(inventory->endpoint_count, sizeof(*done));

	for (;;) {
		bool any = false;

		for (u32 i = 0; i < inventory->host_count; i++)
			target[i] = INVENTORY_NONE;
		for (u32 i = 0; i < inventory->endpoint_count; i++) {
			if (done[i] || !inventory->endpoints[i].hosts ||
			    !assign(inventory, i, target))
				continue;
			*inventory->endpoints[i].node.reason = '\0';
			any = done[i] = true;
		}
		if (!any)
			break;
		load_endpoints(round, target);
	}
	free(done);
	free(target);
}

void inventory_measure(struct inventory *inventory,
		       const struct courier *courier, u32 ms)
{
	struct round round = { inventory, courier, ms,
			       .parts = must_alloc(inventory->host_count,
						   sizeof(struct part)) };

	measure_hosts(&round);
	measure_endpoints(&round);
	for (u32 e = 0; e < inventory->endpoint_count; e++) {
		struct inventory_endpoint *endpoint = &inventory->endpoints[e];
		double offered = 0;

		for (u32 i = 0; i < inventory->host_count; i++)
			if (inventory_lists(&inventory->hosts[i], e))
				offered += inventory->hosts[i].node.gbps;
		endpoint->saturated = endpoint->node.gbps <
				      SATURATED_BELOW * offered;
	}
	begin_round(&round);
	free(round.parts);
}
