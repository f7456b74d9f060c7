// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "choice.h"

/*
 * The largest message for which XDP is faster. It saves wake-ups, but costs CPU for
 * each frame, where sockets cost it for each batch.
 */
#define SMALL_MESSAGE 1024

static struct xdp_choice sockets(const char *reason)
{
	return (struct xdp_choice){ .reason = reason };
}

struct xdp_choice xdp_choose(const struct xdp_facts *facts)
{
	if (facts->driver == DRIVER_OTHER)
		return sockets(
			"the interface is virtual, and XDP saves nothing there");
	/* Attaching must not slow the interface's other traffic. */
	if (facts->driver == DRIVER_VETH && facts->segments)
		return sockets("XDP on a veth would turn off its peer's GSO");
	if (facts->hardware_gro)
		return sockets(
			"XDP would turn off the NIC's hardware GRO or LRO");
	return (struct xdp_choice){
		SMALL_MESSAGE, "batched sockets are faster for larger ones",
		.copies = facts->driver == DRIVER_VETH
	};
}
