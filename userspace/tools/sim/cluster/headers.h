/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A switch endpoint in a study, where packets have no payload. */
#ifndef INA_SIM_CLUSTER_HEADERS_H
#define INA_SIM_CLUSTER_HEADERS_H

#include <tools/sim/net/world.h>

/* Passes a study's packet through the endpoint. */
void sim_take_header(struct sim_endpoint *endpoint,
		     const struct sim_packet *packet);
/* Sends what the core's switch has made of a study's floats. */
void sim_send_floats(struct sim_endpoint *endpoint, u32 to, struct ina_hdr hdr);

#endif /* INA_SIM_CLUSTER_HEADERS_H */
