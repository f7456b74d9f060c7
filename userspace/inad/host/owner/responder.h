/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Answers liveness probes on behalf of a rank's process. */
#ifndef INA_INAD_HOST_OWNER_RESPONDER_H
#define INA_INAD_HOST_OWNER_RESPONDER_H

#include <inad/connection/connection.h>

void responder_open(struct connection *connection, int *udp);

#endif /* INA_INAD_HOST_OWNER_RESPONDER_H */
