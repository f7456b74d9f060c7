/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Making this machine part of a cluster: its key, its config and its inad. */
#ifndef INA_TOOLS_OPERATE_SETUP_H
#define INA_TOOLS_OPERATE_SETUP_H

#include <jansson.h>
#include <linux/ina.h>
#include <stdbool.h>

struct setup {
	const char *folder; /* of inad.conf and cluster.key */
	const char *key_file; /* to copy; "-" is standard input */
	const char *endpoint[INA_ENDPOINTS_MAX]; /* names or addresses */
	unsigned int endpoints;
	const char *capacity; /* NULL: they are in the forwarding path */
	bool replace; /* another key or config, which is kept as FILE.old */
};

/**
 * setup_write() - write the cluster key and inad.conf
 * @setup: what the operator gave
 * @error: gets the reason for a negative errno
 *
 * Return: -EINVAL for bad input, and -EEXIST if a file would be lost. Both leave
 * all as it was.
 */
int setup_write(const struct setup *setup, char error[INA_ERROR_BYTES]);

/**
 * setup_start() - enable and restart the service, and wait until it answers
 * @error: gets the reason for NULL
 *
 * Return: its reply to the status request.
 */
json_t *setup_start(char error[INA_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_SETUP_H */
