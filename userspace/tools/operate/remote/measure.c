// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tools/operate/report.h>
#include <util/clock.h>
#include <util/must.h>
#include <util/net/address.h>
#include <util/text.h>

#include "client.h"
#include "measure.h"

#define POLL_MS 50
/* Waiting time on top of a load's own duration. inad's own time-out is shorter. */
#define GRACE_MS 15000
/*
 * An endpoint is the bottleneck if it carries less than this share of its
 * hosts' rates.
 */
#define SATURATED_BELOW 0.85

/* One host's state in a round. */
struct host_state {
	json_t *request; /* to be sent next, or NULL */
	json_t *reply; /* the last; NULL with a @reason */
	char reason[INA_ERROR_BYTES];
};

struct round {
	struct inventory *inventory;
	const struct remote_client *client;
	u32 ms;
	json_int_t id;
	struct host_state *states; /* by host */
};

static void begin_round(struct round *round)
{
	for (u32 i = 0; i < round->inventory->host_count; i++) {
		json_decref(round->states[i].reply);
		round->states[i] = (struct host_state){};
	}
	randombytes_buf(&round->id, sizeof(round->id));
	round->id = (round->id & INT64_MAX) | 1;
}

/*
 * Queues a "load" request. A NULL @kind fetches the result, and stops a
 * reflector.
 */
static void queue_request(struct round *round, u32 host, const char *kind,
			  const struct inventory_node *to, json_t *ports)
{
	round->states[host].request = json_pack(
		"{ss sI ss* ss* si sO*}", "command", "load", "id", round->id,
		"kind", kind, "to", to ? ina_ip_text(&to->addr) : NULL, "ms",
		round->ms, "ports", ports);
}

/* Returns how many requests there were. */
static u32 send_requests(struct round *round)
{
	const struct inventory *inventory = round->inventory;
	struct remote_call *calls = NULL;
	u32 count = 0;

	for (u32 i = 0; i < inventory->host_count; i++)
		if (round->states[i].request)
			*plan_append(calls, count) = (struct remote_call){
				.node = i,
				.addr = inventory->hosts[i].node.addr,
				.request = json_dumps(round->states[i].request,
						      JSON_COMPACT),
			};
	remote_call_all(round->client, calls, count);
	for (u32 i = 0; i < count; i++) {
		struct host_state *state = &round->states[calls[i].node];

		json_decref(state->request);
		json_decref(state->reply);
		*state = (struct host_state){ .reply = calls[i].reply };
		strcpy(state->reason, calls[i].reason);
		free((char *)calls[i].request);
	}
	free(calls);
	return count;
}

/* Sends the queued requests, and polls the hosts until their loads are done. */
static void run_loads(struct round *round)
{
	u32 hosts = round->inventory->host_count;
	u64 deadline = ina_now_ns() + (2 * round->ms + GRACE_MS) * INA_MS;
	bool *loads = must_alloc(hosts, sizeof(*loads));
	u32 pause_ms = round->ms * 7 / 4;

	for (u32 i = 0; i < hosts; i++)
		loads[i] = round->states[i].request;
	while (send_requests(round) && ina_now_ns() < deadline) {
		bool waits = false;

		for (u32 i = 0; i < hosts; i++) {
			const json_t *reply = round->states[i].reply;

			if (!loads[i] || !reply || flag_at(reply, "done"))
				continue;
			queue_request(round, i, NULL, NULL, NULL);
			waits = true;
		}
		if (waits)
			usleep(1000 * pause_ms);
		pause_ms = POLL_MS;
	}
	free(loads);
}

/* Returns the rate that @host has measured, or 0 with the reason in its state. */
static double rate_of(struct round *round, u32 host)
{
	struct host_state *state = &round->states[host];
	const json_t *reply = state->reply;
	double gbps = json_number_value(json_object_get(reply, "gbps"));

	if (gbps > 0)
		round->inventory->payload_share = json_number_value(
			json_object_get(reply, "payload_share"));
	else if (number_at(reply, "passed"))
		strcpy(state->reason,
		       "it passes contributions on, and adds none");
	else if (reply)
		strcpy(state->reason, "too few packets come back");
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

/*
 * @hosts has @pairs pairs of a sender and a reflector. The rate of a pair is
 * that of its slower host, and so a lower bound for both.
 */
static void measure_pairs(struct round *round, const u32 *hosts, u32 pairs)
{
	struct inventory_host *all = round->inventory->hosts;
	const u32 *end = hosts + 2 * pairs, *pair;

	begin_round(round);
	for (pair = hosts; pair < end; pair += 2)
		queue_request(round, pair[1], "reflect", &all[pair[0]].node,
			      NULL);
	send_requests(round);
	for (pair = hosts; pair < end; pair += 2)
		if (round->states[pair[1]].reply)
			queue_request(
				round, pair[0], "echoes", &all[pair[1]].node,
				json_object_get(round->states[pair[1]].reply,
						"ports"));
	run_loads(round);
	for (pair = hosts; pair < end; pair += 2) {
		double gbps = rate_of(round, pair[0]);

		for (u32 i = 0; i < 2; i++)
			raise_rate(&all[pair[i]].node, gbps,
				   round->states[pair[i]].reason);
		if (round->states[pair[1]].reply)
			queue_request(round, pair[1], NULL, NULL, NULL);
	}
	send_requests(round);
}

static int slowest_first(const void *a, const void *b, void *hosts)
{
	const struct inventory_host *all = hosts;
	u32 left = *(const u32 *)a, right = *(const u32 *)b;

	return plan_ascending(&all[left].node.gbps, &all[right].node.gbps) ?:
		       (int)left - (int)right;
}

/*
 * First pairs each host with the next. A fast host may have had a slow partner,
 * so each host of the slower half is then paired with one of the faster half.
 */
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
	/*
	 * With an odd count the middle host has no partner, and gets a third
	 * round.
	 */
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

/* Makes @endpoint the target of all its hosts, unless one already has a target. */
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
			queue_request(round, i, "sums",
				      &inventory->endpoints[target[i]].node,
				      NULL);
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
		endpoint->wrong |= !!number_at(round->states[i].reply, "wrong");
		if (!gbps)
			ina_explain(endpoint->node.reason, 0, "from %s: %s",
				    inventory->hosts[i].node.name,
				    round->states[i].reason);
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
		       const struct remote_client *client, u32 ms)
{
	struct round round = { inventory, client, ms,
			       .states =
				       must_alloc(inventory->host_count,
						  sizeof(struct host_state)) };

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
	free(round.states);
}
