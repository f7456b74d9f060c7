// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How the UDP port range is divided. */

#include <core/tunables.h>

bool ina_ports_valid(const struct ina_tunables *tune)
{
	return tune->port_max + 1 >= tune->port_min + INA_PORTS_LEAST;
}

u32 ina_first_rank_port(const struct ina_tunables *tune)
{
	return (tune->port_min + INA_PORT_ROOTS + tune->port_max + 1) / 2;
}

u32 ina_root_port(const struct ina_tunables *tune, u32 job)
{
	u32 first = tune->port_min + INA_PORT_ROOTS;

	return first + job % (ina_first_rank_port(tune) - first);
}
