// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Flows that ina.ko owns, in inad's network namespace. */
#include <errno.h>
#include <linux/ina_netlink.h>
#include <sys/mman.h>
#include <unistd.h>

#include <core/transfer/flow.h>
#include <inad/host/agent.h>
#include <inad/host/fast_path.h>
#include <inad/host/flow.h>
#include <inad/host/info_poll.h>
#include <inad/inad.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <util/must.h>

#include "module.h"

struct module_flow {
	LIST_ENTRY(module_flow) link;
	struct flow flow;
	u32 id; /* the module's */
	bool waiting, fast, open, listed;
	bool by_admin; /* an administrator had set its routes when last read */
};

LIST_HEAD(module_flows, module_flow);

struct netlink *module_link;
static struct module_flows known;
static const struct owner owner;

static struct module_flow *module_of(struct flow *flow)
{
	return container_of(flow, struct module_flow, flow);
}

static struct module_flow *find(u32 id)
{
	struct module_flow *each;

	LIST_FOREACH(each, &known, link)
		if (each->id == id)
			return each;
	return NULL;
}

static void forget(struct module_flow *gone)
{
	if (gone->open)
		flow_close(&gone->flow);
	LIST_REMOVE(gone, link);
	free(gone);
}

static struct nlmsghdr *begin(u8 command, u32 id)
{
	struct nlmsghdr *request = netlink_command(module_link, command, 0);

	mnl_attr_put_u32(request, INA_A_FLOW_ID, id);
	return request;
}

static int set_flow(struct flow *flow, void *memory)
{
	struct nlmsghdr *request = begin(INA_CMD_FLOW_SET, module_of(flow)->id);
	const struct ina_agent_routes *routes = &flow->routes;

	if (memory)
		mnl_attr_put_u64(request, INA_A_FLOW_MEMORY, (uintptr_t)memory);
	if (module_of(flow)->open)
		mnl_attr_put(request, INA_A_FLOW_LABELS, sizeof(routes->labels),
			     &routes->labels);
	if (module_of(flow)->open && !flow->own_routes) {
		mnl_attr_put(request, INA_A_FLOW_ENDPOINTS,
			     routes->endpoints * sizeof(*routes->endpoint),
			     routes->endpoint);
		mnl_attr_put_u32(request, INA_A_FLOW_ORIGIN, INA_ORIGIN_DAEMON);
		if (routes->endpoints && routes->by_reducer)
			mnl_attr_put(request, INA_A_FLOW_BY_REDUCER, 0, "");
		if (routes->endpoints && routes->by_capacity)
			mnl_attr_put(request, INA_A_FLOW_CAPACITIES,
				     routes->endpoints * sizeof(u32),
				     routes->capacity);
		else if (routes->endpoints)
			mnl_attr_put(request, INA_A_FLOW_ROUTE,
				     sizeof(routes->route), routes->route);
		if (routes->endpoints && routes->by_reducer)
			mnl_attr_put(request, INA_A_FLOW_BACK,
				     sizeof(routes->back), routes->back);
		if (routes->has_layout)
			mnl_attr_put(request, INA_A_FLOW_GROUPS,
				     sizeof(routes->layout), &routes->layout);
		if (flow->shared && !flow->rank)
			mnl_attr_put(request, INA_A_FLOW_REDUCERS,
				     sizeof(flow->reducer), flow->reducer);
	}
	mnl_attr_put_strz(request, INA_A_FLOW_NO_FAST_PATH, flow->no_fast_path);
	mnl_attr_put_strz(request, INA_A_FLOW_NO_SWITCH, flow->no_switch);
	return netlink_call(module_link, NULL, NULL);
}

static void send_routes(struct flow *flow)
{
	int error = set_flow(flow, NULL);

	if (error && error != -ENOENT)
		log_job("flow %u: the module refuses its routes: %s", flow->id,
			module_link->error);
}

static int tune(struct flow *flow, const char *name, u32 value)
{
	struct nlmsghdr *request = begin(INA_CMD_FLOW_SET, module_of(flow)->id);
	struct nlattr *nest = mnl_attr_nest_start(request, INA_A_FLOW_TUNABLE);

	mnl_attr_put_strz(request, INA_A_TUNABLE_NAME, name);
	mnl_attr_put_u32(request, INA_A_TUNABLE_VALUE, value);
	mnl_attr_nest_end(request, nest);
	return netlink_call(module_link, NULL, NULL);
}

