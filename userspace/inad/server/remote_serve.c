// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include <control/info.h>
#include <inad/host/agent.h>
#include <inad/host/flow.h>
#include <inad/joins/plans.h>
#include <inad/joins/session.h>
#include <inad/load/load.h>
#include <inad/net/netns.h>
#include <inad/switch/datapath.h>
#include <inad/switch/switch.h>
#include <inad/xdp/interface.h>

#include "remote_serve.h"
#include "report.h"

/* The most neighbours in one request. Each costs two netlink calls. */
#define TOWARD_MAX 4096

static json_t *error_reply(const char *reason)
{
	return json_pack("{so}", "error", text_to_json(reason));
}

/* The plan's id for each flow that follows one. */
static json_t *planned_flows(void)
{
	json_t *list = json_array();
	const struct flow *flow;

	LIST_FOREACH(flow, &flows, link)
		if (flow->plan)
			json_array_append_new(list, plan_id_json(flow->plan));
	return list;
}

static json_t *plan_status(void)
{
	return json_pack("{sb so so}", "host", config.host.on, "plans",
			 plans_report(), "flows", planned_flows());
}

static json_t *follow_plans(void)
{
	jobs_refresh();
	flows_refresh();
	return plan_status();
}

static json_t *apply(json_t *request)
{
	char error[INA_ERROR_BYTES];

	if (plans_apply(json_object_get(request, "plans"), error))
		return error_reply(error);
	return follow_plans();
}

static json_t *withdraw(json_t *request)
{
	u32 count = plans_withdraw(json_object_get(request, "hosts"));
	json_t *reply = follow_plans();

	json_object_set_new(reply, "withdrawn", json_integer(count));
	return reply;
}

static void take_link(const struct nlmsghdr *message, void *report)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr[IFLA_STATS64 + 1];
	struct rtnl_link_stats64 stats;

	netlink_parse(message, sizeof(*header), attr, ARRAY_SIZE(attr));
	netlink_copy(attr[IFLA_STATS64], &stats, sizeof(stats));
	*(json_t **)report = json_pack("{si sI sI}", "interface",
				       header->ifi_index, "sent",
				       (json_int_t)stats.tx_bytes, "received",
				       (json_int_t)stats.rx_bytes);
}

/*
 * The byte counters of the interface toward an address. If the route ends at a
 * bridge, this uses the port on which XDP saw that neighbour's joins.
 */
static json_t *interface_toward(const char *text)
{
	json_t *report = json_null();
	struct ifinfomsg *header;
	struct ina_addr addr;
	struct route route;
	u32 index;

	if (!text || !ina_ip_parse(text, &addr) ||
	    netns_route(own_netns, NULL, &addr, &route))
		return report;
	index = route.ifindex;
	if (interface_is_bridge(index))
		index = datapath_port_toward(&addr) ?: index;
	header = mnl_nlmsg_put_extra_header(netlink_begin(own_netns->routes,
							  RTM_GETLINK, 0),
					    sizeof(*header));
	header->ifi_index = index;
	if (!interface_is_bridge(index))
		netlink_call(own_netns->routes, take_link, &report);
	return report;
}

static json_t *measure(json_t *request)
{
	json_t *toward = json_object_get(request, "toward");
	json_t *reply, *list, *address;
	size_t i;

	if (json_array_size(toward) > TOWARD_MAX)
		return error_reply("it asks about too many neighbours");
	reply = plan_status();
	list = json_array();
	json_array_foreach(toward, i, address)
		json_array_append_new(
			list, interface_toward(json_string_value(address)));
	json_object_set_new(reply, "interfaces", list);
	json_object_set_new(reply, "ns", json_integer(ina_now_ns()));
	return reply;
}

/* The status, plus the switches above this host and the machines that joined here. */
static json_t *describe(json_t *request)
{
	json_t *above = json_array(), *joiners = json_array();
	json_t *reply = report_status();

	for (u32 i = 0; i < config.host.aboves; i++)
		json_array_append_new(
			above, json_string(ina_ip_text(&config.host.above[i])));
	for (u32 i = 0; session_joiner(i); i++)
		json_array_append_new(
			joiners, json_string(ina_ip_text(session_joiner(i))));
	json_object_set_new(reply, "above", above);
	json_object_set_new(reply, "joiners", joiners);
	return reply;
}

json_t *remote_serve(json_t *request)
{
	static const struct {
		const char *name;
		json_t *(*run)(json_t *request);
	} commands[] = {
		{ "apply", apply },	{ "withdraw", withdraw },
		{ "measure", measure }, { "describe", describe },
		{ "load", load_serve },
	};
	const char *name =
		json_string_value(json_object_get(request, "command")) ?: "";

	for (u32 i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return commands[i].run(request);
	return error_reply("inad " INA_VERSION " does not know the request");
}
