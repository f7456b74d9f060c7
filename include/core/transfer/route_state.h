/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a flow that says where fragments go: see route.h and shares.h. */
#ifndef INA_CORE_ROUTE_STATE_H
#define INA_CORE_ROUTE_STATE_H

#include <core/packet.h>

/* The way to one reducer through one endpoint. */
struct ina_path {
	u16 strikes;
};

struct ina_endpoint {
	struct ina_ranks reach; /* the ranks to use it for; empty while down */
	struct ina_ranks shunning; /* reducers that say they do not use it */
	struct ina_ranks copies; /* in a forked flow, whose results go by it */
	u64 probe_at, probe_gap, hold;
	/* Of the last fragment sent this way whose result came unrepaired. */
	u64 acked_sent_at, acked_at;
	u32 acked;
	u32 stalled; /* its last result had to be probed for, and was not merged */
	u64 avoided_since; /* by all who send floats to this reducer; or 0 */
	u32 strikes;
	u32 stalled_strikes, stalled_at; /* losses at this count of results */
	u16 probing;
	u16 on_trial; /* was given up, and nothing has worked by it since */
	u16 carrying; /* a fragment has worked by it in rank 0's sample */
	u16 sparse; /* it takes integers of zeros as headers */
	u16 unlisted; /* some rank does not list it, so none uses it */
};

/* A change of the reducer table, of the blocks, or of the routes. */
struct ina_shares {
	u32 changing; /* messages that begin at @from or later use @next */
	u32 from;
	u32 holding; /* rank 0 contributes to nothing from @hold on */
	u32 hold;
	u32 wants; /* rank 0 has yet to announce @wanted */
	u32 tries;
	u64 serial; /* of @next */
	u64 tell_at;
	struct ina_ranks unconfirmed, owed;
	struct ina_blocks next_blocks, wanted_blocks;
	u8 next[INA_COLUMNS_MAX];
	u8 wanted[INA_COLUMNS_MAX];
	u32 rerouting; /* blocks that begin at @route_from or later use @route */
	u32 route_from;
	u8 route[INA_COLUMNS_MAX];
};

#endif /* INA_CORE_ROUTE_STATE_H */
