/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * core/switch/ is the switch endpoint. It merges contributions where it has a slot,
 * and passes them on where it has none. All its state is soft: losing any of it at
 * any moment costs only time.
 *
 * switch.h has a job's tables and routing, and slot.h the rules for merging
 * integers. XDP uses only these two, and locks each slot itself. The rest is for
 * inad's workers and the simulator: endpoint.h takes a datagram, worker.h holds
 * packets, served.h routes floats, answer.h adds them, sparse.h expands zeros, and
 * nack.h reports missing contributions.
 *
 * No function here takes a lock. One thread at a time may use a struct ina_switch,
 * or set a job's tables up.
 *
 * May use: core.
 */
#ifndef INA_CORE_SWITCH_SWITCH_H
#define INA_CORE_SWITCH_SWITCH_H

#include <core/layout.h>

/* A slot that has had no contribution for this long can be taken by any fragment. */
#define INA_SLOT_AGE (50 * INA_MS)
/* How far a switch may run ahead of the rate at which it may merge. */
#define INA_MERGE_BURST (20 * INA_MS)
#define INA_SLOTS_MAX (1 << 18)
#define INA_TRACES_LEAST 16384

#define INA_SWITCH_COUNTERS(X)                                            \
	X(contributions, "contributions taken in")                        \
	X(merged, "contributions that took or joined a slot")             \
	X(passed, "contributions passed on unmerged")                     \
	X(collisions, "contributions that found their slot taken")        \
	X(over_quota, "contributions refused a slot by their job's quota") \
	X(evictions, "partial sums pushed out by age or priority")        \
	X(results, "results taken in to be copied")                       \
	X(answered, "results made here, and sent to all ranks")           \
	X(queries, "queries taken in")                                    \
	X(duplicates, "contributions that a slot already held")           \
	X(malformed, "packets dropped for their form or checksum")        \
	X(foreign, "packets dropped for an unknown token or rank")

struct ina_switch_counters {
	INA_SWITCH_COUNTERS(INA_COUNTER_FIELD)
};

#define INA_TENANTS_MAX 1024
#define INA_WEIGHT_DEFAULT 100

/* What an operator sets for a job. The job itself has no say in it. */
struct ina_tenancy {
	u32 weight; /* its claim to contended slots; 0 means the default */
	u32 quota; /* the most slots that it may hold; 0: no limit */
	u32 priority_max;
};

/* How many slots each tenant holds. Each has a cache line, since all CPUs write here. */
struct ina_tenants {
	struct {
		u32 held;
		u32 gap[15];
	} of[INA_TENANTS_MAX];
	u64 busy_until; /* the rate limit's virtual time; needs no lock */
};

/* Under a plan each reducer has a tree of its own. This is one switch's part. */
struct ina_branch {
	struct ina_ranks merged; /* the ranks merged here; others are relayed */
	struct ina_ranks copies; /* the neighbours that get its results */
};

/* One job at one switch. A neighbour is a rank or another switch. */
struct ina_switch_job {
	struct ina_ranks members; /* all that lie behind some neighbour */
	/* Members last seen to go direct. Written without a lock: it is a hint. */
	struct ina_ranks absent;
	struct ina_ranks dedicated; /* members that only reduce */
	struct ina_tenancy tenancy;
	u32 tenant; /* its index in struct ina_tenants */
	/* These three are for the simulator's comparisons; see INA_WITH_BASELINES. */
	u32 first_slot, own_slots; /* a fixed partition, as in SwitchML */
	u32 plain; /* preempt by priority alone, as in DSA */
	u32 ps_per_byte; /* what merging takes; 0: its rate has no limit */
	u32 planned; /* @branch is valid; a rank may have several neighbours */
	u32 neighbours;
	/* The neighbour that leads to a member as reducer, and as sender. */
	u8 toward[INA_RANKS_MAX], back[INA_RANKS_MAX];
	struct ina_ranks behind[INA_RANKS_MAX]; /* for each neighbour */
	struct ina_ranks unserved; /* members whose tree does not come here */
	struct ina_branch branch[INA_RANKS_MAX]; /* for each reducer */
};

/* The state of one partial sum. The driver stores its payload. */
struct ina_slot {
	struct ina_hdr hdr; /* of the partial sum; type 0 in a free slot */
	u64 touched_at;
	u32 len;
	u32 lock; /* the driver's; it covers the slot's traces too */
	u32 tenant, weight; /* of the job that holds it */
	u32 awaited; /* how many ranks it waits for */
	u32 gap[9];
};

