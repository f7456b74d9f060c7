/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Notices ina.ko being loaded and unloaded, and listens to its netlink events. */
#ifndef INA_INAD_HOST_OWNER_MODULE_WATCH_H
#define INA_INAD_HOST_OWNER_MODULE_WATCH_H

#include <stdbool.h>

/**
 * module_loaded() - check for ina.ko
 *
 * Return: true if its netlink family exists.
 */
bool module_loaded(void);

/**
 * module_start() - serve the module's flows, now or whenever it is loaded
 */
void module_start(void);

#endif /* INA_INAD_HOST_OWNER_MODULE_WATCH_H */
