/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a flow that control.h, phase.h, roll_call.h and tick.h work on. */
#ifndef INA_CORE_CONTROL_STATE_H
#define INA_CORE_CONTROL_STATE_H

#include <core/packet.h>

/* The ranks that a roll call's findings point at. */
struct ina_suspects {
	struct ina_ranks ranks;
	struct ina_ranks
		unconfirmed; /* ends of paths that one rank found broken */
	u32 weight; /* twice the enum ina_break, plus 1 if all paths are broken */
};

/* A rank's check of its paths, and what the others have found of theirs. */
struct ina_roll {
	u64 since, until, call_at;
	struct ina_ranks unanswered; /* have answered no ping */
	struct ina_ranks narrow; /* have answered no ping of full size */
	struct ina_ranks starved; /* in every ping, waited for this reducer */
	struct ina_ranks unreported; /* have yet to give their findings */
	struct ina_suspects suspects;
	u8 checked; /* it has run for long enough to give a finding */
	u8 vouched; /* some other rank gets answers from all */
};

/* What the ranks tell each other beside the transfer. */
struct ina_control {
	struct ina_ranks pending; /* have not yet answered */
	struct ina_ranks late; /* answered a roll call without the message */
	struct ina_ranks gone; /* have closed or failed */
	struct ina_ranks greeted; /* got a full-size answer since greeted_at */
	struct ina_ranks owe_call, owe_answer, owe_padded, owe_padded_call;
	u32 owe_probe; /* a bit for each way */
	u32 full_bytes; /* of an IP packet with a full payload */
	u32 doom_seq;
	u32 doom_has_message; /* the rank that aborted had posted one */
	u64 since; /* when the state was entered */
	u64 greeted_at, met_at;
	u64 call_at, call_gap;
	u64 roll_call_for; /* the progress_at that the roll call is about */
	struct ina_roll roll;
	u64 doom_at;
	u64 report_at; /* a stalled rank's or a dedicated reducer's next ping */
	u32 unanswered; /* of a dedicated reducer's pings */
	struct ina_fault fault; /* takes effect when una reaches doom_seq */
	u8 unpadded[INA_RANKS_MAX]; /* meetings in which only small pings passed */
};

#endif /* INA_CORE_CONTROL_STATE_H */
