/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The two windows of A2TP (Li et al., EuroSys 2023). The link window limits
 * fragments in flight, and answers to ECN and to a rank's own loss. The
 * aggregator window limits those that may take a slot, and answers to
 * collisions, the harder the more the job straggles.
 */
#ifndef INA_CORE_CONGESTION_H
#define INA_CORE_CONGESTION_H

#include <core/fraction.h>
#include <core/packet.h>
#include "rtt.h"

/*
 * What a loss leaves of the link window, as in CUBIC (RFC 9438), and its growth
 * in each round after congestion, near that of CUBIC with a small window.
 */
#define INA_CONGESTION_KEEPS (INA_ONE * 7 / 10)
#define INA_GROWTH_WHEN_CONGESTED (INA_ONE * 3 / 8)
/* So many rounds after congestion, the link counts as this flow's alone again. */
#define INA_CONGESTED_ROUNDS 256

/*
 * Loss shows congestion only if the flow has more than so many fragments, or
 * blocks, in queues. With fewer, a smaller window would only leave the link idle.
 */
#define INA_BACKLOG_FRAGMENTS 16
#define INA_BACKLOG_BLOCKS 2
#define INA_BACKLOG_ROWS 3 /* of a block for each reducer, without a switch */
/* Loss of this share shows congestion anyway: a queue too short to be measured. */
#define INA_LOSS_HEAVY (INA_ONE / 9)
#define INA_LOSS_GAIN (INA_ONE / 128)

/* A job straggles if it gets less of its window through in a base round trip. */
#define INA_PROGRESS_LEAST (INA_ONE / 8)

/*
 * Past the larger of these two, the link window grows only while round trips
 * show no queue, or while it competes for one: not into a slow link's buffer.
 */
#define INA_WINDOW_FRAGMENTS 200
#define INA_WINDOW_BLOCKS 4

struct ina_windows {
	u32 link, aggregator;
	u32 block; /* in fragments; the link window grows by blocks */
	u32 ample; /* the link window that the two bounds above come to */
	u32 fits; /* fragments that the owner's socket holds; 0: any number */
	u32 backlog; /* fragments that it may keep in queues in spite of loss */
	u32 ecn_share, loss_share, collision_share, progress;
	u32 went_direct; /* much of the last round went by no endpoint */
	u32 queues; /* round trips have shown a queue, which ends doubling */
	u32 congested; /* for so many more rounds */
	/* The round now running. */
	u32 results, marked, collided, in_order;
	u32 sent, direct; /* new fragments, and those by no endpoint */
	u32 filled; /* the link window was the limit */
	u32 was_filled, was_marked; /* in the round before */
	u32 plain; /* both windows follow A2TP as published, for comparison */
	u64 shortest; /* of its round trips; 0 before the first */
	u64 standing; /* that of the last round that had one */
	u64 round_at;
	u64 shrunk_at;
};

/* Whether the simulator has asked for A2TP as published, without ina's changes. */
INA_INLINE bool ina_windows_are_baseline(const struct ina_windows *w)
{
	return INA_WITH_BASELINES && w->plain;
}

/* The largest link window, in fragments. */
INA_INLINE u32 ina_windows_limit(const struct ina_windows *w,
				 const struct ina_tunables *tune)
{
	return ina_min(tune->window_max, w->fits ?: INA_WINDOW_MAX);
}

INA_INLINE void ina_windows_clamp(struct ina_windows *w,
				  const struct ina_tunables *tune)
{
	w->link = ina_max(w->link, (u64)tune->window_min * INA_ONE);
	w->link = ina_min(w->link, (u64)ina_windows_limit(w, tune) * INA_ONE);
	w->aggregator = ina_min(ina_max(w->aggregator, INA_ONE), w->link);
}

INA_INLINE void ina_windows_init(struct ina_windows *w,
				 const struct ina_tunables *tune)
{
	w->link = tune->window_init * INA_ONE;
	w->aggregator = w->link;
	w->progress = INA_ONE;
	w->block = 1;
	w->ample = INA_WINDOW_FRAGMENTS;
	w->backlog = INA_BACKLOG_FRAGMENTS;
	ina_windows_clamp(w, tune);
}

