/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The self-test of a path to a switch endpoint. */
#ifndef INA_INAD_HOST_PROBE_H
#define INA_INAD_HOST_PROBE_H

#include <inad/connection/connection.h>

/**
 * probe_start() - test an endpoint, and reply with the outcome within 2 s
 * @connection: of the operator who asked
 * @endpoint: one of the config's, with the switch port
 */
void probe_start(struct connection *connection,
		 const struct ina_addr *endpoint);

#endif /* INA_INAD_HOST_PROBE_H */
