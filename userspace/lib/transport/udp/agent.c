// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The engine's side of control/rank/agent_abi.h. A flow works without any of it. */

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "agent.h"
#include "loop.h"
#include "util/clock.h"
#include "util/private_fd.h"
#include "util/text.h"
#include "lib/transport/inad_socket.h"
#include "control/rank/tune.h"

#define ANSWER_WITHIN (5000 * INA_MS)
#define RETRY_GAP (200 * INA_MS)
#define STOP_CHECK_MS 20

union agent_message {
	__u32 type;
	struct ina_agent_grant grant;
	struct ina_agent_routes routes;
	struct ina_agent_tune tune;
};

union two_descriptors {
	struct cmsghdr align;
	char space[CMSG_SPACE(2 * sizeof(int))];
};

static struct ina_agent_flow describe(const struct ina_engine *engine,
				      u32 flags)
{
	const struct ina_handshake *hs = &engine->host.hs;
	struct ina_agent_flow flow = {
		.type = INA_AGENT_FLOW,
		.flags = flags,
		.version = INA_AGENT_VERSION,
		.layout = INA_FLOW_LAYOUT,
		.job = hs->id,
		.rank = hs->rank,
		.node = engine->affinity.node,
		.params = hs->params,
		.local = engine->local,
		.dscp = engine->host.tune.dscp,
	};

	if (engine->wants_fast_path)
		flow.flags |= INA_AGENT_WANTS_FAST_PATH;
	memcpy(flow.peer, hs->peer, sizeof(flow.peer));
	return flow;
}

static int send_flow(struct ina_engine *engine, int agent, u32 flags)
{
	struct ina_agent_flow flow = describe(engine, flags);
	int fds[] = { engine->udp, engine->memory_fd };
	size_t size = (engine->memory_fd < 0 ? 1 : 2) * sizeof(int);
	union two_descriptors control = {};
	struct iovec iov = { &flow, sizeof(flow) };
	struct msghdr message = { .msg_iov = &iov,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = CMSG_SPACE(size) };

	control.align.cmsg_level = SOL_SOCKET;
	control.align.cmsg_type = SCM_RIGHTS;
	control.align.cmsg_len = CMSG_LEN(size);
	memcpy(CMSG_DATA(&control.align), fds, size);
	return sendmsg(agent, &message, MSG_NOSIGNAL) < 0 ? -errno : 0;
}

static int start_own_agent(struct ina_engine *engine)
{
	struct ina_agent_flow flow = describe(engine, 0);

	ina_own_agent_stop(&engine->own_agent);
	return ina_own_agent_start(&engine->endpoints, &flow,
				   &engine->host.tune, engine->ifname,
				   &engine->own_agent);
}

/*
 * Tells inad, or the rank's own agent, of the flow. Returns the connection or a
 * negative errno. A stopped inad gives -EBUSY, and is not sent the flow's
 * socket, which would keep the port taken while it lay in the queue.
 */
static int announce(struct ina_engine *engine, u32 flags)
{
	int agent, err;

	if (engine->endpoints.count && !engine->idle)
		return start_own_agent(engine);
	if (ina_inad_is_stopped(engine->agent_pid))
		return -EBUSY;
	agent = ina_inad_connect(engine->agent_path, &engine->agent_pid);
	if (agent < 0)
		return agent;
	err = ina_inad_is_stopped(engine->agent_pid) ?
		      -EBUSY :
		      send_flow(engine, agent, flags);
	if (!err)
		return agent;
	close(agent);
	return err;
}

/* Takes one message, and its descriptor if @fd is given. */
static int receive(int agent, union agent_message *body, int *fd)
{
	union two_descriptors control;
	struct iovec iov = { body, sizeof(*body) };
	struct msghdr message = { .msg_iov = &iov, .msg_iovlen = 1 };
	struct cmsghdr *rights;
	ssize_t size;

	if (fd) {
		message.msg_control = &control;
		message.msg_controllen = CMSG_LEN(sizeof(*fd));
	}
	memset(body, 0, sizeof(*body));
	size = recvmsg(agent, &message, MSG_CMSG_CLOEXEC);
	if (size < 0)
		return -errno;
	rights = CMSG_FIRSTHDR(&message);
	if (fd && rights && rights->cmsg_type == SCM_RIGHTS)
		memcpy(fd, CMSG_DATA(rights), sizeof(*fd));
	return size ? 0 : -ECONNRESET;
}