static void take_info(const struct nlmsghdr *message, void *flow)
{
	const struct nlattr *attr[INA_A_FLOW_MAX + 1];
	struct ina_spread_info spread;
	struct ina_info info;

	netlink_parse(message, GENL_HDRLEN, attr, ARRAY_SIZE(attr));
	netlink_copy(attr[INA_A_FLOW_INFO], &info, sizeof(info));
	netlink_copy(attr[INA_A_FLOW_SPREAD], &spread, sizeof(spread));
	flow_set_info(flow, &info, &spread);
}

static void ask(struct flow *flow)
{
	begin(INA_CMD_FLOW_GET, module_of(flow)->id);
	netlink_call(module_link, take_info, flow);
}

static void evict(struct flow *flow)
{
	flow_close(flow);
	module_of(flow)->open = false;
}

static const struct owner owner = { "module", send_routes, tune, ask, evict };

static u32 dscp_of(const struct nlmsghdr *message)
{
	const struct nlattr *attr[INA_A_TUNABLE_MAX + 1], *nest;

	mnl_attr_for_each(nest, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(nest) != INA_A_FLOW_TUNABLE)
			continue;
		netlink_parse_nest(nest, attr, ARRAY_SIZE(attr));
		if (!strcmp(netlink_string(attr[INA_A_TUNABLE_NAME]), "dscp"))
			return netlink_number(attr[INA_A_TUNABLE_VALUE]);
	}
	return 0;
}

/* Adds the flow in @message, if its ranks have agreed, to the list @found. */
static void take_flow(const struct nlmsghdr *message, void *found)
{
	const struct nlattr *attr[INA_A_FLOW_MAX + 1];
	struct module_flow *new;
	struct flow *flow;

	netlink_parse(message, GENL_HDRLEN, attr, ARRAY_SIZE(attr));
	if (!attr[INA_A_FLOW_TERMS])
		return;
	new = must_alloc(1, sizeof(*new));
	new->id = netlink_number(attr[INA_A_FLOW_ID]);
	new->waiting = attr[INA_A_FLOW_WAITING];
	new->fast = attr[INA_A_FLOW_FAST_PATH];
	new->by_admin = attr[INA_A_FLOW_ORIGIN] &&
			netlink_number(attr[INA_A_FLOW_ORIGIN]) ==
				INA_ORIGIN_ADMIN;
	flow = &new->flow;
	flow->routes.by_reducer = !!attr[INA_A_FLOW_BY_REDUCER];
	flow->wants_fast_path = attr[INA_A_FLOW_WANTS_FAST_PATH];
	flow->owner = &owner;
	flow->netns = own_netns;
	flow->device = -1;
	flow->uid = netlink_number(attr[INA_A_FLOW_UID]);
	flow->pid = netlink_number(attr[INA_A_FLOW_PID]);
	if (attr[INA_A_FLOW_NUMA_NODE])
		flow->node = netlink_number(attr[INA_A_FLOW_NUMA_NODE]) + 1;
	flow->job = netlink_number(attr[INA_A_FLOW_JOB]);
	flow->rank = netlink_number(attr[INA_A_FLOW_RANK]);
	flow->layout = netlink_number(attr[INA_A_FLOW_LAYOUT]);
	flow->dscp = dscp_of(message);
	flow->own_tenancy = tenancy_from_netlink(attr[INA_A_FLOW_TENANCY]);
	netlink_copy(attr[INA_A_FLOW_TERMS], &flow->params,
		     sizeof(flow->params));
	netlink_copy(attr[INA_A_FLOW_LOCAL], &flow->local, sizeof(flow->local));
	netlink_copy(attr[INA_A_FLOW_PEERS], flow->peer, sizeof(flow->peer));
	netlink_copy(attr[INA_A_FLOW_ENDPOINTS], flow->routes.endpoint,
		     sizeof(flow->routes.endpoint));
	netlink_copy(attr[INA_A_FLOW_ROUTE], flow->routes.route,
		     sizeof(flow->routes.route));
	while (flow->routes.endpoints < INA_ENDPOINTS_MAX &&
	       flow->routes.endpoint[flow->routes.endpoints].port)
		flow->routes.endpoints++;
	LIST_INSERT_HEAD((struct module_flows *)found, new, link);
}

