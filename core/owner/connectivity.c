// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/connectivity.h>

#define INA_CONNECTIVITY_SPAN (2000 * INA_MS)

/*
 * What a broken path drops: data, full-size packets, or all. Higher values imply
 * lower.
 */
enum ina_break {
	INA_BREAK_NONE,
	INA_BREAK_DATA,
	INA_BREAK_FULL,
	INA_BREAK_ALL,
};

#define INA_REPORT_ASKS 0x01 /* the sender is near its deadline */
#define INA_REPORT_CHECKED 0x02 /* @finding is valid */
#define INA_REPORT_SEVERAL 0x04 /* no @finding can say which paths are broken */

/* Bytes 8 to 11 of the ranks in an open flow's ping. */
struct ina_path_report {
	u8 flags;
	u8 reducer; /* of the sender's oldest fragment */
	struct ina_finding finding;
};

/* The ranks that the findings so far point to. */
struct ina_suspects {
	struct ina_ranks ranks;
	/* The ends of paths that only one rank has found broken. */
	struct ina_ranks unconfirmed;
	u32 weight; /* twice the enum ina_break, plus 1 if all paths are broken */
};

u64 ina_connectivity_span(const struct ina_flow *flow)
{
	return ina_min(flow->tune.timeout_ms * INA_MS / 2,
		       INA_CONNECTIVITY_SPAN);
}

void ina_connectivity_join(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_path_check *path_check = &control->path_check;

	if (now >= path_check->until || path_check->since < flow->progress_at) {
		__builtin_memset(path_check, 0, sizeof(*path_check));
		path_check->since = now;
		path_check->ping_at = now;
		path_check->unanswered = flow->others;
		path_check->narrow = flow->others;
		path_check->no_data = flow->senders;
		ina_ranks_clear(&control->late);
	}
	path_check->until = now + ina_connectivity_span(flow);
}

/*
 * Sets @peers to the ranks to which this rank's path is broken, and returns how,
 * as an enum ina_break.
 */
static u32 ina_connectivity_broken(const struct ina_flow *flow,
				   struct ina_ranks *peers)
{
	const struct ina_control *control = &flow->control;

	*peers = control->path_check.unanswered;
	ina_ranks_drop(peers, &control->gone);
	if (!ina_ranks_empty(peers))
		return INA_BREAK_ALL;
	/* A late rank explains the stall, so no full pings have been sent. */
	if (!ina_ranks_empty(&control->late))
		return INA_BREAK_NONE;
	*peers = control->path_check.narrow;
	ina_ranks_drop(peers, &control->path_check.unanswered);
	if (!ina_ranks_empty(peers))
		return INA_BREAK_FULL;
	*peers = control->path_check.no_data;
	ina_ranks_drop(peers, &control->path_check.unanswered);
	return ina_ranks_empty(peers) ? INA_BREAK_NONE : INA_BREAK_DATA;
}

/*
 * This rank's report. It can name one path or all of them, so it has no finding if
 * several, but not all, drop pings.
 */
static struct ina_path_report
ina_connectivity_report(const struct ina_flow *flow)
{
	struct ina_ranks peers, all = flow->others;
	u32 broken = ina_connectivity_broken(flow, &peers);
	struct ina_path_report report = { .flags = INA_REPORT_CHECKED,
					  .finding = { broken, flow->rank } };

	if (broken == INA_BREAK_FULL)
		ina_ranks_drop(&all, &flow->control.path_check.unanswered);
	if (ina_ranks_count(&peers) == 1)
		report.finding.peer = ina_ranks_first(&peers);
	else if (broken > INA_BREAK_DATA && !ina_ranks_within(&all, &peers))
		return (struct ina_path_report){ .flags = INA_REPORT_SEVERAL };
	return report;
}

/* Narrows or replaces @suspects by the @finding of @rank. The worst breakage wins. */
static void ina_suspects_add(struct ina_suspects *suspects, u8 rank,
			     struct ina_finding finding)
{
	bool sure = finding.peer == rank;
	u32 weight = 2 * finding.broken + sure;
	struct ina_ranks ends = {};

