/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Threaded NAPI, for --napi threads. */
#ifndef INA_TOOLS_LAB_NETWORK_NAPI_H
#define INA_TOOLS_LAB_NETWORK_NAPI_H

#include "link.h"

/* Gives @link a NAPI thread on the @nth core. Leaves the caller in its node. */
void napi_pin(const struct link *link, unsigned int nth);

#endif /* INA_TOOLS_LAB_NETWORK_NAPI_H */
