/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a flow for its start, its end and its pings; core/owner/ uses it. */
#ifndef INA_CORE_TRANSFER_CONTROL_STATE_H
#define INA_CORE_TRANSFER_CONTROL_STATE_H

#include <core/packet.h>

/* What one rank has found of its paths. */
struct ina_finding {
	u8 broken; /* enum ina_break */
	u8 peer; /* the other end of the path; the rank itself for all paths */
};

/* This rank's connectivity check of a stalled job, and the other ranks' findings. */
struct ina_path_check {
	u64 since, until, ping_at;
	struct ina_ranks unanswered; /* have answered no ping */
	struct ina_ranks narrow; /* have answered no ping of full size */
	/* Ranks whose data never reached this reducer. */
	struct ina_ranks no_data;
	struct ina_ranks unreported; /* have yet to say that their paths work */
	struct ina_finding finding[INA_RANKS_MAX]; /* each rank's latest */
	u8 checked; /* the check has run long enough for a finding */
	u8 peer_reaches_all; /* another rank gets answers from all */
};

/* The state of the pings and aborts that ranks exchange besides the transfer. */
struct ina_control {
	struct ina_ranks pending; /* have not yet answered */
	struct ina_ranks late; /* alive, but have not posted the message */
	struct ina_ranks gone; /* have closed or failed */
	/* Were sent a full-size answer since @answered_full_at. */
	struct ina_ranks answered_full;
	/* Have given a header-only answer since the last round of pings. */
	struct ina_ranks answered_small;
	/* The ranks to send a ping or an answer to, header-only or of full size. */
	struct ina_ranks pings_due, answers_due, full_answers_due,
		full_pings_due;
	u32 probes_due; /* the ways to probe, a bit each */
	u32 full_bytes; /* of an IP packet with a full payload */
	u32 fault_seq; /* the first fragment that @fault prevents */
	u32 fault_has_message; /* the rank that aborted had posted a message */
	u64 since; /* when the state was entered */
	u64 answered_full_at;
	u64 all_answered_at; /* when all ranks had answered, as the flow connected */
	u64 ping_at,
		ping_gap; /* when @pending is next pinged, and the backoff */
	/* The @progress_at of the stall that is being checked. */
	u64 path_check_for;
	struct ina_path_check path_check;
	u64 fault_at; /* when @fault was recorded */
	/* When a stalled rank or a dedicated reducer next pings. */
	u64 report_at;
	u32 unanswered; /* a dedicated reducer's pings in a row */
	struct ina_fault fault; /* takes effect when una reaches fault_seq */
	/*
	 * Small answers from each rank while the flow connects, which without a
	 * full-size one point to the MTU.
	 */
	u8 small_answers[INA_RANKS_MAX];
};

#endif /* INA_CORE_TRANSFER_CONTROL_STATE_H */
