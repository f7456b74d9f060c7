/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The endpoints that a job brings itself, as INA_ENDPOINTS gives them. */
#ifndef INA_CONTROL_RANK_USER_ENDPOINTS_H
#define INA_CONTROL_RANK_USER_ENDPOINTS_H

#include "util/net/resolve.h"

/*
 * The default port for fragments; joins use the next. Both are in the range
 * that firewalls open for ina, and differ from those of an installed inad.
 */
#define INA_USER_ENDPOINT_PORT 23998
#define INA_USER_KEYS_MAX 2

struct ina_user_endpoints {
	u32 count; /* 0: inad gives the endpoints */
	struct {
		char host[INA_HOSTNAME_BYTES]; /* a name or an address */
		u32 port;
	} of[INA_ENDPOINTS_MAX];
	u32 capacity; /* of each address, in thousandths of a host's link */
	u32 keys; /* an endpoint may have any of them */
	u8 key[INA_USER_KEYS_MAX][INA_KEY_BYTES];
};

#endif /* INA_CONTROL_RANK_USER_ENDPOINTS_H */
