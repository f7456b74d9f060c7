/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Operators' requests to inad. Needs only jansson. See docs/reference/inad.md. */
#ifndef INA_CONTROL_CLIENT_H
#define INA_CONTROL_CLIENT_H

#include <jansson.h>

#include "control/rank/agent_abi.h"

/*
 * A message is its type, then JSON. A connection carries one request; the reply
 * comes in as many parts as it needs, and then inad closes.
 */
#define INAD_REQUEST INA_AGENT_OPERATOR
#define INAD_REPLY (INA_AGENT_OPERATOR + 1)
#define INAD_REQUEST_BYTES 8192
#define INAD_PART_BYTES 32768

/*
 * Sends @request, such as {"command": "status"}, and drops the reference to it.
 * A NULL @path means INA_AGENT or the usual socket. Returns the reply, or NULL
 * with the reason in @error; errno is then EINVAL if inad refused the request.
 */
json_t *inad_request(const char *path, json_t *request,
		     char error[INA_ERROR_BYTES]);

#endif /* INA_CONTROL_CLIENT_H */
