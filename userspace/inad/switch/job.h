/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The table of jobs at this switch, and each job's leases. */
#ifndef INA_INAD_SWITCH_JOB_H
#define INA_INAD_SWITCH_JOB_H

#include <inad/joins/members.h>
#include <util/net/datagram.h>
#include <xdp/maps.h>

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
	struct ina_datagram_addrs addrs;
	struct ina_link via; /* ifindex 0: XDP has seen no frame from it */
	struct check_path *path; /* NULL unless XDP can send to it */
	/* From an earlier inad; used until it has a path. */
	enum check_state inherited;
	bool awaits_check; /* new, and kept out of the tables until checked */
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
	u64 plan; /* 0: the tree follows the configs' parents */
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

/* Sets the handler that job_changed() schedules. It may rearm its @timer. */
void jobs_on_change(void (*update)(struct ina_timer *timer));
struct job *job_find(u64 token);
/* Marks @job, so that its tables and its own joins are updated soon. */
void job_changed(struct job *job);
/* Returns NULL if the table is full. */
struct job *job_create(u64 token, u32 tenant);
void job_destroy(struct job *job);
/*
 * Counts the leases other than the parent's; with @unplanned, only those without a
 * plan.
 */
u32 job_children(const struct job *job, bool unplanned);
/* The parent's lease if @parent, or else the child's at @addr. May be NULL. */
struct lease *lease_find(struct job *job, const struct ina_addr *addr,
			 bool parent);
/* The addresses and the link by which to send to @lease's holder. */
struct ina_hop lease_hop(const struct lease *lease);

#endif /* INA_INAD_SWITCH_JOB_H */