/**
 * ina_slot_is_live() - whether a slot is in use and was joined within INA_SLOT_AGE
 * @slot: the slot
 * @now: the time, in ns
 */
INA_INLINE bool ina_slot_is_live(const struct ina_slot *slot, u64 now)
{
	return slot->hdr.type &&
	       (s64)(now - slot->touched_at) <= (s64)INA_SLOT_AGE;
}

/* A fragment's trace: the ranks that were already sent on, so no slot waits for them. */
struct ina_trace {
	struct ina_ranks ranks;
	u64 token;
	u32 seq;
	u16 open; /* more ranks are to come */
	/* A hash of the last open fragment that was overwritten here. */
	u16 displaced;
};

enum ina_slot_op {
	INA_SLOT_KEEP, /* the packet's payload stays as it is */
	INA_SLOT_STORE,
	INA_SLOT_MERGE,
	INA_SLOT_MERGE_LOAD, /* the packet leaves with the sum */
	INA_SLOT_LOAD,
	/* The packet leaves as the evicted sum, maybe another job's. */
	INA_SLOT_SWAP,
};

enum ina_switch_action {
	INA_SWITCH_DROP,
	INA_SWITCH_FORWARD, /* to ina_switch_next_hop() */
	INA_SWITCH_COPY, /* to each neighbour that ina_switch_copies_to() */
	INA_SWITCH_REPLY, /* to where it came from */
};

/* A packet at a switch. The core rewrites @hdr and sets @op. */
struct ina_visit {
	struct ina_hdr hdr;
	u32 len;
	u32 op; /* enum ina_slot_op, to be done under the slot's lock */
	u64 now;
	u32 awaited; /* how many ranks are to come after it; the core sets it */
};

/**
 * ina_traces_per_slot() - size the table of traces
 * @slots: of the switch
 *
 * Return: how many traces to allocate for each slot.
 */
INA_INLINE u32 ina_traces_per_slot(u32 slots)
{
	return ina_max(2, (INA_TRACES_LEAST + slots - 1) / slots);
}

/**
 * ina_trace_index() - find a fragment's trace
 * @job: the tables of one job
 * @hdr: has the fragment's token and number
 * @slots: of the switch
 * @per_slot: from ina_traces_per_slot()
 *
 * Hashing by the golden ratio keeps one job's consecutive fragments from colliding.
 *
 * Return: the index of the trace. Divided by @per_slot, it is that of the slot.
 */
INA_INLINE u32 ina_trace_index(const struct ina_switch_job *job,
			       const struct ina_hdr *hdr, u32 slots,
			       u32 per_slot)
{
	u32 hash = hdr->seq * 0x9e3779b9 + ina_fold(hdr->token);
	u32 own = INA_WITH_BASELINES ? job->own_slots : 0;

	if (own)
		return (job->first_slot + hdr->seq % own) % slots * per_slot +
		       hdr->seq / own % per_slot;
	return (u64)hash * slots * per_slot >> 32;
}

/* Whether @reducer is a member whose tree passes this switch. */
INA_INLINE bool ina_switch_serves(const struct ina_switch_job *job, u8 reducer)
{
	return ina_ranks_has(&job->members, reducer) >
	       ina_ranks_has(&job->unserved, reducer);
}

/* The ranks behind the same neighbour as @rank. */
INA_INLINE const struct ina_ranks *
ina_switch_side(const struct ina_switch_job *job, u8 rank)
{
	return &job->behind[job->toward[rank]];
}

/**
 * ina_switch_merges() - find the members whose contributions are merged here
 * @job: the job
 * @reducer: the rank that the contributions go to
 * @ranks: receives the members
 */
INA_INLINE void ina_switch_merges(const struct ina_switch_job *job, u8 reducer,
				  struct ina_ranks *ranks)
{
	*ranks = job->members;
	if (job->planned)
		ina_ranks_keep(ranks, &job->branch[reducer].merged);
	else
		ina_ranks_drop(ranks, ina_switch_side(job, reducer));
}

/**
 * ina_switch_next_hop() - route a packet that is forwarded
 * @job: the tables of one job
 * @hdr: of a routable packet
 *
 * Return: the neighbour to send it to.
 */
INA_INLINE u8 ina_switch_next_hop(const struct ina_switch_job *job,
				  const struct ina_hdr *hdr)
{
	return hdr->type == INA_PKT_STATUS ? job->back[hdr->rank] :
					     job->toward[hdr->reducer];
}

/**
 * ina_switch_copies_to() - check whether a neighbour gets a copy of a result
 * @job: the tables of one job
 * @hdr: of the result
 * @neighbour: its index
 *
 * Return: true if it does.
 */
