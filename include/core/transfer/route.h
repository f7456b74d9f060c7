/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which switch endpoints a rank uses. An endpoint is used only for the ranks that
 * it has said it can reach, in answer to a probe of full size. It is marked down
 * when too many fragments in a row need repair, and is probed again after a
 * hold-down time.
 */
#ifndef INA_CORE_TRANSFER_ROUTE_H
#define INA_CORE_TRANSFER_ROUTE_H

#include "message.h"

/* This many losses in a row mark an endpoint down, or its path to one reducer. */
#define INA_FAILURES_MAX 24
/* After it was down once, this many do so again, until a fragment gets through. */
#define INA_RETRY_FAILURES_MAX 2
/* Of the losses with no result between them, only this many count. */
#define INA_STALLED_FAILURES_MAX 12

#define INA_PROBE_GAP_MAX (500 * INA_MS)
#define INA_HOLD_MIN (200 * INA_MS)
#define INA_HOLD_MAX (2000 * INA_MS)
/* Within this time, ranks that marked a live endpoint down are using it again. */
#define INA_AVOIDED_FOR (INA_HOLD_MAX + INA_PROBE_GAP_MAX)

/**
 * ina_endpoint() - the state of a way
 * @flow: the flow, locked by the caller
 * @way: 0 for direct, or 1 + the number of an endpoint
 *
 * Return: the state; way 0 has one too, for its round trips.
 */
INA_INLINE struct ina_endpoint *ina_endpoint(struct ina_flow *flow, u32 way)
{
	return ina_wrap(flow->endpoint, way);
}

INA_INLINE struct ina_path *ina_path(struct ina_flow *flow, u32 way, u8 reducer)
{
	return ina_wrap(*ina_wrap(flow->path, way), reducer);
}

/* The way that the route table gives for fragment @seq, whether or not it works. */
INA_INLINE u32 ina_route_at(struct ina_flow *flow, u32 seq, u32 column,
			    u8 reducer)
{
	if (flow->shares.rerouting && !ina_before(seq, flow->shares.route_from))
		return *ina_wrap(flow->shares.route, column);
	return *ina_wrap(flow->route, flow->by_reducer ? reducer : column);
}

/**
 * ina_route_planned() - look up the route table, as it holds for the latest result
 * @flow: the flow, locked by the caller
 * @column: the fragment's column
 * @reducer: the fragment's reducer
 *
 * Return: the way, which may be down; see ina_route_usable().
 */
INA_INLINE u32 ina_route_planned(struct ina_flow *flow, u32 column, u8 reducer)
{
	return ina_route_at(flow, flow->frontier, column, reducer);
}

/* The way that was planned for fragment @seq, which this rank has sent lately. */
INA_INLINE u32 ina_route_of_sent(struct ina_flow *flow, u32 seq, u8 reducer)
{
	return ina_route_at(flow, seq, ina_fragment(flow, seq)->column,
			    reducer);
}

/**
 * ina_route_usable() - check that a way leads to a reducer
 * @flow: the flow, locked by the caller
 * @way: 0 for direct, or 1 + the number of an endpoint
 * @reducer: the reducer; if it is this rank, any endpoint that is up will do
 *
 * Return: @way if it does, else 0 for direct.
 */
INA_INLINE u32 ina_route_usable(struct ina_flow *flow, u32 way, u8 reducer)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, way);

	if (reducer == flow->rank)
		return way * !ina_ranks_empty(&endpoint->reach);
	return way * (ina_ranks_has(&endpoint->reach, reducer) >
		      ina_ranks_has(&endpoint->marked_down_by, reducer));
}

/*
 * The way for a new contribution. For the reducer's own, 0 means that it is not
 * sent at all. A switch adds floats only as whole groups, so it needs the reducer's
 * contribution too, unless a plan has made groups without it. In a reduce-scatter
 * that would cost more than merging saves, so those floats go direct.
 */
