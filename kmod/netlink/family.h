/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The generic netlink family of docs/netlink/ina.yaml.
 *
 * spec.h and spec_ops.c, with the policies and the table of operations, are
 * generated from it by selftests/kmod/generate.sh. flow.c and job.c have the
 * handlers that spec.h declares, and share attributes.c, tenancy.c and
 * request.c. family.c registers it all. Handlers run in parallel, and take
 * ina_mutex.
 *
 * May use: kmod/flow, kmod/udp.
 */
#ifndef INA_KMOD_NETLINK_FAMILY_H
#define INA_KMOD_NETLINK_FAMILY_H

/**
 * ina_netlink_init() - register the generic netlink family
 *
 * Context: at loading.
 * Return: 0 or a negative errno.
 */
int ina_netlink_init(void);

/**
 * ina_netlink_exit() - unregister the family
 *
 * Context: at unloading.
 */
void ina_netlink_exit(void);

#endif /* INA_KMOD_NETLINK_FAMILY_H */
