/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job at a switch that can add floats, which XDP cannot: its tables, its layout,
 * and the routes of its floats.
 *
 * Integers go straight toward their reducer. Without a plan, floats go up the tree
 * instead, the reducer's own among them, and each switch adds the group of ranks
 * below it. The top switch sends the result down to all. What it cannot add it marks
 * with INA_F_DOWN and sends to the reducer. Under a plan, floats take their
 * reducer's tree, which has a layout of its own.
 */
#ifndef INA_CORE_SWITCH_SERVED_H
#define INA_CORE_SWITCH_SERVED_H

#include "switch.h"

/* The least time between two requests for a job's layout. */
#define INA_LAYOUT_GAP INA_MS

struct ina_served_job {
	/* Set by ina_served_set_tables() and ina_served_set_layouts(). */
	struct ina_switch_job tables;
	u32 ranks; /* how many ranks send; 0 while that is not known */
	u32 parent; /* 1 + the neighbour above; 0 if no rank lies there */
	/* Under a plan, by reducer; NULL where floats are only passed on. */
	const struct ina_layout *planned[INA_RANKS_MAX];

	bool has_layout, adds;
	struct ina_layout layout;
	struct ina_ranks below; /* the ranks that send, and come from below */
	struct ina_ranks children; /* all neighbours but the parent */
	u64 asked_at;
	/* The last two fragments answered here, the later in the low half. */
	u64 answered;
	u32 nacked; /* fragments before this one were checked for missing ranks */
};

/* What a switch adds for one reducer. */
struct ina_served_group {
	const struct ina_layout *layout; /* NULL: nothing */
	const struct ina_ranks *ranks;
};

INA_INLINE struct ina_served_group
ina_served_group(const struct ina_served_job *job, const struct ina_hdr *hdr)
{
	if (job->tables.planned)
		return (struct ina_served_group){
			job->planned[hdr->reducer],
			&job->tables.branch[hdr->reducer].merged
		};
	return (struct ina_served_group){
		job->adds && !(hdr->flags & INA_F_DOWN) ? &job->layout : NULL,
		&job->below
	};
}

INA_INLINE bool ina_served_is_above(const struct ina_served_job *job, u8 rank)
{
	return job->tables.toward[rank] + 1U == job->parent;
}

/* As ina_switch_routable(), for a packet that ina_needs_worker(). */
INA_INLINE bool ina_served_routable(const struct ina_served_job *job,
				    const struct ina_hdr *hdr)
{
	const struct ina_ranks *members = &job->tables.members;
	u8 sender = ina_switch_sender(hdr);

	if (job->tables.planned || hdr->type == INA_PKT_RESULT)
		return ina_switch_routable(&job->tables, hdr);
	if (hdr->type == INA_PKT_STATUS)
		return ina_ranks_has(members, hdr->rank) &&
		       !ina_served_is_above(job, hdr->rank);
	if (!ina_ranks_has(members, hdr->reducer) ||
	    (hdr->type == INA_PKT_CONTRIBUTION && ina_ranks_empty(&hdr->ranks)))
		return false;
	if (hdr->flags & INA_F_DOWN)
		return !ina_served_is_above(job, hdr->reducer);
	return ina_ranks_has(members, sender) &&
	       !ina_served_is_above(job, sender);
}

/* Whether floats and their queries go no further up from here. */
INA_INLINE bool ina_served_is_top(const struct ina_served_job *job)
{
	return !job->parent && !job->tables.planned;
}

/* The neighbour that @hdr goes to next. The top switch sets INA_F_DOWN in @hdr. */
INA_INLINE u8 ina_served_next_hop(const struct ina_served_job *job,
				  struct ina_hdr *hdr)
{
	if (!ina_needs_worker(hdr) || hdr->type == INA_PKT_STATUS ||
	    job->tables.planned || hdr->flags & INA_F_DOWN)
		return ina_switch_next_hop(&job->tables, hdr);
	if (job->parent)
		return job->parent - 1;
	hdr->flags |= INA_F_DOWN;
	return job->tables.toward[hdr->reducer];
}

/* The neighbours that get a copy of the result @hdr. */
INA_INLINE void ina_served_copies(const struct ina_served_job *job,
				  const struct ina_hdr *hdr,
				  struct ina_ranks *neighbours)
{
	ina_ranks_clear(neighbours);
	if (hdr->flags & INA_F_ANSWERED && !job->tables.planned) {
		*neighbours = job->children;
		return;
	}
	for (u32 i = 0; i < job->tables.neighbours; i++)
		if (ina_switch_copies_to(&job->tables, hdr, i))
			ina_ranks_add(neighbours, i);
}

/**
 * ina_served_refresh() - recompute what follows from a job's tables
 * @job: its tables have changed
 */
void ina_served_refresh(struct ina_served_job *job);

/**
 * ina_served_set_layout() - set the order of float sums without a plan
 * @job: has its tables
 * @layout: valid for the job's ranks; is copied
 */
void ina_served_set_layout(struct ina_served_job *job,
			   const struct ina_layout *layout);

/* Stores the layout of an intact packet. False if it is invalid, or not the first. */
bool ina_served_take_layout(struct ina_served_job *job,
			    const struct ina_packet *packet, u32 len);

/**
 * ina_served_set_tables() - give a job new tables
 * @job: as the driver's find() returns it
 * @tables: are copied
 * @ranks: how many ranks send; 0 if not known yet
 * @parent: 1 + the neighbour that is the switch above; 0 for none
 */
void ina_served_set_tables(struct ina_served_job *job,
			   const struct ina_switch_job *tables, u32 ranks,
			   u32 parent);

/**
 * ina_served_set_layouts() - set the order of float sums under a plan
 * @job: as the driver's find() returns it
 * @layouts: by reducer; must last until the next call
 * @reducers: those whose floats are added here; if empty, @layouts may be NULL
 */
void ina_served_set_layouts(struct ina_served_job *job,
			    const struct ina_layout *layouts,
			    const struct ina_ranks *reducers);

#endif /* INA_CORE_SWITCH_SERVED_H */
