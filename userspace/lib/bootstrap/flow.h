/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Opening one flow, with the owner that the settings choose. */
#ifndef INA_LIB_BOOTSTRAP_FLOW_H
#define INA_LIB_BOOTSTRAP_FLOW_H

#include "lib/bootstrap/launcher/launcher.h"

/**
 * ina_transport_available() - check early for what would fail ina_transport_open()
 * @env: this rank's settings
 * @error: gets the reason for a failure
 *
 * Call it while the exchange can still tell the other ranks.
 *
 * Return: 0 or a negative errno.
 */
int ina_transport_available(const struct ina_env *env,
			    char error[INA_ERROR_BYTES]);

/**
 * ina_transport_open() - open a flow in the module or in libina's engine
 * @env: chooses the owner
 * @config: the flow's; dedicated reducers are added to its size
 * @owner: gets the flow
 * @error: gets the reason for a failure
 *
 * Context: Waits for the flow's other ranks.
 * Return: 0 or a negative errno.
 */
int ina_transport_open(const struct ina_env *env,
		       const struct ina_owner_config *config,
		       struct ina_owner **owner, char error[INA_ERROR_BYTES]);

/**
 * ina_transport_check() - check that a flow has what INA_REQUIRE and libina need
 * @env: this rank's settings
 * @owner: the open flow
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int ina_transport_check(const struct ina_env *env, struct ina_owner *owner,
			char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_FLOW_H */
