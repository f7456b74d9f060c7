// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "leases.h"
#include "own_agent.h"
#include "util/clock.h"
#include "util/net/lookup.h"
#include "util/private_fd.h"
#include "util/text.h"

/* The flow then opens with the names that have resolved, and gets the rest later. */
#define FIRST_ANSWER_WITHIN (2000 * INA_MS)

enum {
	POLL_ENGINE,
	POLL_JOINS,
	POLL_LOOKUPS
};

struct ina_own_agent {
	pthread_t thread;
	int engine;
	const struct ina_user_endpoints *list;
	struct ina_lookup lookup[INA_ENDPOINTS_MAX]; /* for each of @list */
	struct ina_leases leases;
	/* As last sent; all zeros before. */
	struct ina_agent_grant grant;
	struct ina_agent_routes routes;
};

static bool is_listed(const struct ina_addr *list, u32 count,
		      const struct ina_addr *addr)
{
	while (count--)
		if (!memcmp(&list[count], addr, sizeof(*addr)))
			return true;
	return false;
}

static void join_addresses(struct ina_own_agent *agent)
{
	bool v4 = ina_addr_is_v4(&agent->leases.claim.addr);
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u32 count = 0;

	for (u32 i = 0; i < agent->list->count; i++) {
		const struct ina_lookup_answer *last = &agent->lookup[i].last;

		for (u32 j = 0; j < last->count; j++) {
			struct ina_addr addr = last->addr[j];

			addr.port = htons(agent->list->of[i].port);
			if (count < INA_ENDPOINTS_MAX &&
			    ina_addr_is_v4(&addr) == v4 &&
			    !is_listed(endpoint, count, &addr))
				endpoint[count++] = addr;
		}
	}
	ina_leases_set(&agent->leases, endpoint, count);
}

/* Leaves @reason alone while some endpoint may take the flow. */
static void explain_no_switch(const struct ina_own_agent *agent, char *reason)
{
	const struct ina_leases *leases = &agent->leases;
	const char *failure = ina_lookup_failure(&agent->lookup[0]);
	u32 refusal = leases->of[0].refusal;

	for (u32 i = 0; i < leases->count; i++)
		if (!leases->of[i].refusal)
			return;
	if (leases->count)
		snprintf(
			reason, INA_REASON_BYTES, "%.47s refuses the job: %s",
			ina_addr_text(&leases->of[0].endpoint),
			refusal == JOIN_REFUSED_KEY ?
				"its INA_KEY or job-key file is not this rank's" :
				refusal_text(refusal));
	else if (failure)
		snprintf(reason, INA_REASON_BYTES,
			 "cannot resolve %.48s of INA_ENDPOINTS: %s",
			 agent->lookup[0].name, failure);
	else
		snprintf(reason, INA_REASON_BYTES,
			 "INA_ENDPOINTS has no IPv%d address",
			 ina_addr_is_v4(&leases->claim.addr) ? 4 : 6);
}

static void send_if_changed(int fd, void *sent, const void *now, size_t size)
{
	if (memcmp(sent, now, size) && send(fd, now, size, MSG_NOSIGNAL) > 0)
		memcpy(sent, now, size);
}

static void tell_engine(struct ina_own_agent *agent)
{
	struct ina_agent_grant grant = {
		.type = INA_AGENT_GRANT,
		.no_fast_path = "with INA_ENDPOINTS a flow does not use inad",
		.routes_follow = true,
		.version = INA_AGENT_VERSION,
	};
	struct ina_agent_routes routes = { .type = INA_AGENT_ROUTES,
					   .endpoints = agent->leases.count,
					   .by_capacity = true };

	/* The first guess is that jobs share an endpoint's link equally. */
	for (u32 i = 0; i < routes.endpoints; i++) {
		const struct ina_lease *lease = &agent->leases.of[i];

		routes.endpoint[i] = lease->endpoint;
		routes.capacity[i] =
			agent->list->capacity / (lease->jobs ?: 1) ?: 1;
	}
	explain_no_switch(agent, grant.no_switch);
	send_if_changed(agent->engine, &agent->grant, &grant, sizeof(grant));
	send_if_changed(agent->engine, &agent->routes, &routes, sizeof(routes));
}

/* A numeric address is looked up only until it has been read. */
static void look_up(struct ina_own_agent *agent)
{
	for (u32 i = 0; i < agent->list->count; i++)
		if (!agent->lookup[i].last.count ||
		    ina_lookup_name_valid(agent->lookup[i].name))
			ina_lookup_start(&agent->lookup[i]);
}

