// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inad/joins/join.h>
#include <inad/joins/session.h>
#include <inad/log/log.h>
#include <inad/net/ip_count.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "check.h"
#include "datapath.h"
#include "job.h"
#include "job_plan.h"
#include "lease.h"

#define EXPIRY_GAP (250 * INA_MS)

static void expire_leases(struct ina_timer *unused);

static struct ina_timer expiry_timer = { .fire = expire_leases };
static struct ip_counts children; /* their leases by address, over all jobs */

u32 lease_count_at(const struct ina_addr *ip)
{
	return ip_count_of(&children, ip);
}

void lease_drop(struct job *job, struct lease *lease)
{
	if (!lease->parent)
		ip_count_add(&children, &lease->join.addr, -1);
	check_leave(lease);
	TAILQ_REMOVE(&job->leases, lease, link);
	free(lease);
	job_changed(job);
}

struct lease *lease_renew(struct job *job, const struct join_message *join,
			  const struct ina_datagram_addrs *addrs, bool parent)
{
	struct lease *lease = lease_find(job, &join->addr, parent), *last;
	bool new = !lease;
	struct lease before;

	if (new) {
		last = lease_find(job, NULL, true);
		lease = must_alloc(1, sizeof(*lease));
		lease->parent = parent;
		if (!parent)
			ip_count_add(&children, &join->addr, 1);
		if (last)
			TAILQ_INSERT_BEFORE(last, lease, link);
		else
			TAILQ_INSERT_TAIL(&job->leases, lease, link);
	}
	before = *lease;
	lease->join = *join;
	lease->addrs = *addrs;
	lease->expires = ina_now_ns() + JOIN_LEASE;
	datapath_learn(join, addrs, &lease->via);
	check_follow(lease);
	/*
	 * A new lease waits for its check, since moving a running job from the
	 * workers to XDP would leave partial sums behind in their slots.
	 */
	if (new)
		lease->awaits_check = lease->path &&
				      check_state(lease) == CHECK_UNPROVEN;
	if (before.path != lease->path ||
	    memcmp(&before.join.ranks, &join->ranks, sizeof(join->ranks)) ||
	    memcmp(&before.via, &lease->via, sizeof(lease->via)) ||
	    !ina_ip_equal(&before.addrs.to, &addrs->to) ||
	    memcmp(&before.join.tenancy, &join->tenancy,
		   sizeof(join->tenancy)) ||
	    before.join.uid != join->uid || before.join.job != join->job ||
	    before.join.height != join->height ||
	    before.join.plan != join->plan ||
	    !before.join.session != !join->session)
		job_changed(job);
	ina_timer_by(&expiry_timer, lease->expires);
	return lease;
}

/* A child is told only of ranks that the datapath can already reach. */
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
		session_answer(&message, &lease->addrs);
	lease->told = message.ranks;
	lease->told_jobs = job_count;
}

static void expire_job(struct job *job, u64 time)
{
	struct lease *lease, *next;

	for (lease = TAILQ_FIRST(&job->leases); lease; lease = next) {
		next = TAILQ_NEXT(lease, link);
		if (lease->expires > time) {
			ina_timer_by(&expiry_timer, ina_max(lease->expires,
							    time + EXPIRY_GAP));
			continue;
		}
		log_job("job %u: the lease of %s ran out", job->number,
			ina_addr_text(&lease->join.addr));
		join_count.expired++;
		lease_drop(job, lease);
	}
}

static void expire_leases(struct ina_timer *unused)
{
	struct job *job;

	LIST_FOREACH(job, &jobs, link)
		expire_job(job, ina_now_ns());
}
