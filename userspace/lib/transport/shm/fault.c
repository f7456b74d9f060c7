// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A host has one verdict, the first that any of its ranks reaches. The flow
 * knows only hosts, so a verdict travels to the others as a relayed fault, and
 * the flow's own faults are put into the job's ranks.
 */
#include <core/owner/explain.h>
#include <ctype.h>
#include <stdlib.h>

#include "internal.h"
#include "lib/transport/relayed.h"
#include "util/text.h"

const struct ina_local_verdict *ina_local_verdict(const struct ina_local *local)
{
	u32 failed = local->board->failed;

	return failed ? &local->board->seat[failed - 1].verdict : NULL;
}

int ina_local_failure(const struct ina_local *local)
{
	const struct ina_local_verdict *verdict = ina_local_verdict(local);

	return verdict ? verdict->err : 0;
}

static int pronounce(struct ina_local *local,
		     const struct ina_local_verdict *verdict)
{
	struct ina_board *board = local->board;
	u32 none = 0;

	pthread_mutex_lock(&local->verdict_lock);
	if (!board->failed) {
		board->seat[local->seat].verdict = *verdict;
		atomic_compare_exchange_strong(&board->failed, &none,
					       local->seat + 1);
	}
	pthread_mutex_unlock(&local->verdict_lock);
	ina_local_wake_all(local);
	return ina_local_verdict(local)->err;
}

static struct ina_local_verdict verdict_of(const struct ina_fault *fault)
{
	struct ina_local_verdict verdict = { .fault = *fault };

	verdict.err = ina_explain_relayed(fault, verdict.text);
	return verdict;
}

int ina_local_fail(struct ina_local *local, const struct ina_fault *fault)
{
	struct ina_local_verdict verdict = verdict_of(fault);
	int err = pronounce(local, &verdict);

	ina_local_nudge(local);
	return err;
}

int ina_local_blame(struct ina_local *local, u32 seat, u32 cause, u32 value)
{
	struct ina_fault fault = { .cause = cause, .value = value };

	ina_ranks_add(&fault.ranks, local->rank_at[seat]);
	return ina_local_fail(local, &fault);
}

/* Turns a set of hosts into their leaders, or into @all their ranks. */
void ina_local_name_ranks(const struct ina_local *local,
			  struct ina_ranks *hosts, bool all)
{
	const struct ina_roster *roster = &local->roster;
	struct ina_ranks ranks = {};

	for (u32 rank = 0; rank < roster->size; rank++)
		if (ina_ranks_has(hosts, roster->host_of[rank]) &&
		    (all || ina_roster_leads(roster, rank)))
			ina_ranks_add(&ranks, rank);
	*hosts = ranks;
}

static u32 leader_of(const struct ina_local *local, unsigned long host)
{
	return host < local->roster.hosts ?
		       ina_roster_leader(&local->roster, host) :
		       host;
}

/* The flow's words have the addresses, and from the module nothing else does. */
static void renumber(const struct ina_local *local, const char *from, char *to)
{
	static const char word[] = "rank ";
	const char *at;
	char *rest;

	while ((at = strstr(from, word))) {
		at += strlen(word);
		ina_append(to, "%.*s", (int)(at - from), from);
		from = at;
		if (!isdigit((u8)*at))
			continue;
		ina_append(to, "%u", leader_of(local, strtoul(at, &rest, 10)));
		from = rest;
	}
	ina_append(to, "%s", from);
}

int ina_local_fail_to_open(struct ina_local *local, int err, const char *text)
{
	struct ina_local_verdict verdict = { .err = err };

	renumber(local, text, verdict.text);
	return pronounce(local, &verdict);
}

/* A leader that answers but sends nothing may be waiting for any of its ranks. */
static void widen_blame(struct ina_local *local,
			struct ina_local_verdict *verdict,
			const struct ina_ranks *hosts)
{
	struct ina_ranks others = *hosts;

	ina_local_name_ranks(local, &others, true);
	ina_ranks_drop(&others, &verdict->fault.ranks);
	if (ina_ranks_empty(&others))
		return;
	ina_ranks_join(&verdict->fault.ranks, &others);
	ina_append(verdict->text, " It may be waiting on its host for ");
	ina_append_ranks(&others, verdict->text);
}

int ina_local_fail_as_flow(struct ina_local *local, int err)
{
	struct ina_owner *flow = local->flow;
	char text[INA_ERROR_BYTES] = "";
	struct ina_local_verdict verdict = {};
	struct ina_fault fault = {};

	flow->ops->fault(flow, &fault, text);
	if (fault.relayed) {
		fault.cause = fault.relayed;
		fault.relayed = INA_CAUSE_NONE;
		verdict = verdict_of(&fault);
		return pronounce(local, &verdict);
	}
	verdict.err = err ?: ina_fault_errno(&fault);
	verdict.fault = fault;
	ina_local_name_ranks(local, &verdict.fault.ranks, false);
	for (int i = 0; i < 2; i++)
		verdict.fault.rank[i] = leader_of(local, fault.rank[i]);
	renumber(local, text, verdict.text);
	if (fault.cause == INA_CAUSE_LATE)
		widen_blame(local, &verdict, &fault.ranks);
	return pronounce(local, &verdict);
}

void ina_local_pass_fault(struct ina_local *local)
{
	const struct ina_local_verdict *verdict = ina_local_verdict(local);
	struct ina_owner *flow = local->flow;
	struct ina_info info;

	if (!flow)
		return;
	if (verdict) {
		flow->ops->relay(flow, &verdict->fault);
		return;
	}
	/* A leader that waits for the flow takes the earlier results first. */
	if (local->in_flow)
		return;
	flow->ops->info(flow, &info);
	if (info.state == INA_STATE_FAILED)
		ina_local_fail_as_flow(local, 0);
}
