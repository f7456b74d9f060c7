/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The user's own secret, for jobs that are given no key. */
#ifndef INA_CONTROL_RANK_KEY_FILE_H
#define INA_CONTROL_RANK_KEY_FILE_H

#include <core/types.h>
#include <limits.h>

/**
 * ina_key_file_read() - read the user's key file, creating it at first use
 * @secret: gets a digest of the file; processes that race all get the same
 * @path: gets the file's path
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int ina_key_file_read(u8 secret[INA_KEY_BYTES], char path[PATH_MAX],
		      char error[INA_ERROR_BYTES]);

#endif /* INA_CONTROL_RANK_KEY_FILE_H */
