/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Answers liveness probes on behalf of a rank's process. */
#ifndef INA_INAD_HOST_OWNER_RESPONDER_H
#define INA_INAD_HOST_OWNER_RESPONDER_H

#include <inad/connection/connection.h>

/**
 * responder_open() - start answering probes on a process's socket
 * @connection: closed at once if *@udp is not a UDP socket
 * @udp: on success the responder owns it, and it is set to -1
 */
void responder_open(struct connection *connection, int *udp);

#endif /* INA_INAD_HOST_OWNER_RESPONDER_H */
