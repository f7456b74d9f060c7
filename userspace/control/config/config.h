/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * control/config/ reads inad.conf; see docs/reference/inad.md. config.c splits the
 * file into sections and lines, config_keys.c parses each key into the struct config
 * of settings.h, and rules.c has the sections for tenancy. For one thread.
 *
 * May use: control/rank.
 */
#ifndef INA_CONTROL_CONFIG_CONFIG_H
#define INA_CONTROL_CONFIG_CONFIG_H

#include "settings.h"

/**
 * config_read() - read a config file and its key
 * @path: the file
 * @out: is overwritten, also on failure
 * @error: gets "file:line: cause"
 *
 * Return: 0 or -EINVAL.
 */
int config_read(const char *path, struct config *out,
		char error[CONFIG_ERROR_BYTES]);

/**
 * config_for_user() - make the config of inad --user: a switch without a Unix socket
 * @port: for fragments; joins use the next
 * @out: is overwritten
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int config_for_user(u32 port, struct config *out,
		    char error[CONFIG_ERROR_BYTES]);

/**
 * config_keep_fixed() - undo the changes that need a restart, before a reload
 * @fresh: the new config; gets those values from the one in force
 * @differs: called with the name of each such key or section
 */
void config_keep_fixed(struct config *fresh, void (*differs)(const char *name));

#endif /* INA_CONTROL_CONFIG_CONFIG_H */
