/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Round-trip time (RTT) estimates, and the time-outs derived from them. */
#ifndef INA_CORE_TRANSFER_RTT_H
#define INA_CORE_TRANSFER_RTT_H

#include <core/tunables.h>

/* The time-out before the first sample: what a first window takes on a slow link. */
#define INA_RTO_FIRST (50 * INA_MS)
/* The minimum RTT is forgotten after one or two of these periods. */
#define INA_BASE_LIFE (10000 * INA_MS)
#define INA_PEAK_HALF_LIFE (250 * INA_MS)
#define INA_REORDER_HALF_LIFE (2000 * INA_MS)
#define INA_REORDER_MAX (50 * INA_MS) /* or two round trips */
#define INA_ANSWER_MAX (1000 * INA_MS)

struct ina_rtt {
	u64 smooth, deviation, base; /* ns; 0 before the first sample */
	u64 next_base, base_at; /* the minimum RTT since @base_at */
	u64 timed; /* @base comes from a result, not from a query */
	u64 quickest; /* the fastest direct answer since @base_at, or 0 */
	u64 peak, peak_at; /* the slowest answer to a query of late */
	u64 answer, answered_at; /* the round trip of the last answer */
	u64 gap; /* the longest time between two results of late */
	/* Reordering windows: how late packets were that had been taken for lost. */
	u64 reorder; /* for packets that left a gap */
	u64 lateness; /* for overtaken results; adds to their wait */
	u64 reordered_at; /* when either was last confirmed or halved */
};

/* Decays the estimates that have not been confirmed lately. */
INA_INLINE void ina_rtt_age(struct ina_rtt *rtt, u64 now)
{
	if (now > rtt->peak_at + INA_PEAK_HALF_LIFE) {
		rtt->peak /= 2;
		rtt->peak_at = now;
	}
	if (now > rtt->reordered_at + INA_REORDER_HALF_LIFE) {
		rtt->reorder /= 2;
		rtt->lateness /= 2;
		rtt->reordered_at = now;
	}
	if (now > rtt->base_at + INA_BASE_LIFE) {
		rtt->base = rtt->next_base;
		rtt->timed = !!rtt->base;
		rtt->next_base = 0;
		rtt->quickest = 0;
		rtt->base_at = now;
	}
}

INA_INLINE void ina_rtt_average(struct ina_rtt *rtt, u64 sample)
{
	u64 error;

	if (!rtt->smooth) {
		rtt->smooth = sample;
		rtt->deviation = ina_max(sample / 2, INA_RTO_FIRST / 4);
		return;
	}
	error = ina_max(sample, rtt->smooth) - ina_min(sample, rtt->smooth);
	rtt->deviation = (3 * rtt->deviation + error) / 4;
	rtt->smooth = (7 * rtt->smooth + sample) / 8;
}

/*
 * Takes a result's round trip of @sample ns. The mean counts it as no more than
 * @most, so one straggler barely moves it, and a longer path shows step by step.
 */
INA_INLINE void ina_rtt_sample(struct ina_rtt *rtt, u64 sample, u64 most,
			       u64 now)
{
	ina_rtt_age(rtt, now);
	sample = ina_max(sample, 1);
	rtt->base = rtt->timed ? ina_min(rtt->base, sample) : sample;
	rtt->next_base = ina_min(rtt->next_base ?: sample, sample);
	rtt->timed = true;
	ina_rtt_average(rtt, ina_min(sample, most));
}

/* The timestamp that a query carries and its answer echoes, in units of 1024 ns. */
INA_INLINE u32 ina_stamp(u64 now)
{
	return now >> 10;
}

/*
 * Takes the RTT of a query from its echoed @stamp. The slowest one is kept as a
 * floor for the time-out: a busy CPU sometimes delays packets for far longer than
 * the mean and the deviation remember, and repairs would add to its load. @direct
 * says that the flow's fragments pass no endpoint.
 */