	if (!finding.broken || weight < suspects->weight)
		return;
	ina_ranks_add(&ends, rank);
	ina_ranks_add(&ends, finding.peer);
	/*
	 * Heavy loss can look like one broken path. Believe only two that share
	 * an end.
	 */
	if (!sure && finding.broken > INA_BREAK_DATA) {
		if (!ina_ranks_overlap(&suspects->unconfirmed, &ends)) {
			ina_ranks_join(&suspects->unconfirmed, &ends);
			return;
		}
		ina_ranks_keep(&ends, &suspects->unconfirmed);
	}
	if (weight > suspects->weight)
		suspects->ranks = ends;
	else if (sure)
		ina_ranks_join(&suspects->ranks, &ends);
	else if (ina_ranks_overlap(&suspects->ranks, &ends))
		ina_ranks_keep(&suspects->ranks, &ends);
	suspects->weight = weight;
}

/*
 * Whether this rank, as reducer, waits for a contribution that @ping's sender
 * has sent.
 */
static bool ina_connectivity_lacks_data(struct ina_flow *flow,
					const struct ina_hdr *ping, u8 reducer)
{
	const struct ina_entry *entry;
	u32 seq = ping->seq;

	if (seq == (u32)ping->tag || reducer != flow->rank) {
		/* The sender may hold a switch's result that this rank lacks. */
		seq = flow->una;
		if (!ina_flow_busy(flow) || !ina_before(seq, ping->seq) ||
		    ina_reducer_of(flow, seq) != flow->rank)
			return false;
	}
	entry = ina_entry(flow, seq);
	return ina_entry_state(entry, seq) != INA_ENTRY_PARTIAL ||
	       !ina_ranks_has(&entry->ranks, ping->rank);
}

/*
 * Every answer that a rank gets can only clear a path. So its later findings
 * replace the earlier ones, which heavy loss may have caused, and it is asked until
 * it finds nothing.
 */
static void ina_connectivity_take_report(struct ina_flow *flow, u8 rank,
					 struct ina_path_report report)
{
	struct ina_path_check *path_check = &flow->control.path_check;
	u32 broken = report.finding.broken;

	if (broken > INA_BREAK_ALL ||
	    report.finding.peer >= flow->params.size ||
	    !ina_ranks_has(&path_check->unreported, rank))
		return;
	if (report.flags & (INA_REPORT_CHECKED | INA_REPORT_SEVERAL))
		path_check->finding[rank] = report.finding;
	if (!(report.flags & INA_REPORT_CHECKED))
		return;
	path_check->peer_reaches_all |= broken != INA_BREAK_ALL;
	/* Its own full pings have crossed this path both ways. */
	if (broken < INA_BREAK_FULL)
		ina_ranks_remove(&path_check->narrow, rank);
	if (!broken)
		ina_ranks_remove(&path_check->unreported, rank);
}

void ina_connectivity_take_ping(struct ina_flow *flow,
				const struct ina_hdr *ping, u32 len, u64 now)
{
	struct ina_path_check *path_check = &flow->control.path_check;
	struct ina_path_report report;

	memcpy(&report, &ping->ranks.word[1], sizeof(report));
	if (report.flags & INA_REPORT_ASKS)
		ina_connectivity_join(flow, now);
	if (ping->flags & INA_F_REPEAT) {
		ina_ranks_remove(&path_check->unanswered, ping->rank);
		if (len)
			ina_ranks_remove(&path_check->narrow, ping->rank);
	}
	if (now >= path_check->until)
		return;
	if (!ina_connectivity_lacks_data(flow, ping, report.reducer))
		ina_ranks_remove(&path_check->no_data, ping->rank);
	ina_connectivity_take_report(flow, ping->rank, report);
}

void ina_connectivity_describe(struct ina_flow *flow, struct ina_hdr *ping)
{
	const struct ina_control *control = &flow->control;
	struct ina_path_report report = {};

	if (control->path_check.checked)
		report = ina_connectivity_report(flow);
	if (ina_flow_busy(flow)) {
		report.reducer = ina_reducer_of(flow, flow->una);
		if (control->path_check_for == flow->progress_at &&
		    !(ping->flags & INA_F_REPEAT))
			report.flags |= INA_REPORT_ASKS;
	}
	memcpy(&ping->ranks.word[1], &report, sizeof(report));
}

