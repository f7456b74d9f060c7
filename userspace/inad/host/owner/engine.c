// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <unistd.h>

#include <core/handshake/handshake.h>
#include <inad/connection/connection.h>
#include <inad/host/agent.h>
#include <inad/host/fast_path.h>
#include <inad/host/flow.h>
#include <inad/host/info_poll.h>
#include <inad/inad.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <util/must.h>
#include <util/net/cmsg.h>
#include <util/net/datagram.h>

#include "engine.h"

struct engine_flow {
	struct flow flow;
	struct connection *connection;
	bool asked, told_refused;
};

static struct engine_flow *engine_of(struct flow *flow)
{
	return container_of(flow, struct engine_flow, flow);
}

/* Does not wait: an engine that is not reading misses the message. */
static int send_message(struct flow *flow, const void *message, size_t size)
{
	int fd = engine_of(flow)->connection->watch.fd;

	return send(fd, message, size, MSG_NOSIGNAL) < 0 ? -errno : 0;
}

static void send_grant(int fd, const char *no_fast_path, const char *no_switch,
		       int memory, bool routes_follow)
{
	struct ina_agent_grant grant = { .type = INA_AGENT_GRANT,
					 .routes_follow = routes_follow,
					 .version = INA_AGENT_VERSION };
	u64 control[CMSG_SPACE(sizeof(memory)) / sizeof(u64)] = {};
	struct iovec iov = { &grant, sizeof(grant) };
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = control };

	set_reason(grant.no_fast_path, "%s", no_fast_path);
	set_reason(grant.no_switch, "%s", no_switch);
	if (memory >= 0)
		ina_cmsg_put(&msg, SOL_SOCKET, SCM_RIGHTS, &memory,
			     sizeof(memory));
	sendmsg(fd, &msg, MSG_NOSIGNAL);
}

static void grant(struct flow *flow, int memory)
{
	struct engine_flow *engine = engine_of(flow);

	send_grant(engine->connection->watch.fd, flow->no_fast_path,
		   flow->no_switch, memory, true);
	engine->told_refused = flow->refused;
}

static void send_routes(struct flow *flow)
{
	struct ina_agent_routes routes = flow->routes;

	if (flow->refused != engine_of(flow)->told_refused)
		grant(flow, -1);
	routes.has_shares = flow->shared;
	memcpy(routes.reducer, flow->reducer, sizeof(routes.reducer));
	send_message(flow, &routes, sizeof(routes));
}

static int tune(struct flow *flow, const char *name, u32 value)
{
	struct ina_agent_tune message = { .type = INA_AGENT_TUNE };

	snprintf(message.name, sizeof(message.name), "%s", name);
	snprintf(message.value, sizeof(message.value), "%u", value);
	return send_message(flow, &message, sizeof(message));
}

static void ask(struct flow *flow)
{
	u32 type = INA_AGENT_ASK;

	if (!engine_of(flow)->asked)
		engine_of(flow)->asked =
			!send_message(flow, &type, sizeof(type));
}

static void evict(struct flow *flow)
{
	connection_close(engine_of(flow)->connection);
}

static const struct owner owner = { "engine", send_routes, tune, ask, evict };

void engine_refuse(int fd, const char *reason)
{
	send_grant(fd, reason, reason, -1, false);
}

/* Whether the UDP socket @fd is what receives the datagrams for @local. */
static bool holds_port(int fd, const struct ina_addr *local)
{
	socklen_t length = sizeof(union ina_sockaddr);
	union ina_sockaddr name;
	struct ina_addr bound;

	if (!ina_socket_is_udp(fd) || getsockname(fd, &name.any, &length))
		return false;
	bound = ina_addr_from_socket(&name);
	if (!bound.port || bound.port != local->port)
		return false;
	if (!ina_ip_is_any(&bound))
		return ina_ip_equal(&bound, local);
	if (ina_addr_family(&bound) == ina_addr_family(local))
		return true;
	return ina_addr_family(&bound) == AF_INET6 &&
	       !ina_socket_get(fd, SOL_IPV6, IPV6_V6ONLY);
}

