/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Follows the kernel's interfaces by rtnetlink, and keeps XDP attached to those that
 * the config or a flow needs.
 */
#ifndef INA_INAD_XDP_MONITOR_H
#define INA_INAD_XDP_MONITOR_H

#include <util/net/address.h>

/**
 * interface_serve_host() - attach the fast path, unless it is there already
 * @index: an ifindex
 *
 * Return: NULL, or why it is not attached.
 */
const char *interface_serve_host(u32 index);

/**
 * interfaces_release_host() - detach the fast path where no flow has used it lately
 *
 * Return: true if it stays on any interface.
 */
bool interfaces_release_host(void);

/**
 * interfaces_refresh() - reread the interfaces, and attach or detach XDP as needed
 */
void interfaces_refresh(void);

/**
 * interfaces_start() - adopt pinned links, attach XDP, and follow changes
 * @changed: called after links or addresses have changed
 * @neighbour: called when the kernel has resolved a neighbour's address
 *
 * Exits if the config has mode = xdp and a switch port has no native XDP.
 */
void interfaces_start(void (*changed)(void),
		      void (*neighbour)(const struct ina_addr *addr));

#endif /* INA_INAD_XDP_MONITOR_H */
