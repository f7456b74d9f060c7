/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* inad.conf. See docs/reference/inad.md. */
#ifndef INAD_CONFIG_H
#define INAD_CONFIG_H

#include "settings.h"

/* Reads the file and its key. Returns 0, or -EINVAL and "file:line: cause". */
int config_read(const char *path, struct config *out,
		char error[CONFIG_ERROR_BYTES]);

/*
 * The config of inad --user: a switch on @port and the next, with no @socket.
 * Returns 0, or a negative errno and its cause.
 */
int config_for_user(u32 port, struct config *out,
		    char error[CONFIG_ERROR_BYTES]);

/*
 * Gives @fresh the values in force for all that only a restart can change, and
 * calls @differs with the name of each that it had otherwise.
 */
void config_keep_fixed(struct config *fresh, void (*differs)(const char *name));

#endif /* INAD_CONFIG_H */