u64 ina_connectivity_tick(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_path_check *path_check = &control->path_check;
	u64 span = ina_connectivity_span(flow);

	path_check->checked = now < path_check->until &&
			      now >= path_check->since + span / 2;
	if (now >= path_check->until)
		return INA_NEVER;
	if (now < path_check->ping_at)
		return path_check->ping_at;
	path_check->ping_at =
		now + ina_min(ina_control_gap(flow, span / 32, 8 * INA_US),
			      span / 16);
	ina_ranks_join(&control->pings_due, &path_check->unanswered);
	if (path_check->checked)
		ina_ranks_join(&control->pings_due, &path_check->unreported);
	if (ina_ranks_empty(&control->late)) {
		control->full_pings_due = path_check->narrow;
		ina_ranks_drop(&control->full_pings_due,
			       &path_check->unanswered);
	}
	return path_check->ping_at;
}

/* Makes @fault name the path between ranks @a and @b. */
static void ina_fault_path(struct ina_fault *fault, u8 a, u8 b)
{
	ina_ranks_clear(&fault->ranks);
	ina_ranks_add(&fault->ranks, a);
	ina_ranks_add(&fault->ranks, b);
	fault->rank[0] = ina_min(a, b);
	fault->rank[1] = ina_max(a, b);
}

void ina_diagnose_silence(const struct ina_flow *flow, struct ina_fault *fault)
{
	u32 silent = ina_ranks_count(&fault->ranks);
	u8 first = ina_ranks_first(&fault->ranks);

	if (silent > 1 && ina_ranks_within(&flow->others, &fault->ranks)) {
		fault->cause = INA_CAUSE_CUT_OFF;
		ina_ranks_clear(&fault->ranks);
		ina_ranks_add(&fault->ranks, flow->rank);
	} else if (silent == 1 && flow->control.path_check.peer_reaches_all &&
		   !ina_ranks_has(&flow->control.gone, first)) {
		ina_fault_path(fault, flow->rank, first);
	}
}

void ina_diagnose_stall(const struct ina_flow *flow, struct ina_fault *fault,
			u8 reducer)
{
	struct ina_ranks awaited = fault->ranks;
	u8 other = ina_ranks_count(&fault->ranks) == 1 ?
			   ina_ranks_first(&fault->ranks) :
			   flow->rank;

	ina_ranks_remove(&awaited, reducer);
	if (ina_ranks_within(&fault->ranks, &flow->control.gone))
		ina_fault_path(fault, flow->rank, other);
	else if (reducer != flow->rank && ina_ranks_count(&awaited) == 1)
		ina_fault_path(fault, reducer, ina_ranks_first(&awaited));
}

bool ina_diagnose_paths(const struct ina_flow *flow, struct ina_fault *fault)
{
	struct ina_suspects suspects = {};
	struct ina_ranks peers;
	u32 broken = ina_connectivity_broken(flow, &peers);
	bool sure;

	for (u32 rank = 0; rank < ina_flow_size(flow); rank++)
		ina_suspects_add(&suspects, rank,
				 flow->control.path_check.finding[rank]);
	ina_suspects_add(&suspects, flow->rank,
			 ina_connectivity_report(flow).finding);
	sure = suspects.weight % 2;
	if (broken > suspects.weight / 2) {
		fault->ranks = peers;
		sure = false;
		if (ina_ranks_count(&peers) == 1)
			ina_fault_path(fault, flow->rank,
				       ina_ranks_first(&peers));
	} else {
		broken = suspects.weight / 2;
		fault->ranks = suspects.ranks;
		if (!sure && ina_ranks_count(&suspects.ranks) == 2) {
			u8 first = ina_ranks_pop(&suspects.ranks);

			ina_fault_path(fault, first,
				       ina_ranks_first(&suspects.ranks));
		}
	}
	if (broken == INA_BREAK_ALL)
		fault->cause = sure ? INA_CAUSE_CUT_OFF : INA_CAUSE_SILENT;
	else
		fault->cause = broken == INA_BREAK_FULL ? INA_CAUSE_MTU :
							  INA_CAUSE_STALLED;
	return broken;
}
