/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* INA_ENDPOINTS, and the key that its endpoints share with the ranks. */
#ifndef INA_CONTROL_RANK_ENDPOINTS_H
#define INA_CONTROL_RANK_ENDPOINTS_H

#include "user_endpoints.h"

/**
 * ina_endpoints_read() - read INA_ENDPOINTS, and if it is set the keys
 * @list: all zeros
 * @error: gets the reason for a negative errno
 *
 * Resolves no name, and takes no lock.
 */
int ina_endpoints_read(struct ina_user_endpoints *list,
		       char error[INA_ERROR_BYTES]);

/**
 * ina_endpoints_key() - make the key of joins from INA_KEY, else the user's file
 * @key: tells nothing of a job's key
 * @error: gets the reason for a negative errno
 */
int ina_endpoints_key(u8 key[INA_KEY_BYTES], char error[INA_ERROR_BYTES]);

#endif /* INA_CONTROL_RANK_ENDPOINTS_H */
