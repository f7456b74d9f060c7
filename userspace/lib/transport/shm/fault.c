// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/explain.h>
#include <ctype.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "fault.h"
#include "wake.h"
#include "lib/transport/relayed.h"
#include "util/text.h"

const struct ina_shm_failure *ina_shm_get_failure(const struct ina_shm *shm)
{
	u32 failed = shm->header->failed;

	return failed ? &shm->header->rank[failed - 1].failure : NULL;
}

int ina_shm_errno(const struct ina_shm *shm)
{
	const struct ina_shm_failure *failure = ina_shm_get_failure(shm);

	return failure ? failure->err : 0;
}

static int record_failure(struct ina_shm *shm,
			  const struct ina_shm_failure *failure)
{
	struct ina_shm_header *header = shm->header;
	u32 none = 0;

	pthread_mutex_lock(&shm->failure_lock);
	if (!header->failed) {
		header->rank[shm->local_rank].failure = *failure;
		atomic_compare_exchange_strong(&header->failed, &none,
					       shm->local_rank + 1);
	}
	pthread_mutex_unlock(&shm->failure_lock);
	ina_shm_wake_all(shm);
	return ina_shm_get_failure(shm)->err;
}

static struct ina_shm_failure failure_of(const struct ina_fault *fault)
{
	struct ina_shm_failure failure = { .fault = *fault };

	failure.err = ina_explain_relayed(fault, failure.text);
	return failure;
}

int ina_shm_fail(struct ina_shm *shm, const struct ina_fault *fault)
{
	struct ina_shm_failure failure = failure_of(fault);
	int err = record_failure(shm, &failure);

	ina_shm_notify_leader(shm);
	return err;
}

int ina_shm_fail_by(struct ina_shm *shm, u32 local, u32 cause, u32 value)
{
	struct ina_fault fault = { .cause = cause, .value = value };

	ina_ranks_add(&fault.ranks, shm->rank_at[local]);
	return ina_shm_fail(shm, &fault);
}

void ina_shm_hosts_to_ranks(const struct ina_shm *shm, struct ina_ranks *hosts,
			    bool all)
{
	const struct ina_roster *roster = &shm->roster;
	struct ina_ranks ranks = {};

	for (u32 rank = 0; rank < roster->size; rank++)
		if (ina_ranks_has(hosts, roster->host_of[rank]) &&
		    (all || ina_roster_leads(roster, rank)))
			ina_ranks_add(&ranks, rank);
	*hosts = ranks;
}

static u32 leader_of(const struct ina_shm *shm, unsigned long host)
{
	return host < shm->roster.hosts ?
		       ina_roster_leader(&shm->roster, host) :
		       host;
}

/*
 * Replaces each "rank N" in the flow's message, where N is a host, by that
 * host's leader. The text is edited because, from the module, only it has the
 * addresses.
 */
static void renumber(const struct ina_shm *shm, const char *from, char *to)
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
		ina_append(to, "%u", leader_of(shm, strtoul(at, &rest, 10)));
		from = rest;
	}
	ina_append(to, "%s", from);
}

int ina_shm_fail_to_open(struct ina_shm *shm, int err, const char *text)
{
	struct ina_shm_failure failure = { .err = err };

	renumber(shm, text, failure.text);
	return record_failure(shm, &failure);
}

/* A leader that answers but sends nothing may be waiting for any of its ranks. */
static void add_possible_ranks(struct ina_shm *shm,
			       struct ina_shm_failure *failure,
			       const struct ina_ranks *hosts)
{
	struct ina_ranks others = *hosts;

	ina_shm_hosts_to_ranks(shm, &others, true);
	ina_ranks_drop(&others, &failure->fault.ranks);
	if (ina_ranks_empty(&others))
		return;
	ina_ranks_join(&failure->fault.ranks, &others);
	ina_append(failure->text, " It may be waiting on its host for ");
	ina_append_ranks(&others, failure->text);
}

int ina_shm_fail_as_flow(struct ina_shm *shm, int err)
{
	struct ina_owner *flow = shm->flow;
	char text[INA_ERROR_BYTES] = "";
	struct ina_shm_failure failure = {};
	struct ina_fault fault = {};

	flow->ops->fault(flow, &fault, text);
	if (fault.relayed) {
		fault.cause = fault.relayed;
		fault.relayed = INA_CAUSE_NONE;
		failure = failure_of(&fault);
		return record_failure(shm, &failure);
	}
	failure.err = err ?: ina_fault_errno(&fault);
	failure.fault = fault;
	ina_shm_hosts_to_ranks(shm, &failure.fault.ranks, false);
	for (int i = 0; i < 2; i++)
		failure.fault.rank[i] = leader_of(shm, fault.rank[i]);
	renumber(shm, text, failure.text);
	if (fault.cause == INA_CAUSE_LATE)
		add_possible_ranks(shm, &failure, &fault.ranks);
	return record_failure(shm, &failure);
}

void ina_shm_sync_failure(struct ina_shm *shm)
{
	const struct ina_shm_failure *failure = ina_shm_get_failure(shm);
	struct ina_owner *flow = shm->flow;
	struct ina_info info;

	if (!flow)
		return;
	if (failure) {
		flow->ops->relay(flow, &failure->fault);
		return;
	}
	/* A leader that waits for the flow takes the earlier results first. */
	if (shm->in_flow)
		return;
	flow->ops->info(flow, &info);
	if (info.state == INA_STATE_FAILED)
		ina_shm_fail_as_flow(shm, 0);
}

void ina_shm_check_flow(struct ina_shm *shm)
{
	if (shm->in_flow)
		shm->header->heartbeat++;
	ina_shm_sync_failure(shm);
}

void ina_shm_notify_leader(struct ina_shm *shm)
{
	if (ina_shm_leads(shm))
		ina_shm_check_flow(shm);
	else
		send(shm->link[shm->local_size - 1], "", 1, MSG_NOSIGNAL);
}
