// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <linux/ina_netlink.h>
#include <string.h>

#include <control/info.h>
#include <control/netlink.h>
#include <core/owner/spread/spread.h>
#include <tools/operate/report.h>
#include <util/macros.h>
#include <util/net/address.h>
#include <util/text.h>

#include "module.h"
#include "tunables.h"

static int module_open(struct netlink **netlink, char error[INA_ERROR_BYTES])
{
	int err;

	*netlink = netlink_open(NETLINK_GENERIC);
	if (!*netlink) {
		ina_explain(error, 0, "cannot open netlink: %s",
			    strerror(errno));
		return -ENODEV;
	}
	err = netlink_find_family(*netlink, INA_FAMILY_NAME, NULL, NULL);
	if (!err)
		return 0;
	netlink_close(*netlink);
	if (err != -ENOENT)
		return ina_explain(error, -EIO, "cannot find the module: %s",
				   strerror(-err));
	return ina_explain(
		error, -ENODEV,
		"this needs the module, which is not loaded; see ina doctor");
}

static json_t *number_of(const struct nlattr *attr)
{
	return json_integer(netlink_number(attr));
}

static json_t *tenancy_of(const struct nlattr *nest)
{
	struct tenancy tenancy = tenancy_from_netlink(nest);

	return tenancy_to_json(&tenancy);
}

static json_t *tunables_of(const struct nlmsghdr *message, u16 type)
{
	const struct nlattr *attr[INA_A_TUNABLE_MAX + 1], *nest;
	json_t *values = json_object();

	mnl_attr_for_each(nest, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(nest) != type)
			continue;
		netlink_parse_nest(nest, attr, ARRAY_SIZE(attr));
		put(values, netlink_string(attr[INA_A_TUNABLE_NAME]),
		    number_of(attr[INA_A_TUNABLE_VALUE]));
	}
	return values;
}

static json_t *flow_endpoints(const struct ina_info *info)
{
	json_t *list = json_array();

	for (u32 i = 0; i < ina_min(info->endpoints, INA_ENDPOINTS_MAX); i++)
		json_array_append_new(list,
				      json_pack("{ss sn sb}", "address",
						ina_ip_text(&info->endpoint[i]),
						"joined", "in_use",
						info->endpoints_up >> i & 1));
	return list;
}

static void take_flow(const struct nlmsghdr *message, void *flows)
{
	const struct nlattr *attr[INA_A_FLOW_MAX + 1];
	json_t *flow = json_pack("{ss}", "owner", "module");
	struct ina_spread_info spread;
	struct ina_info info;

	netlink_parse(message, GENL_HDRLEN, attr, ARRAY_SIZE(attr));
	netlink_copy(attr[INA_A_FLOW_INFO], &info, sizeof(info));
	put(flow, "job", number_of(attr[INA_A_FLOW_JOB]));
	put(flow, "rank", number_of(attr[INA_A_FLOW_RANK]));
	put(flow, "size", number_of(attr[INA_A_FLOW_SIZE]));
	put(flow, "uid", number_of(attr[INA_A_FLOW_UID]));
	put(flow, "pid", number_of(attr[INA_A_FLOW_PID]));
	put(flow, "address",
	    text_or_null(info.local.port ? ina_addr_text(&info.local) : ""));
	put(flow, "fast_path", json_boolean(attr[INA_A_FLOW_FAST_PATH]));
	put(flow, "no_fast_path",
	    text_or_null(netlink_string(attr[INA_A_FLOW_NO_FAST_PATH])));
	put(flow, "no_switch",
	    text_or_null(netlink_string(attr[INA_A_FLOW_NO_SWITCH])));
	put(flow, "endpoints", flow_endpoints(&info));
	netlink_copy(attr[INA_A_FLOW_SPREAD], &spread, sizeof(spread));
	spread_to_json(&spread, flow);
	put(flow, "info", info_to_json(&info));
	put(flow, "answers", json_true());
	put(flow, "tunables", tunables_of(message, INA_A_FLOW_TUNABLE));
	put(flow, "tenancy", tenancy_of(attr[INA_A_FLOW_TENANCY]));
	put(flow, "plan", json_null());
	json_array_append_new(flows, flow);
}

static json_t *job_endpoints(const struct nlattr **attr)
{
	struct ina_addr addr[INA_ENDPOINTS_MAX];
	u32 capacity[INA_ENDPOINTS_MAX];
	json_t *list = json_array();

	netlink_copy(attr[INA_A_JOB_ENDPOINTS], addr, sizeof(addr));
	netlink_copy(attr[INA_A_JOB_CAPACITIES], capacity, sizeof(capacity));
	for (u32 i = 0; i < INA_ENDPOINTS_MAX && addr[i].port; i++) {
		json_t *links = NULL;

		if (capacity[i] && capacity[i] != INA_CAPACITY_IN_PATH)
			links = json_real((double)capacity[i] /
					  INA_CAPACITY_LINK);
		json_array_append_new(list, json_pack("{ss so?}", "address",
						      ina_addr_text(&addr[i]),
						      "capacity", links));
	}
	return list;
}