static const char *check_terms(const struct ina_agent_flow *request)
{
	const struct ina_params *params = &request->params;

	if (params->size > INA_RANKS_MAX || request->rank >= params->size ||
	    !ina_params_valid(params, params->size))
		return "its agreed parameters are not valid";
	if (!ina_ip_is_unicast(&request->local))
		return "its address is not unicast, or is link-local";
	return NULL;
}

static const char *check(struct flow *flow,
			 const struct ina_agent_flow *request, int udp)
{
	const char *reason = check_terms(request);
	struct route route;

	if (!config.host.on)
		return "its config has no [host] section";
	if (reason)
		return reason;
	if (!holds_port(udp, &request->local))
		return "it did not pass the UDP socket of its address and port";
	flow->netns = netns_of_socket(udp);
	if (!flow->netns)
		return errno == EPERM ?
			       "it is in another network namespace, and inad lacks CAP_SYS_ADMIN to go there" :
			       "it is in another network namespace, where inad cannot open a socket";
	if (netns_route(flow->netns, NULL, &request->local, &route) ||
	    !route.local)
		return "its address is not one of its network namespace";
	return NULL;
}

static bool admit(struct flow *flow, const struct ina_agent_flow *request,
		  int udp)
{
	const char *reason = check(flow, request, udp);
	bool admitted = false;

	flow->job = request->job;
	flow->rank = request->rank;
	flow->layout = request->layout;
	flow->params = request->params;
	flow->local = request->local;
	flow->local.reserved = 0;
	flow->device =
		ina_socket_get(udp, SOL_SOCKET, SO_BINDTOIFINDEX) ?:
			(int)ntohl(ina_socket_get(udp, SOL_IP, IP_UNICAST_IF));
	memcpy(flow->peer, request->peer, sizeof(flow->peer));
	if (reason)
		flow_refuse(flow, reason);
	else
		admitted = flow_open(flow);
	if (flow->netns)
		netns_put(flow->netns);
	return admitted;
}

static void end_flow(void *engine)
{
	flow_close(&((struct engine_flow *)engine)->flow);
	free(engine);
}

static void take_flow(struct connection *connection,
		      const struct ina_agent_flow *request, const int *fds)
{
	struct engine_flow *engine = must_alloc(1, sizeof(*engine));
	struct flow *flow = &engine->flow;
	int memory = -1;

	engine->connection = connection;
	flow->owner = &owner;
	flow->uid = connection->uid;
	flow->pid = connection->pid;
	flow->node = request->node;
	flow->dscp = request->dscp & INA_DSCP_MAX;
	flow->wants_fast_path = request->flags & INA_AGENT_WANTS_FAST_PATH;
	/* The engine retries when the connection closes, at its deadline. */
	if (!admit(flow, request, fds[0])) {
		engine_refuse(connection->watch.fd, flow->no_switch);
		connection_hold(connection);
		free(engine);
		return;
	}
	connection->service = engine;
	connection->end_service = end_flow;
	ina_timer_stop(&connection->deadline);
	if (!(request->flags & INA_AGENT_RUNNING))
		memory = fast_path_grant(flow);
	else if (fds[1] >= 0)
		fast_path_adopt(flow, fds[1]);
	else
		set_reason(flow->no_fast_path, "the flow started without one");
	grant(flow, memory);
	send_routes(flow);
	if (memory >= 0)
		close(memory);
}

static void refuse_version(struct connection *connection, u32 version)
{
	char reason[INA_REASON_BYTES];

	set_reason(
		reason,
		"libina speaks version %u to inad, which speaks version %d; use both from the same release",
		version ?: 1, INA_AGENT_VERSION);
	log_warn("refused a flow of uid %u: %s", connection->uid, reason);
	engine_refuse(connection->watch.fd, reason);
	connection_hold(connection);
}

void engine_serve(struct connection *connection, const void *message,
		  const int *fds)
{
	struct engine_flow *engine = connection->service;
	const struct ina_agent_flow *request = message;
	const struct ina_agent_info *answer = message;

	if (request->type == INA_AGENT_FLOW && !engine) {
		if (request->version == INA_AGENT_VERSION)
			take_flow(connection, request, fds);
		else
			refuse_version(connection, request->version);
	}
	if (answer->type == INA_AGENT_INFO && engine) {
		engine->asked = false;
		flow_set_info(&engine->flow, &answer->info, &answer->spread);
	}
}
