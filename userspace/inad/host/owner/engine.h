/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * host/owner/ talks to the owners of flows: libina's engine over the Unix socket
 * (engine.c; the messages are in control/rank/agent_abi.h), and ina.ko over netlink
 * (module.c, module_watch.c). Each implements struct owner. responder.c answers
 * liveness probes for a rank's process. Main thread only.
 *
 * May use: control, inad/log, inad/net, inad/connection, inad/joins.
 */
#ifndef INA_INAD_HOST_OWNER_ENGINE_H
#define INA_INAD_HOST_OWNER_ENGINE_H

#include <inad/connection/connection.h>

/**
 * engine_refuse() - send an engine a grant with neither switch nor fast path
 * @fd: its connection
 * @reason: shown to its user
 */
void engine_refuse(int fd, const char *reason);

/**
 * engine_serve() - handle one message from an engine
 * @connection: on the Unix socket
 * @message: untrusted; padded with zeros to the largest size
 * @fds: the PASSED_MAX descriptors that came with it, or -1; the caller closes them
 */
void engine_serve(struct connection *connection, const void *message,
		  const int *fds);

#endif /* INA_INAD_HOST_OWNER_ENGINE_H */
