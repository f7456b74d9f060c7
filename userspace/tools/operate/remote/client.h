/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/remote talks to the inads of other machines. This header is the
 * client: it sends authenticated requests over TCP to many inads at once.
 * inventory.h uses it to ask hosts for their endpoints, and measure.h to have
 * them measure their rates.
 * May use: control, plan.
 */
#ifndef INA_TOOLS_OPERATE_REMOTE_CLIENT_H
#define INA_TOOLS_OPERATE_REMOTE_CLIENT_H

#include <control/key.h>
#include <plan/cluster/cluster.h>

struct remote_client {
	u8 key[KEY_BYTES]; /* the cluster key */
	u32 port, timeout_ms;
};

/* One request to one inad, and its outcome. */
struct remote_call {
	u32 node; /* for the caller's own use */
	struct ina_addr addr; /* its port is ignored */
	const char *request; /* JSON */
	json_t *reply; /* the caller frees it; NULL if the call failed */
	char reason[INA_ERROR_BYTES]; /* why it failed, or "" */
};

/**
 * remote_client_open() - read the cluster key, and choose the port
 * @client: needs no closing
 * @key_file: NULL for the one that this machine's inad uses
 * @port: the inads' TCP port; 0 for that of this machine's inad
 * @timeout_ms: for each call
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int remote_client_open(struct remote_client *client, const char *key_file,
		       u32 port, u32 timeout_ms, char error[PLAN_ERROR_BYTES]);

/**
 * remote_resolve() - find the address of a node's inad
 * @node: its "address" is looked up, or else its name
 * @addr: gets the result, as from ina_name_resolve()
 * @error: gets the reason for a failure
 *
 * Context: may wait for the DNS.
 * Return: 0 or -EINVAL.
 */
int remote_resolve(const struct cluster_node *node, struct ina_addr *addr,
		   char error[PLAN_ERROR_BYTES]);

/**
 * remote_call_all() - make calls in parallel, and wait until each has ended
 * @client: after remote_client_open()
 * @calls: each gets a reply or a reason
 * @count: of @calls
 */
void remote_call_all(const struct remote_client *client,
		     struct remote_call *calls, u32 count);

#endif /* INA_TOOLS_OPERATE_REMOTE_CLIENT_H */
