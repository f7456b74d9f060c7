/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The user's own secret, for jobs that are given no key. */
#ifndef INA_LIB_KEY_FILE_H
#define INA_LIB_KEY_FILE_H

#include <core/types.h>
#include <limits.h>

/*
 * Gives a digest of the secret, and the file's @path. The file is made at first
 * use; processes that race all get the same. Returns 0 or a negative errno.
 */
int ina_key_file_read(u8 secret[INA_KEY_BYTES], char path[PATH_MAX],
		      char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_KEY_FILE_H */
