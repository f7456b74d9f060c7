// SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
/* clang-format off */
/* Do not edit directly, auto-generated from: */
/*	docs/netlink/ina.yaml */
/* YNL-GEN kernel source */

#include <net/netlink.h>
#include <net/genetlink.h>

#include "spec.h"

#include <uapi/linux/ina_netlink.h>

/* Integer value ranges */
static const struct netlink_range_validation ina_a_tenancy_quota_range = {
	.max	= 262144ULL,
};

/* Common nested types */
const struct nla_policy ina_tenancy_nl_policy[INA_A_TENANCY_RESET + 1] = {
	[INA_A_TENANCY_WEIGHT] = NLA_POLICY_RANGE(NLA_U32, 1, 10000),
	[INA_A_TENANCY_QUOTA] = NLA_POLICY_FULL_RANGE(NLA_U32, &ina_a_tenancy_quota_range),
	[INA_A_TENANCY_PRIORITY_MAX] = NLA_POLICY_MAX(NLA_U32, 255),
	[INA_A_TENANCY_RESET] = { .type = NLA_FLAG, },
};

const struct nla_policy ina_tunable_nl_policy[INA_A_TUNABLE_VALUE + 1] = {
	[INA_A_TUNABLE_NAME] = { .type = NLA_NUL_STRING, .len = 31, },
	[INA_A_TUNABLE_VALUE] = { .type = NLA_U32, },
};

/* INA_CMD_FLOW_GET - do */
const struct nla_policy ina_flow_get_nl_policy[INA_A_FLOW_ID + 1] = {
	[INA_A_FLOW_ID] = { .type = NLA_U32, },
};

/* INA_CMD_FLOW_SET - do */
const struct nla_policy ina_flow_set_nl_policy[INA_A_FLOW_GROUPS + 1] = {
	[INA_A_FLOW_ID] = { .type = NLA_U32, },
	[INA_A_FLOW_MEMORY] = { .type = NLA_U64, },
	[INA_A_FLOW_ENDPOINTS] = NLA_POLICY_MAX(NLA_BINARY, 320),
	[INA_A_FLOW_ROUTE] = NLA_POLICY_EXACT_LEN(256),
	[INA_A_FLOW_CAPACITIES] = NLA_POLICY_MAX(NLA_BINARY, 64),
	[INA_A_FLOW_NO_FAST_PATH] = { .type = NLA_NUL_STRING, .len = 127, },
	[INA_A_FLOW_NO_SWITCH] = { .type = NLA_NUL_STRING, .len = 127, },
	[INA_A_FLOW_TUNABLE] = NLA_POLICY_NESTED(ina_tunable_nl_policy),
	[INA_A_FLOW_BY_REDUCER] = { .type = NLA_FLAG, },
	[INA_A_FLOW_ORIGIN] = NLA_POLICY_MAX(NLA_U32, 1),
	[INA_A_FLOW_REDUCERS] = NLA_POLICY_EXACT_LEN(256),
	[INA_A_FLOW_BACK] = NLA_POLICY_EXACT_LEN(256),
	[INA_A_FLOW_LABELS] = NLA_POLICY_EXACT_LEN(32),
	[INA_A_FLOW_GROUPS] = NLA_POLICY_EXACT_LEN(384),
};

/* INA_CMD_JOB_NEW - do */
const struct nla_policy ina_job_new_nl_policy[INA_A_JOB_DEDICATED + 1] = {
	[INA_A_JOB_ID] = { .type = NLA_U32, },
	[INA_A_JOB_SIZE] = NLA_POLICY_RANGE(NLA_U32, 1, 256),
	[INA_A_JOB_KEY] = NLA_POLICY_EXACT_LEN(32),
	[INA_A_JOB_ROOT] = NLA_POLICY_EXACT_LEN(20),
	[INA_A_JOB_UID] = { .type = NLA_U32, },
	[INA_A_JOB_MTU] = { .type = NLA_U32, },
	[INA_A_JOB_TENANCY] = NLA_POLICY_NESTED(ina_tenancy_nl_policy),
	[INA_A_JOB_DEDICATED] = { .type = NLA_U32, },
};

/* INA_CMD_JOB_GET - do */
const struct nla_policy ina_job_get_nl_policy[INA_A_JOB_ID + 1] = {
	[INA_A_JOB_ID] = { .type = NLA_U32, },
};

/* INA_CMD_JOB_SET - do */
const struct nla_policy ina_job_set_nl_policy[INA_A_JOB_REDUCERS + 1] = {
	[INA_A_JOB_ID] = { .type = NLA_U32, },
	[INA_A_JOB_UID] = { .type = NLA_U32, },
	[INA_A_JOB_ENDPOINTS] = NLA_POLICY_MAX(NLA_BINARY, 320),
	[INA_A_JOB_ROUTE] = NLA_POLICY_EXACT_LEN(256),
	[INA_A_JOB_CAPACITIES] = NLA_POLICY_MAX(NLA_BINARY, 64),
	[INA_A_JOB_TUNABLE] = NLA_POLICY_NESTED(ina_tunable_nl_policy),
	[INA_A_JOB_TENANCY] = NLA_POLICY_NESTED(ina_tenancy_nl_policy),
	[INA_A_JOB_BY_REDUCER] = { .type = NLA_FLAG, },
	[INA_A_JOB_ORIGIN] = NLA_POLICY_MAX(NLA_U32, 1),
	[INA_A_JOB_REDUCERS] = NLA_POLICY_EXACT_LEN(256),
};

/* INA_CMD_JOB_DEL - do */
const struct nla_policy ina_job_del_nl_policy[INA_A_JOB_ID + 1] = {
	[INA_A_JOB_ID] = { .type = NLA_U32, },
};

/* Ops table for ina */
const struct genl_ops ina_nl_ops[6] = {
	{
		.cmd		= INA_CMD_FLOW_GET,
		.doit		= ina_nl_flow_get_doit,
		.dumpit		= ina_nl_flow_get_dumpit,
		.policy		= ina_flow_get_nl_policy,
		.maxattr	= INA_A_FLOW_ID,
	},
	{
		.cmd		= INA_CMD_FLOW_SET,
		.doit		= ina_nl_flow_set_doit,
		.policy		= ina_flow_set_nl_policy,
		.maxattr	= INA_A_FLOW_GROUPS,
		.flags		= GENL_ADMIN_PERM,
	},
	{
		.cmd		= INA_CMD_JOB_NEW,
		.doit		= ina_nl_job_new_doit,
		.policy		= ina_job_new_nl_policy,
		.maxattr	= INA_A_JOB_DEDICATED,
		.flags		= GENL_ADMIN_PERM,
	},
	{
		.cmd		= INA_CMD_JOB_GET,
		.doit		= ina_nl_job_get_doit,
		.dumpit		= ina_nl_job_get_dumpit,
		.policy		= ina_job_get_nl_policy,
		.maxattr	= INA_A_JOB_ID,
	},
	{
		.cmd		= INA_CMD_JOB_SET,
		.doit		= ina_nl_job_set_doit,
		.policy		= ina_job_set_nl_policy,
		.maxattr	= INA_A_JOB_REDUCERS,
		.flags		= GENL_ADMIN_PERM,
	},
	{
		.cmd		= INA_CMD_JOB_DEL,
		.doit		= ina_nl_job_del_doit,
		.policy		= ina_job_del_nl_policy,
		.maxattr	= INA_A_JOB_ID,
		.flags		= GENL_ADMIN_PERM,
	},
};
