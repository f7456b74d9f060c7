/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a flow that says where fragments go; see route.h. */
#ifndef INA_CORE_TRANSFER_ROUTE_STATE_H
#define INA_CORE_TRANSFER_ROUTE_STATE_H

#include <core/packet.h>

/* The path to one reducer through one endpoint, and its failures in a row. */
struct ina_path {
	u16 failures;
};

struct ina_endpoint {
	struct ina_ranks reach; /* the ranks to use it for; empty while down */
	struct ina_ranks marked_down_by; /* reducers that have marked it down */
	struct ina_ranks copies; /* in a forked flow, whose results go by it */
	u64 probe_at, probe_gap;
	u64 hold; /* how long it stays unprobed after it is marked down */
	/* The last fragment sent this way whose result came without repair. */
	u64 acked_sent_at, acked_at;
	u32 acked;
	/* Its last result needed a tail loss probe, and came unmerged. */
	u32 stalled;
	/* Since when no other rank's floats came by it; or 0. */
	u64 avoided_since;
	u32 failures; /* losses in a row */
	/* Failures while the count of results has stood at @stalled_at. */
	u32 stalled_failures, stalled_at;
	u16 probing;
	u16 retrying; /* was marked down, and nothing has worked by it since */
	/* A fragment has worked by it during rank 0's measurement. */
	u16 carrying;
	u16 sparse; /* it accepts integer zeros as header-only packets */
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

#endif /* INA_CORE_TRANSFER_ROUTE_STATE_H */
