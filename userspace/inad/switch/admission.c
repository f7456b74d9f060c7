// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <control/message.h>
#include <inad/joins/join.h>
#include <inad/joins/session.h>
#include <inad/log/log.h>

#include "admission.h"
#include "job.h"
#include "lease.h"
#include "switch.h"

static u32 jobs_of(u32 uid)
{
	const struct job *job;
	u32 count = 0;

	LIST_FOREACH(job, &jobs, link)
		count += job->size && job->uid == uid;
	return count;
}

/* Limits apply only to new leases. Existing ones stay even if a limit is lowered. */
static enum join_status check_limits(const struct job *job,
				     const struct join_message *join)
{
	if (lease_count_at(&join->addr) >= config.sw.peer_leases)
		return JOIN_REFUSED_PEER;
	if (!job && jobs_of(join->uid) >= config.sw.user_jobs)
		return JOIN_REFUSED_USER;
	if (job && job_children(job, false) >=
			   INA_RANKS_MAX + (join->plan ? PLAN_SWITCHES_MAX : 0))
		return JOIN_REFUSED_FULL;
	return JOIN_ACCEPTED;
}

static enum join_status check_join(struct job *job,
				   const struct join_message *join,
				   const struct ina_datagram_addrs *addrs)
{
	struct ina_ranks all;

	ina_ranks_fill(&all, join->size);
	if (!ina_ip_equal(&join->addr, &addrs->from) || !join->addr.port)
		return JOIN_REFUSED_ADDRESS;
	if (join->height > JOIN_HEIGHT_MAX)
		return JOIN_REFUSED_LOOP;
	if (join->size > INA_RANKS_MAX || join->dedicated >= join->size ||
	    ina_ranks_empty(&join->ranks) ||
	    !ina_ranks_within(&join->ranks, &all) ||
	    (job && job->size && job->size != join->size))
		return JOIN_REFUSED_SIZE;
	if (!job || !lease_find(job, &join->addr, false))
		return check_limits(job, join);
	return JOIN_ACCEPTED;
}

void job_take_join(const struct join_message *join,
		   const struct ina_datagram_addrs *addrs)
{
	struct job *job = job_find(join->token);
	struct join_message refusal = *join;

	refusal.status = check_join(job, join, addrs);
	if (!refusal.status && (!job || !job->size))
		job = job_admit(job, join);
	if (refusal.status || !job) {
		refusal.status = refusal.status ?: JOIN_REFUSED_FULL;
		join_count.refused++;
		log_warn("refused job %u of uid %u from %s, and told it: %s",
			 join->job, join->uid, ina_ip_text(&addrs->from),
			 refusal_text(refusal.status));
		session_answer(&refusal, addrs);
		return;
	}
	join_count.accepted++;
	lease_answer(job, lease_renew(job, join, addrs, false), true);
}

void job_take_leave(const struct join_message *leave)
{
	struct job *job = job_find(leave->token);
	struct lease *lease = job ? lease_find(job, &leave->addr, false) : NULL;

	if (!lease)
		return;
	join_count.left++;
	lease_drop(job, lease);
}