static void take_job(const struct nlmsghdr *message, void *jobs)
{
	const struct nlattr *attr[INA_A_JOB_MAX + 1];
	json_t *job = json_object();
	struct ina_addr root;

	netlink_parse(message, GENL_HDRLEN, attr, ARRAY_SIZE(attr));
	netlink_copy(attr[INA_A_JOB_ROOT], &root, sizeof(root));
	put(job, "job", number_of(attr[INA_A_JOB_ID]));
	put(job, "size", number_of(attr[INA_A_JOB_SIZE]));
	put(job, "root", json_string(ina_addr_format(&root, root.port).text));
	put(job, "uid", number_of(attr[INA_A_JOB_UID]));
	put(job, "mtu", number_of(attr[INA_A_JOB_MTU]));
	put(job, "endpoints", job_endpoints(attr));
	put(job, "tunables", tunables_of(message, INA_A_JOB_TUNABLE));
	put(job, "tenancy", tenancy_of(attr[INA_A_JOB_TENANCY]));
	json_array_append_new(jobs, job);
}

int module_list(json_t *flows, json_t *jobs, char error[INA_ERROR_BYTES])
{
	struct netlink *netlink;
	int err = module_open(&netlink, error);

	if (err)
		return err;
	netlink_command(netlink, INA_CMD_FLOW_GET, NLM_F_DUMP);
	err = netlink_call(netlink, take_flow, flows);
	netlink_command(netlink, INA_CMD_JOB_GET, NLM_F_DUMP);
	err = err ?: netlink_call(netlink, take_job, jobs);
	if (err)
		ina_explain(error, err, "cannot read the module's flows: %s",
			    netlink->error);
	netlink_close(netlink);
	return err;
}

static struct nlmsghdr *begin(struct netlink *netlink, u8 command, u32 number)
{
	struct nlmsghdr *request = netlink_command(netlink, command, 0);

	mnl_attr_put_u32(request, INA_A_JOB_ID, number);
	return request;
}

static int finish(struct netlink *netlink, u32 number,
		  char error[INA_ERROR_BYTES])
{
	int err = netlink_call(netlink, NULL, NULL);

	if (err)
		ina_explain(
			error, err, "job %u: %s", number,
			err == -EPERM ?
				"changing jobs needs root, or CAP_NET_ADMIN" :
				netlink->error);
	explicit_bzero(netlink->request, sizeof(netlink->request));
	netlink_close(netlink);
	return err;
}

int job_new(u32 number, const struct ina_job *job, u32 uid,
	    char error[INA_ERROR_BYTES])
{
	struct nlmsghdr *request;
	struct netlink *netlink;
	int err = module_open(&netlink, error);

	if (err)
		return err;
	request = begin(netlink, INA_CMD_JOB_NEW, number);
	mnl_attr_put_u32(request, INA_A_JOB_SIZE, job->size);
	mnl_attr_put(request, INA_A_JOB_KEY, sizeof(job->key), job->key);
	mnl_attr_put(request, INA_A_JOB_ROOT, sizeof(job->root), &job->root);
	mnl_attr_put_u32(request, INA_A_JOB_UID, uid);
	mnl_attr_put_u32(request, INA_A_JOB_MTU, job->mtu);
	return finish(netlink, number, error);
}

int job_del(u32 number, char error[INA_ERROR_BYTES])
{
	struct netlink *netlink;
	int err = module_open(&netlink, error);

	if (err)
		return err;
	begin(netlink, INA_CMD_JOB_DEL, number);
	return finish(netlink, number, error);
}

static void put_tunable(struct nlmsghdr *request, const char *name, u32 value)
{
	struct nlattr *nest = mnl_attr_nest_start(request, INA_A_JOB_TUNABLE);

	mnl_attr_put_strz(request, INA_A_TUNABLE_NAME, name);
	mnl_attr_put_u32(request, INA_A_TUNABLE_VALUE, value);
	mnl_attr_nest_end(request, nest);
}

int module_set_job(u32 number, const struct settings *settings,
		   char error[INA_ERROR_BYTES])
{
	u32 count = settings->endpoints;
	struct nlmsghdr *request;
	struct netlink *netlink;
	int err = module_open(&netlink, error);

	if (err)
		return err;
	request = begin(netlink, INA_CMD_JOB_SET, number);
	if (settings->routed)
		mnl_attr_put(request, INA_A_JOB_ENDPOINTS,
			     count * sizeof(*settings->endpoint),
			     settings->endpoint);
	if (count)
		mnl_attr_put(request, INA_A_JOB_CAPACITIES,
			     count * sizeof(*settings->capacity),
			     settings->capacity);
	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1)
			put_tunable(request, tunables[i].name,
				    tunable_value(&settings->tune, i));
	return finish(netlink, number, error);
}

int module_set_tenancy(u32 number, u32 uid, const struct tenancy_change *change,
		       char error[INA_ERROR_BYTES])
{
	struct nlmsghdr *request;
	struct netlink *netlink;
	struct nlattr *nest;
	int err = module_open(&netlink, error);

	if (err)
		return err;
	request = begin(netlink, INA_CMD_JOB_SET, number);
	mnl_attr_put_u32(request, INA_A_JOB_UID, uid);
	nest = mnl_attr_nest_start(request, INA_A_JOB_TENANCY);
	if (change->reset)
		mnl_attr_put(request, INA_A_TENANCY_RESET, 0, "");
	tenancy_to_netlink(&change->tenancy, request);
	mnl_attr_nest_end(request, nest);
	return finish(netlink, number, error);
}
