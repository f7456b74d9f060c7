/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The flows of ina.ko, for module_watch.c. An @id of 0 means all flows. */
#ifndef INA_INAD_HOST_OWNER_MODULE_H
#define INA_INAD_HOST_OWNER_MODULE_H

#include <inad/host/flow.h>

/* For requests. Its family is 0 while the module is not loaded. */
extern struct netlink *module_link;

/* Opens the new flows, and applies changes to the known ones. 0 or -errno. */
int module_read_flows(u32 id);
void module_forget(u32 id);
/* Forgets a flow that has ended. @info has its last counters, or is NULL. */
void module_end(u32 id, const struct nlattr *info);
bool module_may_set_flows(void);

#endif /* INA_INAD_HOST_OWNER_MODULE_H */