static int await(struct ina_engine *engine, int agent, u32 type,
		 union agent_message *body, int *fd, u64 deadline)
{
	struct pollfd poller = { .fd = agent, .events = POLLIN };

	for (u64 now = ina_now_ns(); now < deadline; now = ina_now_ns()) {
		int err;

		if (poll(&poller, 1, STOP_CHECK_MS) <= 0) {
			if (ina_inad_is_stopped(engine->agent_pid))
				return -EBUSY;
			continue;
		}
		err = receive(agent, body, fd && *fd < 0 ? fd : NULL);
		if (err || body->type == type)
			return err;
	}
	return -ETIMEDOUT;
}

static void copy_reason(char *to, const char *from)
{
	snprintf(to, INA_REASON_BYTES, "%.*s", INA_REASON_BYTES - 1, from);
}

static int await_offer(struct ina_engine *engine, struct ina_agent_offer *offer)
{
	u64 deadline = ina_now_ns() + ANSWER_WITHIN;
	union agent_message body;
	int err = await(engine, offer->agent, INA_AGENT_GRANT, &body,
			&offer->memory_fd, deadline);

	if (err)
		return err;
	if (body.grant.version != INA_AGENT_VERSION) {
		snprintf(
			engine->owner.no_switch, INA_REASON_BYTES,
			"inad speaks version %u, and this libina version %d; use both from the same release",
			body.grant.version ?: 1, INA_AGENT_VERSION);
		return -EPROTO;
	}
	copy_reason(engine->owner.no_fast_path, body.grant.no_fast_path);
	copy_reason(engine->owner.no_switch, body.grant.no_switch);
	/* Routes that come after the deadline are taken by the engine's thread. */
	if (body.grant.routes_follow &&
	    !await(engine, offer->agent, INA_AGENT_ROUTES, &body, NULL,
		   deadline))
		offer->routes = body.routes;
	return 0;
}

/* All users share inad's backlog, so it may be full for a moment. */
static int announce_new(struct ina_engine *engine)
{
	u64 deadline = ina_now_ns() + ANSWER_WITHIN;
	int agent;

	while ((agent = announce(engine, 0)) == -EAGAIN &&
	       ina_now_ns() < deadline)
		poll(NULL, 0, 1);
	return agent;
}

void ina_agent_ask(struct ina_engine *engine, struct ina_agent_offer *offer)
{
	struct ina_owner *owner = &engine->owner;
	int err;

	*offer = (struct ina_agent_offer){ .agent = -1, .memory_fd = -1 };
	snprintf(engine->agent_path, sizeof(engine->agent_path), "%s",
		 ina_inad_path());
	engine->idle &= ina_handshake_on_one_host(&engine->host.hs);
	if (engine->idle) {
		copy_reason(owner->no_switch, "all ranks are on one host");
		copy_reason(owner->no_fast_path, owner->no_switch);
		return;
	}
	err = announce_new(engine);
	if (err >= 0) {
		offer->agent = err;
		err = await_offer(engine, offer);
	}
	if (!err)
		return;
	if (offer->agent >= 0)
		close(offer->agent);
	if (offer->memory_fd >= 0)
		close(offer->memory_fd);
	offer->agent = -1;
	offer->memory_fd = -1;
	offer->stopped = err == -EBUSY;
	if (offer->stopped)
		snprintf(owner->no_switch, sizeof(owner->no_switch),
			 "inad is stopped; continue it with kill -CONT %d",
			 engine->agent_pid);
	else if (engine->endpoints.count)
		snprintf(owner->no_switch, sizeof(owner->no_switch),
			 "cannot join INA_ENDPOINTS: %s", strerror(-err));
	else if (err != -EPROTO)
		snprintf(owner->no_switch, sizeof(owner->no_switch),
			 "no inad at %.80s: %s", engine->agent_path,
			 strerror(-err));
	copy_reason(owner->no_fast_path, owner->no_switch);
}

