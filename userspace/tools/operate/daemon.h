/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Requests to this machine's inad, over its Unix socket. */
#ifndef INA_TOOLS_OPERATE_DAEMON_H
#define INA_TOOLS_OPERATE_DAEMON_H

#include <jansson.h>

#include <core/types.h>

/**
 * ask_inad() - send a command that takes no argument
 * @command: such as "status"
 * @error: gets the reason for a failure
 *
 * Return: the reply, or NULL with errno set.
 */
json_t *ask_inad(const char *command, char error[INA_ERROR_BYTES]);

/**
 * inad_absent() - tell whether a request failed because no inad is running
 * @err: errno after the request
 */
bool inad_absent(int err);

/**
 * switch_report() - list inad's switch state, endpoints, interfaces and plans
 * @error: gets the reason for a failure
 *
 * Return: the report of ina switch, or NULL.
 */
json_t *switch_report(char error[INA_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_DAEMON_H */
