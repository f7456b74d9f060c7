/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Follows the kernel's interfaces by rtnetlink, and keeps XDP attached to those that
 * the config or a flow needs.
 */
#ifndef INA_INAD_XDP_MONITOR_H
#define INA_INAD_XDP_MONITOR_H

#include <util/net/address.h>

const char *interface_serve_host(u32 index);
bool interfaces_release_host(void);
void interfaces_refresh(void);
void interfaces_start(void (*changed)(void),
		      void (*neighbour)(const struct ina_addr *addr));

#endif /* INA_INAD_XDP_MONITOR_H */
