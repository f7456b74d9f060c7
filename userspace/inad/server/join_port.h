/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Receives on the UDP join port, authenticates each message, and passes it to joins/
 * or switch/.
 */
#ifndef INA_INAD_SERVER_JOIN_PORT_H
#define INA_INAD_SERVER_JOIN_PORT_H

/**
 * join_port_start() - open inad's own namespace and its join port, or exit
 */
void join_port_start(void);

#endif /* INA_INAD_SERVER_JOIN_PORT_H */