/* Spread blocks need a window of two for each of the job's @ranks. */
INA_INLINE void ina_windows_set_blocks(struct ina_windows *w,
				       struct ina_blocks blocks, u32 ranks)
{
	u32 count = ina_max(INA_WINDOW_BLOCKS, 2 * ranks * blocks.spread);

	w->block = blocks.fragments;
	w->ample = ina_max(INA_WINDOW_FRAGMENTS, count * w->block);
}

INA_INLINE void ina_windows_count(struct ina_windows *w, u8 flags,
				  bool in_order)
{
	w->results++;
	w->marked += !!(flags & INA_F_ECN);
	w->collided += !!(flags & INA_F_COLLIDED);
	w->in_order += in_order;
	w->loss_share = ina_scale(w->loss_share, INA_ONE - INA_LOSS_GAIN);
}

/* The part of the link window that waits in no standing queue. */
INA_INLINE u32 ina_windows_unqueued(const struct ina_windows *w,
				    const struct ina_rtt *rtt)
{
	return ina_scale(w->link, ina_share(rtt->base, w->standing));
}

/*
 * For each result that is timed. Slow start: while round trips show that the
 * path has room, the link window doubles in a round. As in HyStart++ (RFC 9406)
 * it grows by only a quarter once a queue begins to show, or after congestion.
 */
INA_INLINE void ina_windows_sample(struct ina_windows *w,
				   const struct ina_tunables *tune,
				   const struct ina_rtt *rtt, u64 sample)
{
	u64 queued = rtt->smooth - ina_min(rtt->base, rtt->smooth);
	u32 least = ina_max(w->backlog, w->loss_share ? 0 : tune->window_init);
	bool uncut = w->aggregator >= w->link;

	w->shortest = ina_min(w->shortest ?: sample, sample);
	if (!(w->filled | w->was_filled) || w->marked || ina_windows_are_baseline(w) ||
	    w->link >= ina_windows_limit(w, tune) * INA_ONE)
		return;
	w->queues |= queued >= rtt->base / 8;
	if (!w->congested && (!w->queues || w->link < least * INA_ONE))
		w->link += INA_ONE;
	else if (queued < rtt->base / (w->congested ? 8 : 4))
		w->link += INA_ONE / 4;
	if (uncut)
		w->aggregator = w->link;
}

/*
 * Marks cut in proportion to their share, as in DCTCP. That alone would starve
 * a TCP that takes a mark for a loss, so the first round of a run halves the
 * window, as far as it waits in a queue. Not in a round with collisions: that
 * queue is of the job's own unmerged fragments.
 */
INA_INLINE void ina_link_marked(struct ina_windows *w,
				const struct ina_rtt *rtt)
{
	u32 link = ina_scale(w->link, INA_ONE - w->ecn_share / 2);
	u32 halved = ina_max(w->link / 2, ina_windows_unqueued(w, rtt));
	bool halves = !ina_windows_are_baseline(w) && !w->was_marked && !w->collided;

	w->link = halves ? ina_min(link, halved) : link;
	w->congested = INA_CONGESTED_ROUNDS;
}

INA_INLINE void ina_link_round(struct ina_windows *w,
			       const struct ina_tunables *tune,
			       const struct ina_rtt *rtt)
{
	w->ecn_share = ina_average(w->ecn_share,
				   ina_share(w->marked, w->results),
				   ina_thousandths(tune->ecn_gain));
	if (w->marked) {
		ina_link_marked(w, rtt);
		return;
	}
	if (w->filled && w->congested)
		w->link += ina_windows_are_baseline(w) ? INA_ONE : INA_GROWTH_WHEN_CONGESTED;
	else if (w->filled && w->link < w->ample * INA_ONE)
		w->link += w->block * INA_ONE;
	w->congested -= !!w->congested;
}

/*
 * Fragments that go direct wait at @reducers ranks in turn, and so does each
 * copy of their results. That looks like a queue, and the window must allow it.
 */
