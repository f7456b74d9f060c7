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

struct port_span {
	u32 first, count;
};

static struct port_span numbered_roots(const struct ina_tunables *tune)
{
	u32 first = tune->port_min + INA_PORT_ROOTS;

	return (struct port_span){ first, ina_first_rank_port(tune) - first };
}

static struct port_span picked_roots(const struct ina_tunables *tune)
{
	u32 count = (tune->port_max + 1 - ina_first_rank_port(tune)) / 4;

	return (struct port_span){ tune->port_max + 1 - count, count };
}

static struct port_span other_ranks(const struct ina_tunables *tune)
{
	u32 first = ina_first_rank_port(tune);

	return (struct port_span){ first, picked_roots(tune).first - first };
}

static u16 pick_port(struct port_span span, struct port_span overflow, u32 seed,
		     u32 attempt)
{
	if (attempt >= span.count) {
		attempt -= span.count;
		span = overflow;
	}
	if (attempt >= span.count)
		return 0;
	return span.first + (seed % span.count + attempt) % span.count;
}

u16 ina_pick_rank_port(const struct ina_tunables *tune, u32 seed, u32 attempt)
{
	return pick_port(other_ranks(tune), picked_roots(tune), seed, attempt);
}

u16 ina_pick_root_port(const struct ina_tunables *tune, u32 seed, u32 attempt)
{
	return pick_port(picked_roots(tune), numbered_roots(tune), seed,
			 attempt);
}

u32 ina_root_port(const struct ina_tunables *tune, u32 job)
{
	struct port_span span = numbered_roots(tune);

	return span.first + job % span.count;
}
