/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a flow that control.h, phase.h and tick.h work on. */
#ifndef INA_CORE_CONTROL_STATE_H
#define INA_CORE_CONTROL_STATE_H

#include <core/packet.h>

/* What the ranks tell each other beside the transfer. */
struct ina_control {
	struct ina_ranks pending; /* have not yet answered */
	struct ina_ranks late; /* answered a roll call without the message */
	struct ina_ranks gone; /* have closed or failed */
	struct ina_ranks greeted; /* got a full-size answer since greeted_at */
	struct ina_ranks owe_call, owe_answer, owe_padded;
	u32 owe_probe; /* a bit for each way */
	u32 doom_seq;
	u32 doom_has_message; /* the rank that aborted had posted one */
	u64 since; /* when the state was entered */
	u64 greeted_at, met_at;
	u64 call_at, call_gap;
	u64 roll_call_for; /* the progress_at that the roll call is about */
	u64 doom_at;
	u64 report_at; /* a stalled rank's or a dedicated reducer's next ping */
	u32 unanswered; /* of a dedicated reducer's pings */
	struct ina_fault fault; /* takes effect when una reaches doom_seq */
	u8 unpadded[INA_RANKS_MAX]; /* meetings in which only small pings passed */
};

#endif /* INA_CORE_CONTROL_STATE_H */
