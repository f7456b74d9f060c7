/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The jobs at this switch, each the sum of its leases. */
#ifndef INAD_JOB_H
#define INAD_JOB_H

#include <xdp/maps.h>

#include "inad/joins/member.h"
#include "inad/joins/plan.h"
#include "util/net/datagram.h"

#define JOBS_MAX 4096

/* Whether the frames that XDP sends reach a neighbour. */
enum check_state {
	CHECK_UNPROVEN,
	CHECK_PROVEN,
	CHECK_FAILED
};

/* A neighbour's claim to some ranks. The parent's comes from its answers. */
struct lease {
	TAILQ_ENTRY(lease) link;
	struct join_message join; /* the last; no session if adopted */
	struct arrival arrival;
	struct ina_link via; /* ifindex 0: XDP has seen no frame from it */
	struct way *way; /* check.c's; NULL unless XDP can send there */
	enum check_state inherited; /* from an earlier inad, until it has a way */
	bool awaits_check; /* it is new, and not yet in the job's tables */
	struct ina_ranks told; /* the other members, as last answered */
	u32 told_jobs;
	u64 expires;
	bool parent;
};

struct job {
	struct ina_fast_job fast; /* first: its token is the tree's key */

	LIST_ENTRY(job) link;
	TAILQ_HEAD(, lease) leases; /* oldest first, the parent's last */
	u32 number, size; /* size 0: adopted, and not yet renewed */
	u32 dedicated, payload;
	u32 uid, tenant;
	struct ina_tenancy tenancy; /* in force */
	struct member upward;
	u64 plan; /* 0: it has the tree of the configs */
	struct members peers; /* its neighbours under @plan */
	u32 parent; /* 1 + the neighbour that is the switch above; 0: none */
	/* Under @plan: by reducer, the order in which its floats are added. */
	struct ina_layout *layouts;
	struct ina_ranks has_layout; /* the reducers that floats are added for */
	bool changed;
	const char *no_xdp; /* why it runs in userspace, or NULL */
	int ports; /* its devmap, or -1 */
};

LIST_HEAD(job_list, job);
extern struct job_list jobs;
extern u32 job_count;

int compare_u64(const void *a, const void *b);
struct job *job_find(u64 token);
/* For a job's first join, or an adopted job's. NULL if there is no room. */
struct job *job_admit(struct job *job, const struct join_message *join);
/* Has its tables and its own joins brought up to date soon. */
void job_changed(struct job *job);
/* Takes over an entry that an earlier inad left in XDP, for a lease's time. */
void job_adopt(const struct ina_fast_job *old);
/* After a change of the config or the network. */
void jobs_refresh(void);

/* lease.c */
void job_take_join(const struct join_message *join,
		   const struct arrival *arrival);
void job_take_leave(const struct join_message *leave);
u32 job_children(const struct job *job, bool unplanned);
struct lease *lease_find(struct job *job, const struct ina_addr *addr,
			 bool parent);
struct lease *lease_renew(struct job *job, const struct join_message *join,
			  const struct arrival *arrival, bool parent);
void lease_drop(struct job *job, struct lease *lease);
/* Unless @asked, only if there is news for it. */
void lease_answer(const struct job *job, struct lease *lease, bool asked);
struct ina_hop lease_hop(const struct lease *lease);

/* job_plan.c */
/* Whether the plan @id is held, and has this switch in it. */
bool job_holds_plan(u64 id);
void job_choose_plan(struct job *job);
/* @common is what the job claims at any switch. */
void job_join_peers(struct job *job, const struct join_message *common);
/* Fills @job->fast and its layouts, for a job with a plan. */
void job_plan_tables(struct job *job);

#endif /* INAD_JOB_H */
