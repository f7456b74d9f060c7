/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Congestion control, with the two windows of A2TP (Li et al., EuroSys 2023). The
 * link window limits the fragments in flight, and shrinks on ECN marks and on this
 * rank's own losses. The aggregator window limits those that may take a switch's
 * slot, and shrinks on slot collisions, the more so the more the job straggles.
 * Both count fragments in fixed point, and are updated once a round trip.
 */
#ifndef INA_CORE_TRANSFER_CONGESTION_H
#define INA_CORE_TRANSFER_CONGESTION_H

#include <core/fraction.h>
#include <core/packet.h>
#include "rtt.h"

/*
 * The link window's decrease factor on loss, as in CUBIC (RFC 9438), and its growth
 * in each round after congestion, which is near that of CUBIC with a small window.
 */
#define INA_CONGESTION_KEEPS (INA_ONE * 7 / 10)
#define INA_GROWTH_WHEN_CONGESTED (INA_ONE * 3 / 8)
/* This many rounds after the last congestion, the window grows fast again. */
#define INA_CONGESTED_ROUNDS 256

/*
 * A loss counts as congestion only if the flow has more than this many fragments,
 * or blocks, in queues. With fewer, a smaller window would only leave the link
 * idle.
 */
#define INA_BACKLOG_FRAGMENTS 16
#define INA_BACKLOG_BLOCKS 2
#define INA_BACKLOG_ROWS 3 /* blocks for each reducer, without a switch */
/* A loss rate above this is congestion in any case, at a queue too short to measure. */
#define INA_LOSS_HEAVY (INA_ONE / 9)
#define INA_LOSS_GAIN (INA_ONE / 128)

/* A job straggles if less than this share of its window completes in a base RTT. */
#define INA_PROGRESS_LEAST (INA_ONE / 8)

/*
 * Beyond the larger of these two sizes, the link window grows only while round
 * trips show no queue, or after congestion. So it does not fill a slow link's
 * buffer.
 */
#define INA_WINDOW_FRAGMENTS 200
#define INA_WINDOW_BLOCKS 4

struct ina_windows {
	u32 link, aggregator;
	u32 block; /* in fragments; the link window grows by blocks */
	u32 soft_max; /* the larger of the two sizes above */
	u32 fits; /* fragments that the owner's socket holds; 0: any number */
	u32 backlog; /* fragments that may queue before a loss counts */
	u32 ecn_share, loss_share, collision_share, progress;
	u32 went_direct; /* over a quarter of the last round went direct */
	u32 queues; /* a queue has shown, which ends slow start */
	u32 congested; /* rounds until congestion is forgotten */
	/* The round now running. */
	u32 results, marked, collided, in_order;
	u32 sent, direct; /* new fragments, and those by no endpoint */
	u32 filled; /* the link window was the limit */
	u32 was_filled, was_marked; /* in the round before */
	u32 baseline; /* for the simulator: follow A2TP as published */
	u64 shortest; /* the round's shortest RTT; 0 before the first */
	u64 standing; /* @shortest of the last round with a sample */
	u64 round_at;
	u64 shrunk_at;
};

/* Whether the simulator has asked for A2TP as published, without ina's changes. */
INA_INLINE bool ina_windows_are_baseline(const struct ina_windows *w)
{
	return INA_WITH_BASELINES && w->baseline;
}

/**
 * ina_windows_limit() - the largest link window that tunables and socket allow
 * @w: the windows
 * @tune: the tunables
 *
 * Return: a number of fragments.
 */
INA_INLINE u32 ina_windows_limit(const struct ina_windows *w,
				 const struct ina_tunables *tune)
{
	return ina_min(tune->window_max, w->fits ?: INA_WINDOW_MAX);
}

/**
 * ina_windows_clamp() - bring both windows within their limits
 * @w: the windows
 * @tune: the tunables
 */
INA_INLINE void ina_windows_clamp(struct ina_windows *w,
				  const struct ina_tunables *tune)
{
	w->link = ina_max(w->link, (u64)tune->window_min * INA_ONE);
	w->link = ina_min(w->link, (u64)ina_windows_limit(w, tune) * INA_ONE);
	w->aggregator = ina_min(ina_max(w->aggregator, INA_ONE), w->link);
}

