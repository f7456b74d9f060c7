/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The two windows of A2TP (Li et al., EuroSys 2023). The link window limits
 * fragments in flight, and answers to ECN and to a rank's own loss. The
 * aggregator window limits those that may take a slot, and answers to
 * collisions, the harder the more the job straggles.
 */
#ifndef INA_CORE_CONGESTION_H
#define INA_CORE_CONGESTION_H

#include <core/packet.h>
#include <core/rtt.h>

/* Shares and windows are fixed-point numbers. */
#define INA_ONE (1U << 16)
/*
 * What a loss leaves of the link window, and its growth in each round once there
 * has been one. That is gentler than TCP's, because a lost result slows the
 * ranks that wait for it and not the reducer that sent it.
 */
#define INA_LOSS_KEEPS (INA_ONE / 2)
#define INA_GROWTH_AFTER_LOSS (INA_ONE / 2)

/* A job straggles if it gets less of its window through in a base round trip. */
#define INA_PROGRESS_LEAST (INA_ONE / 8)

/*
 * Past the larger of these two, the link window grows only while round trips
 * show no queue: on a long path, and not into a slow link's buffer.
 */
#define INA_WINDOW_FRAGMENTS 200
#define INA_WINDOW_BLOCKS 4

struct ina_windows {
	u32 link, aggregator;
	u32 block; /* in fragments; the link window grows by blocks */
	u32 ample; /* the link window that the two bounds above come to */
	u32 fits; /* fragments that the owner's socket holds; 0: any number */
	u32 ecn_share, collision_share, progress;
	/* The round now running. */
	u32 results, marked, collided, in_order;
	u32 filled; /* the link window was the limit */
	u32 plain; /* every collision counts, as in A2TP */
	u64 round_at;
	u64 shrunk_at;
};

/* -log2(@x), for 0 < @x <= INA_ONE. */
INA_INLINE u32 ina_neg_log2(u32 x)
{
	u32 smear = x, top, fraction = 0;
	u64 mantissa;

	for (int shift = 1; shift <= 16; shift *= 2)
		smear |= smear >> shift;
	top = ina_count_bits(smear) - 1;
	mantissa = (u64)x << 30 >> top;
	/* Squaring doubles the logarithm, and so lifts out its next bit. */
	for (int i = 0; i < 16; i++) {
		u32 bit;

		mantissa = mantissa * mantissa >> 30;
		bit = mantissa >> 31;
		mantissa >>= bit;
		fraction = fraction << 1 | bit;
	}
	return ((16 - top) << 16) - fraction;
}

/* @x to the power @y, for 0 < @x <= INA_ONE and 0 <= @y <= INA_ONE. */
INA_INLINE u32 ina_power(u32 x, u32 y)
{
	u64 halvings = (u64)ina_neg_log2(x) * y >> 16;
	u64 t = (halvings % INA_ONE) * 45426 >> 16; /* times ln 2 */
	u64 series = INA_ONE;

	for (u32 n = 7; n; n--)
		series = INA_ONE - (series * t >> 16) / n;
	return series >> (halvings / INA_ONE);
}

INA_INLINE u32 ina_thousandths(u32 value)
{
	return value * INA_ONE / 1000;
}

INA_INLINE u32 ina_scale(u32 value, u32 factor)
{
	return (u64)value * factor >> 16;
}

INA_INLINE u32 ina_average(u32 mean, u32 sample, u32 gain)
{
	return ina_scale(mean, INA_ONE - gain) + ina_scale(sample, gain);
}

INA_INLINE u32 ina_share(u64 part, u64 whole)
{
	return part >= whole ? INA_ONE : part * INA_ONE / whole;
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
}

INA_INLINE void ina_link_round(struct ina_windows *w,
			       const struct ina_tunables *tune,
			       const struct ina_rtt *rtt)
{
	bool grows = w->link < w->ample * INA_ONE ||
		     2 * rtt->smooth < 3 * rtt->base;

	w->ecn_share = ina_average(w->ecn_share,
				   ina_share(w->marked, w->results),
				   ina_thousandths(tune->ecn_gain));
	if (w->marked)
		w->link = ina_scale(w->link, INA_ONE - w->ecn_share / 2);
	else if (w->filled && grows)
		w->link += w->block *
			   (w->shrunk_at ? INA_GROWTH_AFTER_LOSS : INA_ONE);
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
	if (!w->plain && (w->marked || !straggles)) {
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
	w->marked = 0;
	w->collided = 0;
	w->in_order = 0;
	w->filled = 0;
	w->round_at = now;
}

/* Losses among fragments that were in flight together count once. */
INA_INLINE void ina_windows_loss(struct ina_windows *w,
				 const struct ina_tunables *tune, u64 sent_at,
				 u64 now)
{
	if (sent_at < w->shrunk_at)
		return;
	w->shrunk_at = now;
	w->link = ina_scale(w->link, INA_LOSS_KEEPS);
	ina_windows_clamp(w, tune);
}

#endif /* INA_CORE_CONGESTION_H */
