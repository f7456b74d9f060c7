/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a flow's state that is private to its owner. XDP never sees it. */
#ifndef INA_CORE_OWNER_STATE_H
#define INA_CORE_OWNER_STATE_H

#include <core/buffers.h>
#include <core/handshake/handshake.h>
#include <core/transfer/message.h>
#include <core/owner/spread/state.h>

/* Rank 0's measure of the job's rate, from which it sizes the blocks. */
struct ina_meter {
	u64 fragments, busy; /* the flow's counts when this sample began */
	u64 fitted_at; /* when the blocks last were not too large */
	u64 review_at; /* when to look again whether endpoints work */
};

struct ina_host {
	struct ina_handshake hs;
	struct ina_tunables tune;
	struct ina_memory *memory;
	u32 ring_bytes;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u64 timer_at;
	bool tick_due;
	/* The driver sends a block as one GSO batch. */
	bool batches;
	struct ina_meter meter;
	struct ina_agreement agreement;
	struct ina_spread_meter spread_meter;
	struct ina_search search;
	/* The last new fragment sent, and how many of its block can follow it. */
	struct ina_out block;
	u32 block_left;
	struct ina_counters early; /* until there is memory */
	/* One answer to a hello, which may be a stranger's. */
	bool reply_due;
	struct ina_hdr reply;
	struct ina_addr reply_to;
	/*
	 * The last hello with another key or version, which a time-out's message
	 * names.
	 */
	struct ina_addr refused;
	u8 refused_version;

	/*
	 * The groups that each rank is in. This rank's are fixed once @told is
	 * set.
	 */
	struct ina_labels labels[INA_RANKS_MAX];
	bool told, has_layout;
	struct ina_layout layout; /* the job's */
	struct ina_layout own_layout; /* this reducer's, under a plan */
	u32 layout_told; /* bit i + 1: endpoint i has been sent the layout */
	u32 layout_owed; /* bit i + 1: endpoint i is to be sent it */

	struct ina_buffers buffers[INA_MESSAGES_MAX];
	struct ina_operands operands;
	u64 aligned[INA_PAYLOAD_MAX / 8];
};

/* ina_sending_ranks(), from the owner's trusted copy of the parameters. */
INA_INLINE u32 ina_host_senders(const struct ina_host *host)
{
	return host->hs.params.size - host->hs.params.dedicated;
}

#endif /* INA_CORE_OWNER_STATE_H */
