/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An interface's offloads, under the names that `ethtool -k` shows. */
#ifndef INA_CONTROL_OFFLOAD_H
#define INA_CONTROL_OFFLOAD_H

#include <stdbool.h>

/**
 * offload_is_on() - read one offload of an interface
 * @fd: any socket of the interface's network namespace
 * @ifname: the interface
 * @name: the offload
 *
 * Return: whether it is in force or asked for, so that an XDP program that
 * suspends it changes nothing. False if there is no such interface or offload.
 */
bool offload_is_on(int fd, const char *ifname, const char *name);

/**
 * offload_stop_segmentation() - make an interface send single frames
 * @fd: any socket of the interface's network namespace
 * @ifname: the interface
 *
 * The kernel then cuts up every GSO batch, of any protocol, before the driver.
 *
 * Return: 0 or a negative errno.
 */
int offload_stop_segmentation(int fd, const char *ifname);

#endif /* INA_CONTROL_OFFLOAD_H */