INA_INLINE u32 ina_route_choose(struct ina_flow *flow, u32 desc, u32 column,
				u8 reducer)
{
	bool whole = ina_is_ordered(desc) && !flow->own_groups;
	u32 first = flow->next; /* of its block */

	if (whole ? INA_DESC_KIND(desc) == INA_KIND_REDUCE_SCATTER :
		    reducer == flow->rank)
		return 0;
	if (flow->shares.rerouting) {
		const struct ina_posted *message = ina_message_of(flow, first);

		first -= (first - message->first) % ina_divisor(message->block);
	}
	return ina_route_usable(
		flow, ina_route_at(flow, first, column, reducer), reducer);
}

/* Resets the failure counts of the way that @fragment has got through by. */
INA_INLINE void ina_route_worked(struct ina_flow *flow,
				 const struct ina_fragment *fragment)
{
	ina_endpoint(flow, fragment->way)->failures = 0;
	ina_endpoint(flow, fragment->way)->retrying = false;
	ina_endpoint(flow, fragment->way)->carrying = true;
	ina_endpoint(flow, fragment->way)->avoided_since = 0;
	ina_path(flow, fragment->way, fragment->reducer)->failures = 0;
}

/*
 * Updates the routes from @fragment's result, which has @flags. A result that came
 * by the endpoint shows that it works in both directions, even after a repair: with
 * many ranks on lossy links, nearly all need one. The result also says whether the
 * reducer has marked the endpoint down, which may work for all other ranks.
 */
INA_INLINE void ina_route_hear_reducer(struct ina_flow *flow,
				       const struct ina_fragment *fragment,
				       u8 flags)
{
	u32 way = ina_route_planned(flow, fragment->column, fragment->reducer);
	struct ina_ranks *marked_down_by =
		&ina_endpoint(flow, way)->marked_down_by;

	if (flags & INA_F_VIA)
		ina_route_worked(flow, fragment);
	if (flags & INA_F_ENDPOINT_DOWN && fragment->reducer != flow->rank)
		ina_ranks_add(marked_down_by, fragment->reducer);
	else
		ina_ranks_remove(marked_down_by, fragment->reducer);
}

/*
 * Whether to leave a loss uncounted. While slots wait for a late rank, a reducer
 * that is queried direct lacks all that they hold, which looks like many losses. So
 * only the first few count until the next result arrives.
 */
INA_INLINE bool ina_route_ignores_loss(const struct ina_flow *flow,
				       struct ina_endpoint *endpoint)
{
	if (endpoint->stalled_at != (u32)flow->count.fragments)
		endpoint->stalled_failures = 0;
	endpoint->stalled_at = flow->count.fragments;
	return ++endpoint->stalled_failures > INA_STALLED_FAILURES_MAX;
}

/* Counts the loss of @fragment against its way. True if that is now marked down. */
INA_INLINE bool ina_route_failed(struct ina_flow *flow,
				 const struct ina_fragment *fragment, u64 now)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, fragment->way);
	struct ina_path *path =
		ina_path(flow, fragment->way, fragment->reducer);

	/* After a change of routes, its way's number may be another endpoint's. */
	if (!ina_route_usable(flow, fragment->way, fragment->reducer) ||
	    fragment->way != ina_route_planned(flow, fragment->column,
					       fragment->reducer))
		return false;
	if (!endpoint->retrying && ina_route_ignores_loss(flow, endpoint))
		return false;
	if (++endpoint->failures >= INA_FAILURES_MAX) {
		ina_ranks_clear(&endpoint->reach);
		endpoint->failures = INA_FAILURES_MAX - INA_RETRY_FAILURES_MAX;
		flow->count.endpoint_failures += !endpoint->retrying;
		endpoint->retrying = true;
	} else if (++path->failures >= INA_FAILURES_MAX) {
		ina_ranks_remove(&endpoint->reach, fragment->reducer);
		path->failures = INA_FAILURES_MAX - INA_RETRY_FAILURES_MAX;
	} else {
		return false;
	}
	/* Back off, as an endpoint may answer probes and still drop data. */
	endpoint->hold = ina_min(2 * endpoint->hold, INA_HOLD_MAX);
	endpoint->probe_at = now + endpoint->hold;
	endpoint->probing = false;
	return true;
}

