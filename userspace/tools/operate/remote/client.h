/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Requests to many inads at once, each under the cluster key and a deadline. */
#ifndef INA_TOOLS_OPERATE_REMOTE_CLIENT_H
#define INA_TOOLS_OPERATE_REMOTE_CLIENT_H

#include <control/key.h>
#include <plan/cluster/cluster.h>

struct courier {
	u8 key[KEY_BYTES];
	u32 port, timeout_ms;
};

/* A NULL @key_file or a @port of 0 is that of this machine's inad. -EINVAL. */
int courier_open(struct courier *courier, const char *key_file, u32 port,
		 u32 timeout_ms, char error[PLAN_ERROR_BYTES]);

/* Where @node's inad answers. Explains with -EINVAL. */
int courier_resolve(const struct cluster_node *node, struct ina_addr *addr,
		    char error[PLAN_ERROR_BYTES]);

struct errand {
	u32 node;
	struct ina_addr addr;
	const char *request; /* JSON */
	json_t *reply; /* the caller's to free; NULL with a @reason */
	char reason[INA_ERROR_BYTES];
};

void courier_run(const struct courier *courier, struct errand *errands,
		 u32 count);

#endif /* INA_TOOLS_OPERATE_REMOTE_CLIENT_H */