static bool is_looking_up(const struct ina_own_agent *agent)
{
	for (u32 i = 0; i < agent->list->count; i++)
		if (agent->lookup[i].fd >= 0)
			return true;
	return false;
}

/* Returns false once the flow has ended. */
static bool handle_events(struct ina_own_agent *agent, u64 wait)
{
	struct pollfd fds[POLL_LOOKUPS + INA_ENDPOINTS_MAX] = {
		[POLL_ENGINE] = { agent->engine, POLLRDHUP },
		[POLL_JOINS] = { agent->leases.udp, POLLIN },
	};
	struct pollfd *lookups = fds + POLL_LOOKUPS;
	u32 count = agent->list->count;

	for (u32 i = 0; i < count; i++)
		lookups[i] = (struct pollfd){ agent->lookup[i].fd, POLLIN, 0 };
	poll(fds, POLL_LOOKUPS + count, (wait + INA_MS - 1) / INA_MS);
	if (fds[POLL_JOINS].revents)
		ina_leases_receive(&agent->leases, ina_now_ns());
	for (u32 i = 0; i < count; i++)
		if (lookups[i].revents && ina_lookup_finish(&agent->lookup[i]))
			join_addresses(agent);
	return !fds[POLL_ENGINE].revents;
}

static void *serve(void *arg)
{
	u64 now = ina_now_ns(), grant_by = now + FIRST_ANSWER_WITHIN;
	u64 look_up_at = now, wake_at;
	struct ina_own_agent *agent = arg;

	do {
		now = ina_now_ns();
		if (now >= look_up_at) {
			look_up(agent);
			look_up_at = now + INA_LOOKUP_SECONDS * 1000 * INA_MS;
		}
		wake_at = ina_leases_renew(&agent->leases, now);
		wake_at = ina_min(wake_at, look_up_at);
		if (agent->grant.type || now >= grant_by ||
		    !is_looking_up(agent))
			tell_engine(agent);
		else
			wake_at = ina_min(wake_at, grant_by);
	} while (handle_events(agent, wake_at - now));
	ina_leases_set(&agent->leases, NULL, 0);
	return NULL;
}

static struct ina_own_agent *new_agent(const struct ina_user_endpoints *list,
				       const struct ina_agent_flow *flow)
{
	struct ina_own_agent *agent = calloc(1, sizeof(*agent));

	if (!agent)
		return NULL;
	agent->engine = -1;
	agent->list = list;
	for (u32 i = 0; i < list->count; i++) {
		strcpy(agent->lookup[i].name, list->of[i].host);
		agent->lookup[i].fd = -1;
	}
	agent->leases.list = list;
	agent->leases.claim = join_claim_of(
		flow->job, &flow->params, flow->rank, &flow->local, geteuid());
	return agent;
}

static void free_agent(struct ina_own_agent *agent)
{
	for (u32 i = 0; i < agent->list->count; i++)
		ina_lookup_stop(&agent->lookup[i]);
	ina_fd_close(&agent->leases.udp);
	ina_fd_close(&agent->engine);
	free(agent);
}

/* Returns the engine's end of the connection, or a negative errno. */
static int start_thread(struct ina_own_agent *agent)
{
	static const struct ina_affinity anywhere;
	int pair[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK,
		       0, pair))
		return -errno;
	agent->engine = ina_fd_keep(pair[0]);
	err = ina_thread_start(&agent->thread, "ina-joins", &anywhere, serve,
			       agent);
	if (!err)
		return pair[1];
	close(pair[1]);
	return -err;
}

int ina_own_agent_start(const struct ina_user_endpoints *list,
			const struct ina_agent_flow *flow,
			const struct ina_tunables *tune, const char *ifname,
			struct ina_own_agent **agent)
{
	struct ina_own_agent *new = new_agent(list, flow);
	bool v4 = ina_addr_is_v4(&flow->local);
	int udp, result;

	if (!new)
		return -ENOMEM;
	udp = ina_fd_keep(ina_udp_open(v4, ifname));
	new->leases.udp = udp;
	result = udp < 0 ? udp : ina_udp_bind_rank_port(udp, v4, tune);
	result = result ?: start_thread(new);
	if (result < 0)
		free_agent(new);
	else
		*agent = new;
	return result;
}

void ina_own_agent_stop(struct ina_own_agent **agent)
{
	if (!*agent)
		return;
	shutdown((*agent)->engine, SHUT_RD);
	pthread_join((*agent)->thread, NULL);
	free_agent(*agent);
	*agent = NULL;
}