/* The module pins the pages, so neither mapping nor descriptor need stay. */
static bool offer_memory(struct flow *flow)
{
	int fd = fast_path_grant(flow), error;
	void *memory;

	if (fd < 0)
		return false;
	memory = mmap(NULL, sizeof(struct ina_memory), PROT_READ | PROT_WRITE,
		      MAP_SHARED, fd, 0);
	error = memory == MAP_FAILED ? -errno : set_flow(flow, memory);
	close(fd);
	if (memory != MAP_FAILED)
		munmap(memory, sizeof(struct ina_memory));
	if (!error)
		return true;
	set_reason(flow->no_fast_path, "the module took no memory: %.96s",
		   memory == MAP_FAILED ? strerror(-error) :
					  module_link->error);
	log_job("flow %u has no fast path: %s", flow->id, flow->no_fast_path);
	fast_path_release(flow);
	return false;
}

/* Adopts routes that an administrator set, which inad then leaves unchanged. */
static void follow_routes(struct flow *flow,
			  const struct ina_agent_routes *routes)
{
	flow->own_routes = true;
	flow->routes = *routes;
	flow_route(flow);
}

static void follow_tenancy(struct flow *flow, const struct tenancy *tenancy)
{
	if (!memcmp(&flow->own_tenancy, tenancy, sizeof(*tenancy)))
		return;
	flow->own_tenancy = *tenancy;
	flow_route(flow);
}

static void serve(struct module_flow *new)
{
	struct ina_agent_routes found = new->flow.routes;
	struct flow *flow = &new->flow;

	LIST_INSERT_HEAD(&known, new, link);
	new->open = flow_open(flow);
	if (new->open &&new->by_admin)
		follow_routes(flow, &found);
	if (new->open &&new->fast)
		fast_path_adopt(flow, -1);
	else if (new->open && !new->waiting)
		set_reason(flow->no_fast_path, "the flow started without one");
	else if (new->open && offer_memory(flow))
		return;
	send_routes(flow);
}

int module_read_flows(u32 id)
{
	struct module_flow *each, *next, *old;
	struct module_flows found = {};
	int error;

	if (id)
		begin(INA_CMD_FLOW_GET, id);
	else
		netlink_command(module_link, INA_CMD_FLOW_GET, NLM_F_DUMP);
	error = netlink_call(module_link, take_flow, &found);
	if (!error && !id) {
		LIST_FOREACH(each, &found, link)
			if (find(each->id))
				find(each->id)->listed = true;
		list_for_each_entry_safe(each, next, &known) {
			if (each->listed)
				each->listed = false;
			else
				forget(each);
		}
	}
	list_for_each_entry_safe(each, next, &found) {
		old = find(each->id);
		if (!old) {
			serve(each);
			continue;
		}
		if (old->open && each->by_admin)
			follow_routes(&old->flow, &each->flow.routes);
		if (old->open) {
			follow_tenancy(&old->flow, &each->flow.own_tenancy);
			flow_set_dscp(&old->flow, each->flow.dscp);
		}
		free(each);
	}
	return error;
}

void module_end(u32 id, const struct nlattr *info)
{
	struct module_flow *each;

	LIST_FOREACH(each, &known, link)
		if (each->id == id && info)
			netlink_copy(info, &each->flow.info,
				     sizeof(each->flow.info));
	module_forget(id);
}

void module_forget(u32 id)
{
	struct module_flow *each, *next;

	list_for_each_entry_safe(each, next, &known)
		if (!id || each->id == id)
			forget(each);
}

/* flow-set checks privilege before it looks the flow up, so id 0 tests for it. */
bool module_may_set_flows(void)
{
	begin(INA_CMD_FLOW_SET, 0);
	return netlink_call(module_link, NULL, NULL) != -EPERM;
}
