/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The cluster key, for inad and for whoever sends it plans. Needs libsodium. */
#ifndef INA_CONTROL_KEY_H
#define INA_CONTROL_KEY_H

#include <core/types.h>

#define KEY_BYTES 32
#define KEY_FILE_MIN 16
#define KEY_FILE_MAX 4096

/**
 * cluster_key_read() - derive the cluster key from its file
 * @what: the option that named the file, for messages
 * @path: a regular file that other users cannot access
 * @key: gets the file's hash
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int cluster_key_read(const char *what, const char *path, u8 key[KEY_BYTES],
		     char error[INA_ERROR_BYTES]);

#endif /* INA_CONTROL_KEY_H */
