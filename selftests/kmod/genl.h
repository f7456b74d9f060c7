/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A small client of the netlink family. */
#ifndef INA_SELFTESTS_KMOD_GENL_H
#define INA_SELFTESTS_KMOD_GENL_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/ina_netlink.h>

#include "job.h"

#define GENL_BYTES 16384

struct genl {
	struct mnl_socket *socket;
	u16 family;
	u32 flows_group, jobs_group;
	struct nlmsghdr *request;
	/* Of the last request: its extack, its replies, and the last one's parts. */
	char why[256];
	u32 replies;
	const struct nlattr *attr[INA_A_FLOW_MAX + 1];
	u64 sent[GENL_BYTES / 8], reply[GENL_BYTES / 8];
};

void genl_open(struct genl *genl);
/* False without the module. */
bool genl_try_open(struct genl *genl);
int genl_listen(struct genl *genl, u32 group);
/* The id in the next notification, which must be @command. */
u32 genl_event(struct genl *genl, u8 command);
/* Until @ranks flows wait for their first flow-set. @id gets them, by rank. */
void genl_await_flows(struct genl *listener, struct genl *genl, u32 *id,
		      u32 ranks);

/* Begins a request about a flow or job; add to it with mnl_attr_put(). */
struct nlmsghdr *genl_begin(struct genl *genl, u8 command, u32 id);
void genl_put_tunable(struct genl *genl, u16 type, const char *name, u32 value);
void genl_describe_job(struct genl *genl, const struct job *job, uid_t uid);
/* These return an errno, or 0. */
int genl_call(struct genl *genl);
int genl_ask(struct genl *genl, u8 command, u32 id);
int genl_dump(struct genl *genl, u8 command);

const void *genl_data(const struct genl *genl, u16 type);
u32 genl_u32(const struct genl *genl, u16 type);
/* Of a reply: the value of a tunable, or -1. */
long genl_tunable(const struct genl *genl, u16 type, const char *name);

/* For an offer. Only the mapping is left to keep the map. */
struct ina_memory *map_memory(void);

#endif /* INA_SELFTESTS_KMOD_GENL_H */
