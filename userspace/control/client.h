/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * control/ is what inad and the ina command share. client.c sends operators'
 * requests over the Unix socket, and message.c authenticated ones over TCP, with the
 * key from key.c. netlink.c and offload.c talk to the kernel. info.c and tenancy.c
 * convert state to and from JSON. config/ reads inad.conf, and rank/ has what libina
 * needs too. No function takes a lock.
 *
 * May use: nothing else.
 *
 * This header has the operators' requests. See docs/reference/inad.md.
 */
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

/**
 * inad_request() - send a request to the local inad, and wait for the reply
 * @path: its socket; NULL means INA_AGENT, or else the default
 * @request: such as {"command": "status"}; its reference is dropped
 * @error: gets the reason for a failure
 *
 * Return: the reply, or NULL and errno, which is EINVAL if inad refused.
 */
json_t *inad_request(const char *path, json_t *request,
		     char error[INA_ERROR_BYTES]);

#endif /* INA_CONTROL_CLIENT_H */