INA_INLINE void ina_windows_set_backlog(struct ina_windows *w, u32 reducers)
{
	u32 blocks = INA_BACKLOG_BLOCKS;

	w->went_direct = 4 * w->direct > w->sent;
	if (w->went_direct)
		blocks = INA_BACKLOG_ROWS * reducers;
	w->backlog = ina_min(ina_max(INA_BACKLOG_FRAGMENTS, blocks * w->block),
			     INA_WINDOW_MAX);
}

INA_INLINE void ina_aggregator_round(struct ina_windows *w,
				     const struct ina_tunables *tune,
				     u32 progress, bool straggles)
{
	u32 threshold = ina_thousandths(tune->collision_threshold);
	u32 excess;

	w->progress = ina_average(w->progress, progress, INA_ONE / 64);
	w->collision_share = ina_average(w->collision_share,
					 ina_share(w->collided, w->results),
					 ina_thousandths(tune->collision_gain));
	/*
	 * A fragment that bypasses costs its reducer a packet from every rank,
	 * and one that is preempted only one more. So only a job that straggles,
	 * on links with room to spare, does well to leave slots alone.
	 */
	if (!ina_windows_are_baseline(w) && (w->marked || !straggles)) {
		w->aggregator += ina_max(INA_ONE, w->aggregator / 2);
		return;
	}
	if (!w->collided || w->collision_share <= threshold) {
		w->aggregator += INA_ONE;
		return;
	}
	excess = ina_power(w->collision_share - threshold, w->progress);
	w->aggregator -= ina_scale(w->aggregator,
				   ina_share(excess, 2 * INA_ONE - threshold));
}

/* A round ends with the first result of a fragment that was sent in it. */
INA_INLINE void ina_windows_round(struct ina_windows *w,
				  const struct ina_tunables *tune,
				  const struct ina_rtt *rtt, u64 now)
{
	/* Results in one base round trip, as a share of the window. */
	u64 whole = (now - w->round_at) * (w->link / INA_ONE);
	u32 progress = ina_share(w->in_order * rtt->base, whole);
	/* Those out of order too: several reducers' overtake each other. */
	u32 pace = ina_share(w->results * rtt->base, whole);
	bool uncut = w->aggregator >= w->link;

	ina_link_round(w, tune, rtt);
	if (uncut && w->block > 1)
		w->aggregator = ina_max(w->aggregator, w->link);
	ina_aggregator_round(w, tune, progress, pace <= INA_PROGRESS_LEAST);
	ina_windows_clamp(w, tune);
	w->results = 0;
	w->was_marked = w->marked;
	w->marked = 0;
	w->collided = 0;
	w->in_order = 0;
	w->sent = 0;
	w->direct = 0;
	w->standing = w->shortest ?: w->standing;
	w->shortest = 0;
	w->was_filled = w->filled;
	w->filled = 0;
	w->round_at = now;
}

/*
 * Takes a loss of this rank's own. Those among fragments that were in flight
 * together cut the link window once. A queue that is known to be @shallow need
 * not show in round trips. Returns true if loss has become heavy.
 */
INA_INLINE bool ina_windows_loss(struct ina_windows *w,
				 const struct ina_tunables *tune,
				 const struct ina_rtt *rtt, bool shallow,
				 u64 sent_at, u64 now)
{
	u32 least = w->backlog * INA_ONE;
	bool heavy;

	w->loss_share = ina_min(w->loss_share + INA_LOSS_GAIN, INA_ONE);
	heavy = w->loss_share > INA_LOSS_HEAVY;
	if (!heavy && !shallow)
		least += ina_windows_unqueued(w, rtt);
	else if (!w->went_direct)
		least = INA_BACKLOG_FRAGMENTS / 2 * INA_ONE;
	if (sent_at < w->shrunk_at || w->link <= least)
		return heavy;
	w->shrunk_at = now;
	w->congested = INA_CONGESTED_ROUNDS;
	w->link = ina_max(ina_scale(w->link, INA_CONGESTION_KEEPS), least);
	ina_windows_clamp(w, tune);
	return heavy;
}

#endif /* INA_CORE_CONGESTION_H */