/**
 * ina_windows_init() - set both windows to window_init
 * @w: the windows
 * @tune: the tunables
 */
INA_INLINE void ina_windows_init(struct ina_windows *w,
				 const struct ina_tunables *tune)
{
	w->link = tune->window_init * INA_ONE;
	w->aggregator = w->link;
	w->progress = INA_ONE;
	w->block = 1;
	w->soft_max = INA_WINDOW_FRAGMENTS;
	w->backlog = INA_BACKLOG_FRAGMENTS;
	ina_windows_clamp(w, tune);
}

/**
 * ina_windows_set_blocks() - tell the windows the size of a block
 * @w: the windows
 * @blocks: how messages are cut
 * @ranks: the job's size
 *
 * If short messages are spread over all ranks, the link window may grow to two blocks
 * for each rank.
 */
INA_INLINE void ina_windows_set_blocks(struct ina_windows *w,
				       struct ina_blocks blocks, u32 ranks)
{
	u32 count = ina_max(INA_WINDOW_BLOCKS, 2 * ranks * blocks.spread);

	w->block = blocks.fragments;
	w->soft_max = ina_max(INA_WINDOW_FRAGMENTS, count * w->block);
}

/* Counts a result with @flags in the current round. */
INA_INLINE void ina_windows_count(struct ina_windows *w, u8 flags,
				  bool in_order)
{
	w->results++;
	w->marked += !!(flags & INA_F_ECN);
	w->collided += !!(flags & INA_F_COLLIDED);
	w->in_order += in_order;
	w->loss_share = ina_scale(w->loss_share, INA_ONE - INA_LOSS_GAIN);
}

/* The part of the link window that is not sitting in a standing queue. */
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
	if (!(w->filled | w->was_filled) || w->marked ||
	    ina_windows_are_baseline(w) ||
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
 * ECN marks shrink the window in proportion to their share, as in DCTCP. That alone
 * would starve a TCP that treats a mark as a loss, so the first marked round also
 * halves the window, but not below its unqueued part. A round with collisions is
 * exempt: that queue consists of the job's own unmerged fragments.
 */
INA_INLINE void ina_link_marked(struct ina_windows *w,
				const struct ina_rtt *rtt)
{
	u32 link = ina_scale(w->link, INA_ONE - w->ecn_share / 2);
	u32 halved = ina_max(w->link / 2, ina_windows_unqueued(w, rtt));
	bool halves = !ina_windows_are_baseline(w) && !w->was_marked &&
		      !w->collided;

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
		w->link += ina_windows_are_baseline(w) ?
				   INA_ONE :
				   INA_GROWTH_WHEN_CONGESTED;
	else if (w->filled && w->link < w->soft_max * INA_ONE)
		w->link += w->block * INA_ONE;
	w->congested -= !!w->congested;
}

/*
 * Sets how many fragments may queue before a loss counts as congestion. Without a
 * switch, fragments and their results wait their turn at @reducers ranks. That
 * looks like a queue, and so the allowance is larger.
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
	 * A fragment that bypasses the slots costs its reducer a packet from every
	 * rank, and one that is preempted only one more packet. So the window
	 * shrinks only for a job that straggles on links without marks.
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

/*
 * Updates both windows at the end of a round: the first result of a fragment that
 * was sent in it.
 */
INA_INLINE void ina_windows_round(struct ina_windows *w,
				  const struct ina_tunables *tune,
				  const struct ina_rtt *rtt, u64 now)
{
	/* Results in one base round trip, as a share of the window. */
	u64 whole = (now - w->round_at) * (w->link / INA_ONE);
	u32 progress = ina_share(w->in_order * rtt->base, whole);
	/* The same with results out of order, which several reducers cause. */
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
 * Reacts to a loss of this rank's own packet. Losses among fragments that were in
 * flight together shrink the link window once. If the queue is known to be
 * @shallow, it need not show in round trips. Returns true if the loss rate is
 * heavy.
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

#endif /* INA_CORE_TRANSFER_CONGESTION_H */
