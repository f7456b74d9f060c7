// SPDX-License-Identifier: GPL-2.0
/* Registers the family, with the operations that are generated from the spec. */
#include <linux/module.h>

#include "compat.h"
#include "family.h"
#include "genl.h"
#include "request.h"
#include "spec.h"

/* ina_nl_ops, and what the spec cannot say for a table that Linux 6.1 takes. */
static struct genl_ops ina_genl_ops[ARRAY_SIZE(ina_nl_ops)] __ro_after_init;

/* A listener to flows makes every user's flows wait for it, so it needs privilege. */
static const struct genl_multicast_group ina_genl_groups[] = {
	[INA_NLGRP_FLOWS] = { .name = INA_MCGRP_FLOWS,
			      .flags = GENL_MCAST_CAP_NET_ADMIN },
	[INA_NLGRP_JOBS] = { .name = INA_MCGRP_JOBS },
};

static struct genl_family ina_genl __ro_after_init = {
	.name = INA_FAMILY_NAME,
	.version = INA_FAMILY_VERSION,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = ina_genl_ops,
	.n_ops = ARRAY_SIZE(ina_genl_ops),
	.mcgrps = ina_genl_groups,
	.n_mcgrps = ARRAY_SIZE(ina_genl_groups),
};

/* A flow's message can be larger than a dump's default buffer. */
static int ina_flow_dump_start(struct netlink_callback *cb)
{
	cb->min_dump_alloc = INA_FLOW_MESSAGE_BYTES;
	return 0;
}

int __init ina_netlink_init(void)
{
	for (u32 i = 0; i < ARRAY_SIZE(ina_genl_ops); i++) {
		ina_genl_ops[i] = ina_nl_ops[i];
		if (ina_genl_ops[i].cmd == INA_CMD_FLOW_GET)
			ina_genl_ops[i].start = ina_flow_dump_start;
	}
	return ina_genl_register(&ina_genl);
}

void ina_netlink_exit(void)
{
	genl_unregister_family(&ina_genl);
}