void ina_agent_take_routes(struct ina_engine *engine,
			   const struct ina_agent_routes *routes)
{
	const struct ina_host_routes given = {
		.endpoint = routes->endpoint,
		.endpoints = routes->endpoints,
		.capacity = routes->by_capacity ? routes->capacity : NULL,
		.route = routes->route,
		.by_reducer = routes->by_reducer,
		.back = routes->back,
		.groups = routes->has_layout ? &routes->layout : NULL,
	};

	if (routes->endpoints > INA_ENDPOINTS_MAX)
		return;
	ina_engine_lock_flow(engine);
	ina_host_set_routes(&engine->host, &given);
	ina_host_label(&engine->host, &routes->labels);
	if (routes->has_shares)
		ina_host_share(&engine->host, routes->reducer);
	ina_engine_unlock_flow(engine);
}

static void take_grant(struct ina_engine *engine,
		       const struct ina_agent_grant *grant)
{
	engine->fast = engine->memory_fd >= 0 && !*grant->no_fast_path;
	/* Once the flow is open, its user reads the reason without a lock. */
	if (ina_host_state(&engine->host) < INA_STATE_OPEN)
		copy_reason(engine->owner.no_switch, grant->no_switch);
}

static void take_tunable(struct ina_engine *engine, struct ina_agent_tune *set)
{
	struct ina_tunables tune = engine->host.tune;
	char error[INA_ERROR_BYTES];

	set->name[sizeof(set->name) - 1] = '\0';
	set->value[sizeof(set->value) - 1] = '\0';
	if (ina_tune_set(&tune, set->name, set->value, error))
		return;
	ina_udp_set_dscp(engine->udp, tune.dscp);
	ina_engine_lock_flow(engine);
	ina_host_tune(&engine->host, &tune);
	ina_engine_unlock_flow(engine);
}

void ina_agent_send_info(struct ina_engine *engine)
{
	struct ina_agent_info answer = { .type = INA_AGENT_INFO };

	ina_engine_info(engine, &answer.info);
	ina_engine_lock_flow(engine);
	ina_host_spread_info(&engine->host, &answer.spread);
	ina_engine_unlock_flow(engine);
	send(engine->agent, &answer, sizeof(answer), MSG_NOSIGNAL);
}

void ina_agent_serve(struct ina_engine *engine)
{
	union agent_message body;
	int err = receive(engine->agent, &body, NULL);

	/* An inad of another version has taken the place of the first. */
	if (!err && body.type == INA_AGENT_GRANT &&
	    body.grant.version != INA_AGENT_VERSION) {
		engine->agent_retry_at = ina_now_ns() + ANSWER_WITHIN;
		err = -EPROTO;
	}
	if (err && err != -EAGAIN)
		ina_fd_close(&engine->agent);
	if (err)
		return;
	if (body.type == INA_AGENT_GRANT)
		take_grant(engine, &body.grant);
	else if (body.type == INA_AGENT_ROUTES)
		ina_agent_take_routes(engine, &body.routes);
	else if (body.type == INA_AGENT_TUNE)
		take_tunable(engine, &body.tune);
	else if (body.type == INA_AGENT_ASK)
		ina_agent_send_info(engine);
}

void ina_agent_retry(struct ina_engine *engine)
{
	u64 now;

	if (!engine->wants_agent || engine->agent >= 0)
		return;
	now = ina_now_ns();
	if (now < engine->agent_retry_at)
		return;
	engine->agent_retry_at = now + RETRY_GAP;
	ina_fd_keep_in(&engine->agent, announce(engine, INA_AGENT_RUNNING));
}

void ina_agent_tell_idle(struct ina_engine *engine)
{
	int agent;

	pthread_mutex_lock(&engine->mutex);
	agent = announce(engine, INA_AGENT_RUNNING);
	engine->wants_agent = agent >= 0 || agent == -EBUSY || agent == -EAGAIN;
	ina_fd_keep_in(&engine->agent, agent);
	ina_engine_wake_thread(engine);
	pthread_mutex_unlock(&engine->mutex);
}