/**
 * ina_route_reduced() - let a reducer of floats notice that its endpoint is dead
 * @flow: the flow, locked by the caller
 * @fragment: a fragment that it sent to the endpoint, and has now summed itself
 * @via: the ranks whose contributions came by an endpoint
 * @now: the monotonic time in ns
 *
 * A reducer misses no result when its endpoint dies. It can only see that the other
 * ranks keep coming direct, and counts that as a failure.
 */
INA_INLINE void ina_route_reduced(struct ina_flow *flow,
				  const struct ina_fragment *fragment,
				  const struct ina_ranks *via, u64 now)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, fragment->way);

	if (!ina_ranks_empty(via)) {
		endpoint->avoided_since = 0;
	} else if (!endpoint->avoided_since) {
		endpoint->avoided_since = now;
	} else if (now - endpoint->avoided_since > INA_AVOIDED_FOR &&
		   ina_route_failed(flow, fragment, now)) {
		endpoint->avoided_since = 0;
	}
}

/*
 * A duplicate @result came by the endpoint, so it was delayed and not lost. If the
 * endpoint was marked down for that, it is probed again at once.
 */
INA_INLINE void ina_route_was_late(struct ina_flow *flow,
				   const struct ina_hdr *result)
{
	struct ina_endpoint *endpoint = ina_endpoint(
		flow, ina_route_of_sent(flow, result->seq, result->reducer));

	endpoint->failures = 0;
	if (endpoint->probing)
		return;
	endpoint->probe_at = 0;
	endpoint->hold = INA_HOLD_MIN;
}

/* The endpoint of @way says that it now reaches only @members. */
INA_INLINE void ina_route_narrow(struct ina_flow *flow, u32 way,
				 const struct ina_ranks *members)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, way);

	if (ina_ranks_empty(&endpoint->reach))
		return;
	ina_ranks_keep(&endpoint->reach, members);
	if (!ina_ranks_has(members, flow->rank))
		ina_ranks_clear(&endpoint->reach);
	flow->count.endpoint_failures += ina_ranks_empty(&endpoint->reach);
}

/* Keeps those of @ranks that results can reach by an endpoint now. */
INA_INLINE void ina_route_keep_reached(struct ina_flow *flow, u32 way,
				       struct ina_ranks *ranks)
{
	if (!flow->forked || !way) {
		ina_ranks_keep(ranks, &ina_endpoint(flow, way)->reach);
		return;
	}
	ina_for_each_word(i) {
		u64 reached = 0;

		for (u32 each = 1; each <= INA_ENDPOINTS_MAX; each++)
			reached |= flow->endpoint[each].copies.word[i] &
				   flow->endpoint[each].reach.word[i];
		ranks->word[i] &= reached;
	}
}

/* With several endpoints, limits @out to the ranks on the same way as its first. */
INA_INLINE void ina_route_fork(struct ina_flow *flow, struct ina_out *out)
{
	u8 first = ina_ranks_first(&out->hdr.ranks);

	out->rank = first;
	out->way = flow->back[first];
	ina_ranks_keep(&out->hdr.ranks, &ina_endpoint(flow, out->way)->copies);
	ina_ranks_add(&out->hdr.ranks, first);
}

/**
 * ina_route_tick() - queue probes of the endpoints that do not reach all ranks
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 *
 * Return: when to call it again, or INA_NEVER if all do.
 */
u64 ina_route_tick(struct ina_flow *flow, u64 now);

/**
 * ina_route_take_probe() - learn which ranks an endpoint reaches
 * @flow: the flow, locked by the caller
 * @hdr: the endpoint's answer to a probe
 */
void ina_route_take_probe(struct ina_flow *flow, const struct ina_hdr *hdr);

#endif /* INA_CORE_TRANSFER_ROUTE_H */