INA_INLINE bool ina_switch_copies_to(const struct ina_switch_job *job,
				     const struct ina_hdr *hdr, u8 neighbour)
{
	if (job->planned &&
	    !ina_ranks_has(&job->branch[hdr->reducer].copies, neighbour))
		return false;
	return neighbour != job->toward[hdr->reducer] &&
	       ina_ranks_overlap(&job->behind[neighbour], &hdr->ranks);
}

/**
 * ina_switch_sender() - a rank on the side that a packet comes from
 * @hdr: the packet's header
 */
INA_INLINE u8 ina_switch_sender(const struct ina_hdr *hdr)
{
	if (hdr->type == INA_PKT_CONTRIBUTION)
		return ina_ranks_first(&hdr->ranks);
	if (hdr->type == INA_PKT_RESULT || hdr->type == INA_PKT_STATUS)
		return hdr->reducer;
	return hdr->rank;
}

/**
 * ina_needs_worker() - check whether a packet is about floats
 * @hdr: of any packet
 *
 * Return: true if XDP must leave it to the workers.
 */
INA_INLINE bool ina_needs_worker(const struct ina_hdr *hdr)
{
	if (hdr->type == INA_PKT_QUERY || hdr->type == INA_PKT_STATUS)
		return hdr->flags & INA_F_ORDERED;
	return hdr->type == INA_PKT_LAYOUT ||
	       (hdr->type <= INA_PKT_RESULT && ina_is_ordered(hdr->desc));
}

/**
 * ina_switch_uses_slot() - check whether a packet goes to ina_slot_visit()
 * @hdr: of a routable packet
 *
 * Return: true for contributions and queries; the rest go to ina_switch_transit().
 */
INA_INLINE bool ina_switch_uses_slot(const struct ina_hdr *hdr)
{
	return hdr->type == INA_PKT_CONTRIBUTION || hdr->type == INA_PKT_QUERY;
}

/**
 * ina_switch_routable() - check whether this switch has a route for a packet
 * @job: the tables of one job
 * @hdr: of an intact packet
 *
 * No packet goes back to the side that it came from, so switches that disagree for a
 * moment form no loop. Under a plan, inad gives a switch only neighbours that have
 * the same plan.
 *
 * Return: false if it must go to ina_switch_refuse().
 */
INA_INLINE bool ina_switch_routable(const struct ina_switch_job *job,
				    const struct ina_hdr *hdr)
{
	const struct ina_ranks *side = ina_switch_side(job, hdr->reducer);

	if (hdr->type == INA_PKT_PROBE)
		return !(hdr->flags & INA_F_REPEAT);
	if (!ina_is_transfer(hdr->type) ||
	    !ina_ranks_has(&job->members, hdr->reducer))
		return false;
	if (job->planned && hdr->type == INA_PKT_STATUS)
		return ina_ranks_has(&job->members, hdr->rank);
	if (job->planned)
		return ina_switch_serves(job, hdr->reducer) &&
		       ina_ranks_has(&job->members, ina_switch_sender(hdr));
	if (hdr->type == INA_PKT_RESULT)
		return true;
	if (hdr->type == INA_PKT_CONTRIBUTION)
		return ina_ranks_overlap(&hdr->ranks, &job->members) &&
		       !ina_ranks_overlap(&hdr->ranks, side);
	return ina_ranks_has(&job->members, hdr->rank) &&
	       !ina_ranks_has(side, hdr->rank);
}

/**
 * ina_switch_refuse() - handle a packet that has no route
 * @job: the tables of one job
 * @visit: rewritten if there is a reply
 * @count: the switch's counters
 *
 * If a lease has run out, a header-only status tells the sender, which then need not
 * wait for a timeout.
 *
 * Return: INA_SWITCH_DROP or INA_SWITCH_REPLY.
 */
INA_INLINE u32 ina_switch_refuse(const struct ina_switch_job *job,
				 struct ina_visit *visit,
				 struct ina_switch_counters *count)
{
	struct ina_hdr *hdr = &visit->hdr;
	u8 sender = ina_switch_sender(hdr);

	count->foreign++;
	if (hdr->type != INA_PKT_CONTRIBUTION ||
	    (ina_ranks_has(&job->members, sender) &&
	     ina_switch_serves(job, hdr->reducer)))
		return INA_SWITCH_DROP;
	hdr->type = INA_PKT_STATUS;
	hdr->flags = INA_F_VIA | INA_F_NO_WAY;
	hdr->rank = sender;
	hdr->ranks = job->members;
	ina_ranks_remove(&hdr->ranks, hdr->reducer);
	visit->len = 0;
	return INA_SWITCH_REPLY;
}