INA_INLINE void ina_rtt_answer(struct ina_rtt *rtt, u32 stamp, bool direct,
			       u64 now)
{
	u64 sample = ina_min((u64)(ina_stamp(now) - stamp + 1) << 10, now);

	ina_rtt_age(rtt, now);
	/*
	 * A switch is only halfway, so its answers set the base only until a result
	 * has.
	 */
	if (!rtt->timed)
		rtt->base = ina_min(rtt->base ?: sample, sample);
	if (direct)
		rtt->quickest = ina_min(rtt->quickest ?: sample, sample);
	ina_rtt_average(rtt, sample);
	rtt->answered_at = now;
	rtt->answer = ina_min(sample, INA_ANSWER_MAX);
	if (sample > rtt->peak) {
		rtt->peak = rtt->answer;
		rtt->peak_at = now;
	}
}

/* A round trip, with room for its variation. */
INA_INLINE u64 ina_rtt_bound(const struct ina_rtt *rtt)
{
	/* With a sample for every fragment, the deviation alone is too small. */
	u64 bound = rtt->smooth + ina_max(4 * rtt->deviation, rtt->smooth / 2);

	return rtt->smooth ? bound : INA_RTO_FIRST;
}

/**
 * ina_back_off() - exponential backoff
 * @wait: the first wait, in ns
 * @tune: the tunables
 * @backoff: how often to double it
 *
 * Return: the wait in ns. rto_max_us limits only the doubling.
 */
INA_INLINE u64 ina_back_off(u64 wait, const struct ina_tunables *tune,
			    u32 backoff)
{
	return ina_max(wait, ina_min(wait << ina_min(backoff, 16),
				     tune->rto_max_us * INA_US));
}

/**
 * ina_rto() - the retransmission time-out
 * @rtt: the flow's round-trip estimates
 * @tune: the tunables
 * @backoff: the tries that have gone unanswered
 *
 * Return: the time to wait for an answer, in ns.
 */
INA_INLINE u64 ina_rto(const struct ina_rtt *rtt,
		       const struct ina_tunables *tune, u32 backoff)
{
	u64 least = ina_max(tune->rto_min_us * INA_US, rtt->peak);

	return ina_back_off(ina_max(ina_rtt_bound(rtt), least), tune, backoff);
}

/* How long to wait for an overtaken result: time for another rank to resend. */
INA_INLINE u64 ina_rtt_resend_wait(const struct ina_rtt *rtt)
{
	u64 resend = rtt->smooth ? rtt->smooth * 3 / 2 : INA_RTO_FIRST;

	return resend + rtt->reorder + rtt->lateness;
}

/**
 * ina_rtt_probe_timeout() - the time without results after which a tail loss probe is sent
 * @rtt: the flow's round-trip estimates
 * @tune: the tunables
 *
 * Queues have drained by then, so it follows the minimum RTT and not the mean. Under
 * heavy loss even that may have waited for repairs, so it counts only up to a bound.
 *
 * Return: the time in ns, at most ina_rto().
 */
INA_INLINE u64 ina_rtt_probe_timeout(const struct ina_rtt *rtt,
				     const struct ina_tunables *tune)
{
	u64 rto = ina_rto(rtt, tune, 0);
	u64 shortest = ina_min(rtt->base, rtt->quickest ?: rtt->base);
	u64 usual = 2 * (shortest + rtt->gap) + rtt->reorder;
	u64 silence = ina_max(ina_min(usual, 2 * INA_ANSWER_MAX),
			      tune->rto_min_us * INA_US);

	return rtt->smooth ? ina_min(silence, rto) : rto;
}

/*
 * Tracks the longest recent @gap between results, capped so that one straggler does
 * not set it.
 */
INA_INLINE void ina_rtt_arrival(struct ina_rtt *rtt,
				const struct ina_tunables *tune, u64 gap)
{
	if (gap > rtt->gap)
		rtt->gap = ina_min(gap, ina_rtt_probe_timeout(rtt, tune));
	else if (gap)
		rtt->gap -= rtt->gap / 32;
}

/* Raises rtt->reorder or rtt->lateness to a @delay that has been seen. */
INA_INLINE void ina_rtt_reordered(struct ina_rtt *rtt, u64 *window, u64 delay,
				  u64 now)
{
	*window = ina_min(ina_max(*window, delay),
			  ina_max(INA_REORDER_MAX, 2 * rtt->smooth));
	rtt->reordered_at = now;
}

#endif /* INA_CORE_TRANSFER_RTT_H */
