// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A job's leases: which joins get one, and how it is renewed and ends. */
#include "check.h"
#include "datapath.h"
#include "inad/joins/session.h"
#include "inad/server/tally.h"
#include "inad/log/log.h"
#include "util/must.h"
#include "util/net/datagram.h"

#define EXPIRY_GAP (250 * INA_MS)

static void expire_leases(struct timer *unused);

static struct timer expiry_timer = { .fire = expire_leases };
static struct tally children; /* their leases, over all jobs */

struct ina_hop lease_hop(const struct lease *lease)
{
	struct ina_hop hop = { lease->join.addr, lease->via };

	memcpy(&hop.link.local, lease->arrival.to.ip, sizeof(hop.link.local));
	return hop;
}

struct lease *lease_find(struct job *job, const struct ina_addr *addr,
			 bool parent)
{
	struct lease *lease;

	TAILQ_FOREACH(lease, &job->leases, link)
		if (lease->parent == parent &&
		    (parent || ina_addr_equal(&lease->join.addr, addr)))
			return lease;
	return NULL;
}

void lease_drop(struct job *job, struct lease *lease)
{
	if (!lease->parent)
		tally_add(&children, &lease->join.addr, -1);
	check_leave(lease);
	TAILQ_REMOVE(&job->leases, lease, link);
	free(lease);
	job_changed(job);
}

struct lease *lease_renew(struct job *job, const struct join_message *join,
			  const struct arrival *arrival, bool parent)
{
	struct lease *lease = lease_find(job, &join->addr, parent), *last;
	bool new = !lease;
	struct lease before;

	if (new) {
		last = lease_find(job, NULL, true);
		lease = must_alloc(1, sizeof(*lease));
		lease->parent = parent;
		if (!parent)
			tally_add(&children, &join->addr, 1);
		if (last)
			TAILQ_INSERT_BEFORE(last, lease, link);
		else
			TAILQ_INSERT_TAIL(&job->leases, lease, link);
	}
	before = *lease;
	lease->join = *join;
	lease->arrival = *arrival;
	lease->expires = ina_now_ns() + JOIN_LEASE;
	datapath_learn(join, arrival, &lease->via);
	check_follow(lease);
	/* Moving a running job from the workers to XDP would strand its slots. */
	if (new)
		lease->awaits_check = lease->way &&
				      check_state(lease) == CHECK_UNPROVEN;
	if (before.way != lease->way ||
	    memcmp(&before.join.ranks, &join->ranks, sizeof(join->ranks)) ||
	    memcmp(&before.via, &lease->via, sizeof(lease->via)) ||
	    !ina_ip_equal(&before.arrival.to, &arrival->to) ||
	    memcmp(&before.join.tenancy, &join->tenancy,
		   sizeof(join->tenancy)) ||
	    before.join.uid != join->uid || before.join.job != join->job ||
	    before.join.height != join->height ||
	    before.join.plan != join->plan ||
	    !before.join.session != !join->session)
		job_changed(job);
	timer_by(&expiry_timer, lease->expires);
	return lease;
}

u32 job_children(const struct job *job, bool unplanned)
{
	const struct lease *lease;
	u32 count = 0;

	TAILQ_FOREACH(lease, &job->leases, link)
		count += !lease->parent && !(unplanned && lease->join.plan);
	return count;
}

/* A child hears only of ranks that the datapath can already reach. */
void lease_answer(const struct job *job, struct lease *lease, bool asked)
{
	struct join_message message = lease->join;

	message.status = JOIN_ACCEPTED;
	message.ranks = job->fast.job.members;
	ina_ranks_drop(&message.ranks, &lease->join.ranks);
	message.jobs = job_count;
	if (!job_holds_plan(message.plan))
		message.plan = 0;
	if (asked || lease->told_jobs != job_count ||
	    memcmp(&lease->told, &message.ranks, sizeof(lease->told)))
		session_answer(&message, &lease->arrival);
	lease->told = message.ranks;
	lease->told_jobs = job_count;
}

static u32 jobs_of(u32 uid)
{
	const struct job *job;
	u32 count = 0;

	LIST_FOREACH(job, &jobs, link)
		count += job->size && job->uid == uid;
	return count;
}

/* For a new lease. Those that are held stay, also if a limit is lowered. */
static enum join_status judge_room(const struct job *job,
				   const struct join_message *join)
{
	if (tally_of(&children, &join->addr) >= config.sw.peer_leases)
		return JOIN_REFUSED_PEER;
	if (!job && jobs_of(join->uid) >= config.sw.user_jobs)
		return JOIN_REFUSED_USER;
	if (job && job_children(job, false) >=
			   INA_RANKS_MAX + (join->plan ? PLAN_SWITCHES_MAX : 0))
		return JOIN_REFUSED_FULL;
	return JOIN_ACCEPTED;
}

static enum join_status judge(struct job *job, const struct join_message *join,
			      const struct arrival *arrival)
{
	struct ina_ranks all;

	ina_ranks_fill(&all, join->size);
	if (!ina_ip_equal(&join->addr, &arrival->from) || !join->addr.port)
		return JOIN_REFUSED_ADDRESS;
	if (join->height > JOIN_HEIGHT_MAX)
		return JOIN_REFUSED_LOOP;
	if (join->size > INA_RANKS_MAX || join->dedicated >= join->size ||
	    ina_ranks_empty(&join->ranks) ||
	    !ina_ranks_within(&join->ranks, &all) ||
	    (job && job->size && job->size != join->size))
		return JOIN_REFUSED_SIZE;
	if (!job || !lease_find(job, &join->addr, false))
		return judge_room(job, join);
	return JOIN_ACCEPTED;
}

void job_take_join(const struct join_message *join,
		   const struct arrival *arrival)
{
	struct job *job = job_find(join->token);
	struct join_message refusal = *join;

	refusal.status = judge(job, join, arrival);
	if (!refusal.status && (!job || !job->size))
		job = job_admit(job, join);
	if (refusal.status || !job) {
		refusal.status = refusal.status ?: JOIN_REFUSED_FULL;
		join_count.refused++;
		complain("refused job %u of uid %u from %s, and told it: %s",
			 join->job, join->uid, ina_ip_text(&arrival->from),
			 refusal_text(refusal.status));
		session_answer(&refusal, arrival);
		return;
	}
	join_count.accepted++;
	lease_answer(job, lease_renew(job, join, arrival, false), true);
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

static void expire_job(struct job *job, u64 time)
{
	struct lease *lease, *next;

	for (lease = TAILQ_FIRST(&job->leases); lease; lease = next) {
		next = TAILQ_NEXT(lease, link);
		if (lease->expires > time) {
			timer_by(&expiry_timer,
				 ina_max(lease->expires, time + EXPIRY_GAP));
			continue;
		}
		say_of_job("job %u: the lease of %s ran out", job->number,
			   ina_addr_text(&lease->join.addr));
		join_count.expired++;
		lease_drop(job, lease);
	}
}

static void expire_leases(struct timer *unused)
{
	struct job *job;

	LIST_FOREACH(job, &jobs, link)
		expire_job(job, ina_now_ns());
}