/**
 * ina_switch_transit() - handle a routable packet that uses no slot
 * @job: the tables of one job
 * @hdr: is rewritten
 * @count: the switch's counters
 *
 * Return: an enum ina_switch_action.
 */
INA_INLINE u32 ina_switch_transit(struct ina_switch_job *job,
				  struct ina_hdr *hdr,
				  struct ina_switch_counters *count)
{
	hdr->flags |= INA_F_VIA;
	if (hdr->type == INA_PKT_STATUS)
		return INA_SWITCH_FORWARD;
	if (hdr->type == INA_PKT_PROBE) {
		hdr->flags |= INA_F_REPEAT;
		hdr->ranks = job->members;
		return INA_SWITCH_REPLY;
	}
	count->results++;
	if (hdr->flags & INA_F_REROUTED) {
		struct ina_ranks absent;

		ina_switch_merges(job, hdr->reducer, &absent);
		/* Floats are added beyond the reducer's side, too. */
		if (!job->planned && ina_is_ordered(hdr->desc)) {
			absent = job->members;
			ina_ranks_remove(&absent, hdr->reducer);
		}
		ina_ranks_drop(&absent, &hdr->ranks);
		ina_ranks_join(&job->absent, &absent);
	}
	return INA_SWITCH_COPY;
}

/**
 * ina_switch_counters_add() - add one set of counters to another
 * @sum: is added to
 * @part: those of one worker or CPU
 */
void ina_switch_counters_add(struct ina_switch_counters *sum,
			     const struct ina_switch_counters *part);

/**
 * ina_switch_add_neighbour() - add a neighbour to a job that has no plan
 * @job: the tables of one job
 * @ranks: those behind it; any that an earlier neighbour has are left out
 */
void ina_switch_add_neighbour(struct ina_switch_job *job,
			      const struct ina_ranks *ranks);

/**
 * ina_switch_job_clear() - empty a job's tables
 * @job: is left without members or limits
 */
void ina_switch_job_clear(struct ina_switch_job *job);

/**
 * ina_switch_set_limits() - set what a job may use
 * @job: the tables of one job
 * @tenant: its index in struct ina_tenants
 * @tenancy: its weight, quota and highest priority
 * @ps_per_byte: the rate limit of merging; 0 for none
 */
void ina_switch_set_limits(struct ina_switch_job *job, u32 tenant,
			   const struct ina_tenancy *tenancy, u32 ps_per_byte);

/**
 * ina_switch_set_dedicated() - mark the ranks that only reduce
 * @job: the tables of one job
 * @size: the job's ranks
 * @count: how many of the last ranks only reduce
 */
void ina_switch_set_dedicated(struct ina_switch_job *job, u32 size, u32 count);

/**
 * ina_switch_plan_begin() - start the tables of a job that has a plan
 * @job: is cleared first
 * @members: the ranks that have joined
 */
void ina_switch_plan_begin(struct ina_switch_job *job,
			   const struct ina_ranks *members);

/**
 * ina_switch_plan_sender() - set where a rank's contributions come from
 * @job: the tables of one job
 * @rank: a member
 * @neighbour: leads back to @rank; the last call for a rank decides
 */
void ina_switch_plan_sender(struct ina_switch_job *job, u8 rank, u8 neighbour);

/**
 * ina_switch_plan_reducer() - add a reducer whose tree passes this switch
 * @job: the tables of one job
 * @rank: the reducer
 * @neighbour: leads on to it
 * @branch: this switch's part of its tree
 */
void ina_switch_plan_reducer(struct ina_switch_job *job, u8 rank, u8 neighbour,
			     const struct ina_branch *branch);

/**
 * ina_switch_plan_end() - finish the tables of a job that has a plan
 * @job: the tables of one job
 * @neighbours: how many were used
 * @overflows: more than INA_RANKS_MAX were needed, so the job is not served
 */
void ina_switch_plan_end(struct ina_switch_job *job, u32 neighbours,
			 bool overflows);

/**
 * ina_switch_plan_trim() - leave dedicated reducers out of a branch's merged ranks
 * @job: the tables of one job
 * @reducer: whose branch it is
 * @senders: how many ranks send
 */
void ina_switch_plan_trim(struct ina_switch_job *job, u8 reducer, u32 senders);

#endif /* INA_CORE_SWITCH_SWITCH_H */
