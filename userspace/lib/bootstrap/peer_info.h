/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What each rank tells the others when a job forms. */
#ifndef INA_LIB_BOOTSTRAP_PEER_INFO_H
#define INA_LIB_BOOTSTRAP_PEER_INFO_H

#include <core/types.h>

#include "lib/transport/shm/roster.h"
#include "util/net/netns.h"

/* What keeps a rank from using more lanes. */
enum ina_lanes_limit {
	INA_LANES_BY_CPUS,
	INA_LANES_BY_LINK,
	INA_LANES_BY_JOBS,
};

/*
 * Its size and the offset of @version never change, so that ranks of different
 * versions can refuse each other.
 */
struct ina_peer_info {
	u16 version;
	u8 lanes; /* INA_LANES; 0: not set */
	u8 lanes_most; /* that its machine could use */
	u32 uid;
	struct ina_netns_id netns;
	u64 socket; /* the name of its Unix socket; 0: it shares no memory */
	u8 secret[INA_KEY_BYTES]; /* its leader must send this with the memory */
	u16 needs_flow; /* INA_REQUIRE asks for something that only a flow has */
	u8 fixed; /* INA_FLOATS=fixed */
	u8 lanes_limit; /* enum ina_lanes_limit */
	u32 order; /* INA_ORDER */
};

/* Groups the ranks into hosts and orders them. All ranks get the same result. */
void ina_roster_make(struct ina_roster *roster,
		     const struct ina_peer_info *peers, u32 size);

#endif /* INA_LIB_BOOTSTRAP_PEER_INFO_H */
