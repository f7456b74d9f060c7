/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which switch endpoints a rank uses. One is used only for ranks that it has
 * said it can reach, in answer to a probe of full size, and only while the
 * fragments sent through it have results that come back through it.
 */
#ifndef INA_CORE_ROUTE_H
#define INA_CORE_ROUTE_H

#include "message.h"

/* Repairs in a row that end the use of an endpoint, or of one path by it. */
#define INA_STRIKES 24
/* What has been given up once gets so many, until something works. */
#define INA_TRIAL_STRIKES 2
/* Of the repairs with no result between them, so many count. */
#define INA_STALLED_STRIKES 12

#define INA_PROBE_GAP_MAX (500 * INA_MS)
#define INA_HOLD_MIN (200 * INA_MS)
#define INA_HOLD_MAX (2000 * INA_MS)
/* After so long, ranks that gave a live endpoint up would have come back. */
#define INA_AVOIDED_FOR (INA_HOLD_MAX + INA_PROBE_GAP_MAX)

INA_INLINE struct ina_endpoint *ina_endpoint(struct ina_flow *flow, u32 way)
{
	return ina_wrap(flow->endpoint, way);
}

INA_INLINE struct ina_path *ina_path(struct ina_flow *flow, u32 way, u8 reducer)
{
	return ina_wrap(*ina_wrap(flow->path, way), reducer);
}

INA_INLINE u32 ina_route_at(struct ina_flow *flow, u32 seq, u32 column,
			    u8 reducer)
{
	if (flow->shares.rerouting && !ina_before(seq, flow->shares.route_from))
		return *ina_wrap(flow->shares.route, column);
	return *ina_wrap(flow->route, flow->by_reducer ? reducer : column);
}

/* The way for the fragments whose results are being made now. */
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

/* @way if it leads to @reducer now, else direct. Any that is up leads here. */
INA_INLINE u32 ina_route_usable(struct ina_flow *flow, u32 way, u8 reducer)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, way);

	if (reducer == flow->rank)
		return way * !ina_ranks_empty(&endpoint->reach);
	return way * (ina_ranks_has(&endpoint->reach, reducer) >
		      ina_ranks_has(&endpoint->shunning, reducer));
}

/*
 * The way for a new contribution; direct, for a reducer's own, means that it
 * stays here. A switch adds floats only as whole groups, so it needs the
 * reducer's too, unless a plan has made groups without it. That would cost a
 * reduce-scatter more than merging saves.
 */
INA_INLINE u32 ina_route_choose(struct ina_flow *flow, u32 shape, u32 column,
				u8 reducer)
{
	bool whole = ina_is_ordered(shape) && !flow->own_groups;
	u32 first = flow->next; /* of its block */

	if (whole ? INA_SHAPE_KIND(shape) == INA_KIND_REDUCE_SCATTER :
		    reducer == flow->rank)
		return 0;
	if (flow->shares.rerouting) {
		const struct ina_posted *message = ina_message_of(flow, first);

		first -= (first - message->first) % ina_divisor(message->block);
	}
	return ina_route_usable(
		flow, ina_route_at(flow, first, column, reducer), reducer);
}

INA_INLINE void ina_route_worked(struct ina_flow *flow,
				 const struct ina_fragment *fragment)
{
	ina_endpoint(flow, fragment->way)->strikes = 0;
	ina_endpoint(flow, fragment->way)->on_trial = false;
	ina_endpoint(flow, fragment->way)->carrying = true;
	ina_endpoint(flow, fragment->way)->avoided_since = 0;
	ina_path(flow, fragment->way, fragment->reducer)->strikes = 0;
}

/*
 * @fragment's result, with @flags, has come. One that came by the endpoint shows
 * that data passes both ways, even if it took repair: with many ranks on lossy
 * links, nearly all do. But an endpoint can hold a lease for a reducer that
 * never hears from it, which that reducer then says.
 */
INA_INLINE void ina_route_hear_reducer(struct ina_flow *flow,
				       const struct ina_fragment *fragment,
				       u8 flags)
{
	u32 way = ina_route_planned(flow, fragment->column, fragment->reducer);
	struct ina_ranks *shunning = &ina_endpoint(flow, way)->shunning;

	if (flags & INA_F_VIA)
		ina_route_worked(flow, fragment);
	if (flags & INA_F_SHUNS && fragment->reducer != flow->rank)
		ina_ranks_add(shunning, fragment->reducer);
	else
		ina_ranks_remove(shunning, fragment->reducer);
}

/*
 * While slots wait for a late rank, a reducer that is asked direct lacks all that
 * they hold. So only some losses count for as long as no result comes by any way.
 */
INA_INLINE bool ina_route_excused(const struct ina_flow *flow,
				  struct ina_endpoint *endpoint)
{
	if (endpoint->stalled_at != (u32)flow->count.fragments)
		endpoint->stalled_strikes = 0;
	endpoint->stalled_at = flow->count.fragments;
	return ++endpoint->stalled_strikes > INA_STALLED_STRIKES;
}

/* Returns true if the fragment's way is given up. */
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
	if (!endpoint->on_trial && ina_route_excused(flow, endpoint))
		return false;
	if (++endpoint->strikes >= INA_STRIKES) {
		ina_ranks_clear(&endpoint->reach);
		endpoint->strikes = INA_STRIKES - INA_TRIAL_STRIKES;
		flow->count.endpoint_failures += !endpoint->on_trial;
		endpoint->on_trial = true;
	} else if (++path->strikes >= INA_STRIKES) {
		ina_ranks_remove(&endpoint->reach, fragment->reducer);
		path->strikes = INA_STRIKES - INA_TRIAL_STRIKES;
	} else {
		return false;
	}
	/* One that answers probes and still drops data is tried ever less. */
	endpoint->hold = ina_min(2 * endpoint->hold, INA_HOLD_MAX);
	endpoint->probe_at = now + endpoint->hold;
	endpoint->probing = false;
	return true;
}

/*
 * A reducer has finished its own @fragment, which it sent to an endpoint, with
 * the ranks in @via having come that way. It misses no result if that endpoint
 * dies, and learns of it only as all the others stay away.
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
 * @result came by the endpoint after all. It was held up, not
 * lost, so if the endpoint was given up for that it is tried again at once.
 */
INA_INLINE void ina_route_was_late(struct ina_flow *flow,
				   const struct ina_hdr *result)
{
	struct ina_endpoint *endpoint = ina_endpoint(
		flow, ina_route_of_sent(flow, result->seq, result->reducer));

	endpoint->strikes = 0;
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

/* Narrows a result to the ranks that share a way with its first. */
INA_INLINE void ina_route_fork(struct ina_flow *flow, struct ina_out *out)
{
	u8 first = ina_ranks_first(&out->hdr.ranks);

	out->rank = first;
	out->way = flow->back[first];
	ina_ranks_keep(&out->hdr.ranks, &ina_endpoint(flow, out->way)->copies);
	ina_ranks_add(&out->hdr.ranks, first);
}

/* Probes the endpoints that do not reach all ranks. Returns the next time. */
u64 ina_route_tick(struct ina_flow *flow, u64 now);

void ina_route_take_probe(struct ina_flow *flow,
				     const struct ina_hdr *hdr);

#endif /* INA_CORE_ROUTE_H */
