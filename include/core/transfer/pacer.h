/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Pacing, for queues too short to hold a window. Packets are sent at a little more
 * than the best rate that the job has recently had, not counting repairs.
 * Contributions, results and repairs are each paced by their own clock, so that
 * none of them comes in a burst.
 */
#ifndef INA_CORE_TRANSFER_PACER_H
#define INA_CORE_TRANSFER_PACER_H

#include <core/packet.h>
#include <core/tunables.h>

enum ina_pacing {
	INA_PACE_NOT_YET, /* all messages so far have been short */
	INA_PACE_FIRST_ROUND, /* nothing is known of the path */
	INA_PACE_OFF,
	INA_PACE_BURSTS, /* a large window is sent in several bursts */
	/* The following modes pace each packet. */
	INA_PACE_PROBING, /* the rate doubles until loss or the link stops it */
	INA_PACE_SHALLOW, /* heavy loss has shown a shallow queue */
};

enum ina_paced {
	INA_PACED_CONTRIBUTION,
	INA_PACED_RESULT,
	INA_PACED_REPAIR,
};

/* The first round begins with a burst of window_init divided by this. */
#define INA_FIRST_BURST_SHARE 5
/* The gap between packets after that burst, and when probing begins. */
#define INA_FIRST_GAP INA_MS
#define INA_PROBING_GAP (2 * INA_MS)
/* Without a switch, a job with more reducers than this starts by probing. */
#define INA_INCAST_HARMLESS 10
/* A rate sample covers whole rounds with at least this many results. */
#define INA_PACER_RESULTS 64
/* Probing ends after so many samples without a gain, and pacing without loss. */
#define INA_PROBING_SAMPLES 2
#define INA_SHALLOW_SAMPLES 64
/* After a late timer, the pacer catches up with a burst of at most this much. */
#define INA_PACER_BURST_BYTES 4096
#define INA_PACER_BURST_TIME (100 * INA_US)
#define INA_PACER_SHIFT 16
/* The lowest rate, about 0.5 Mbit/s, since a sample may span an outage. */
#define INA_PACER_SLOWEST (1000 * INA_MS)

struct ina_pacer {
	u32 mode; /* enum ina_pacing */
	u32 samples; /* samples left until this mode ends */
	u32 overshot; /* loss has come back as the rate grew */
	u32 burst; /* bytes */
	u32 was_idle; /* in the round now running */
	u32 lost, results; /* of the sample now running */
	u64 span;
	u64 bytes[4],
		fragments; /* sent, by enum ina_paced; halved now and then */
	/* Rates, as the ns that 2^INA_PACER_SHIFT bytes take. */
	u64 best, slowest_best, allowed;
	u64 next_at[4]; /* by enum ina_paced */
};

INA_INLINE bool ina_pacer_on(const struct ina_pacer *pacer)
{
	return pacer->mode != INA_PACE_NOT_YET && pacer->mode != INA_PACE_OFF;
}

/**
 * ina_pacer_singly() - whether the pacer's mode spaces out single packets
 * @pacer: the pacer
 */
INA_INLINE bool ina_pacer_singly(const struct ina_pacer *pacer)
{
	return pacer->mode >= INA_PACE_PROBING;
}

/**
 * ina_pacer_bytes() - a packet's size for pacing, with IPv4, UDP and ina headers
 * @len: the payload's length in bytes
 */
INA_INLINE u32 ina_pacer_bytes(u32 len)
{
	return len + ina_overhead(true);
}

INA_INLINE u64 ina_pacer_time(const struct ina_pacer *pacer, u64 bytes)
{
	return bytes * ina_min(pacer->allowed, INA_PACER_SLOWEST) >>
	       INA_PACER_SHIFT;
}

INA_INLINE u32 ina_first_burst(const struct ina_tunables *tune)
{
	return ina_max(tune->window_init / INA_FIRST_BURST_SHARE, 1);
}

/* Starts pacing: with a burst of @first fragments, or by probing if that is 0. */
INA_INLINE void ina_pacer_begin(struct ina_pacer *pacer, u32 payload, u32 first)
{
	u64 gap = first ? INA_FIRST_GAP : INA_PROBING_GAP;
	u32 bytes = ina_pacer_bytes(payload);

	pacer->mode = first ? INA_PACE_FIRST_ROUND : INA_PACE_PROBING;
	pacer->samples = INA_PROBING_SAMPLES;
	pacer->burst = first ? (first - 1) * bytes : INA_PACER_BURST_BYTES;
	pacer->allowed = (gap << INA_PACER_SHIFT) / bytes;
}

/**
 * ina_pacer_stop() - stop pacing
 * @pacer: the flow's pacer
 *
 * Also cancels the delay that the first round's slow rate has built up.
 */
INA_INLINE void ina_pacer_stop(struct ina_pacer *pacer)
{
	if (pacer->mode == INA_PACE_FIRST_ROUND)
		__builtin_memset(pacer->next_at, 0, sizeof(pacer->next_at));
	pacer->mode = INA_PACE_OFF;
}

/**
 * ina_pacer_due() - when a packet may leave
 * @pacer: the flow's pacer
 * @kind: enum ina_paced
 *
 * Return: a time, or 0 if the flow is not paced.
 */
INA_INLINE u64 ina_pacer_due(const struct ina_pacer *pacer, u32 kind)
{
	return ina_pacer_on(pacer) ? *ina_wrap(pacer->next_at, kind) : 0;
}

/* Charges a packet of @kind, with @len bytes of payload, that has been sent. */
INA_INLINE void ina_pacer_sent(struct ina_pacer *pacer, u32 kind, u32 len,
			       u64 now)
{
	u64 *next_at = ina_wrap(pacer->next_at, kind), burst;

	*ina_wrap(pacer->bytes, kind) += ina_pacer_bytes(len);
	if (!ina_pacer_on(pacer))
		return;
	burst = ina_max(ina_pacer_time(pacer, pacer->burst),
			INA_PACER_BURST_TIME);
	*next_at = ina_max(*next_at, now - ina_min(burst, now)) +
		   ina_pacer_time(pacer, ina_pacer_bytes(len));
}

/**
 * ina_pacer_refund() - take back the charge for a payload that was left out as zeros
 * @pacer: the flow's pacer
 * @kind: enum ina_paced
 * @len: the payload's length in bytes
 */
INA_INLINE void ina_pacer_refund(struct ina_pacer *pacer, u32 kind, u32 len)
{
	*ina_wrap(pacer->bytes, kind) -= len;
	if (ina_pacer_on(pacer))
		*ina_wrap(pacer->next_at, kind) -= ina_pacer_time(pacer, len);
}

/* Allows bursts of @burst bytes, at 1.25 times @window bytes in each @rtt. */
INA_INLINE void ina_pacer_bursts(struct ina_pacer *pacer, u32 burst, u64 window,
				 u64 rtt)
{
	pacer->mode = INA_PACE_BURSTS;
	pacer->burst = burst;
	pacer->allowed = (rtt << INA_PACER_SHIFT) / ina_max(window * 5 / 4, 1);
}

/* Starts pacing for a shallow queue: at the best rate, or else @bytes in @span ns. */
INA_INLINE void ina_pacer_shallow(struct ina_pacer *pacer, u64 bytes, u64 span)
{
	if (pacer->best)
		pacer->allowed = pacer->best;
	else if (pacer->mode != INA_PACE_PROBING)
		pacer->allowed = (span << INA_PACER_SHIFT) / ina_max(bytes, 1);
	pacer->mode = INA_PACE_SHALLOW;
	pacer->samples = INA_SHALLOW_SAMPLES;
	pacer->burst = INA_PACER_BURST_BYTES;
}

/*
 * Takes a rate @sample. The best rate decays, so that it follows a link that has
 * become slower. While loss goes on it decays only to half, since that loss may not
 * be congestion.
 */
INA_INLINE void ina_pacer_measure(struct ina_pacer *pacer, u64 sample,
				  bool lossy)
{
	u64 faded = pacer->best + pacer->best / 128;

	if (lossy)
		faded = ina_min(faded, pacer->slowest_best);
	pacer->best = ina_min(sample, faded ?: sample);
	if (!lossy || pacer->best == sample)
		pacer->slowest_best = 2 * pacer->best;
}

/*
 * Sets the rate for the next sample. With @close it stays near the measured rate,
 * for flows in which the window alone cannot prevent loss.
 */
INA_INLINE void ina_pacer_adjust(struct ina_pacer *pacer, u64 sample,
				 bool close)
{
	bool faster = !pacer->best || sample < pacer->best - pacer->best / 4;
	bool lossy = pacer->lost * 32 > pacer->results;
	u32 margin = 5; /* the gap shrinks by 1 / margin */

	ina_pacer_measure(pacer, sample, lossy);
	if (pacer->mode == INA_PACE_PROBING) {
		margin = 2;
		pacer->samples = faster ? INA_PROBING_SAMPLES :
					  pacer->samples - 1;
	} else if (pacer->mode == INA_PACE_SHALLOW) {
		pacer->overshot |= lossy &&
				   pacer->samples < INA_SHALLOW_SAMPLES;
		pacer->samples = lossy ? INA_SHALLOW_SAMPLES :
					 pacer->samples - 1;
		if (close)
			margin = lossy ? 32 : pacer->overshot ? 16 : 7;
		else if (!lossy)
			margin = 2;
	}
	pacer->allowed = pacer->best - pacer->best / margin;
	if (ina_pacer_singly(pacer) && !pacer->samples)
		pacer->mode = INA_PACE_OFF;
}

/*
 * Adds a round of @span ns and @results results to the rate sample. A round that
 * was not @limited by window or pacer may have had little to send, and is skipped.
 */
INA_INLINE void ina_pacer_round(struct ina_pacer *pacer, u64 span, u32 results,
				bool limited, bool close)
{
	u64 bytes = ina_max(pacer->bytes[INA_PACED_CONTRIBUTION],
			    pacer->bytes[INA_PACED_RESULT]);

	limited &= !pacer->was_idle;
	pacer->was_idle = false;
	pacer->span += limited * span;
	pacer->results += limited * results;
	if (pacer->results < INA_PACER_RESULTS)
		return;
	bytes = pacer->results * bytes /
		ina_divisor(ina_max(pacer->fragments, 1));
	ina_pacer_adjust(pacer,
			 (pacer->span << INA_PACER_SHIFT) / ina_max(bytes, 1),
			 close);
	pacer->lost = 0;
	pacer->span = 0;
	pacer->results = 0;
	if (pacer->fragments > INA_WINDOW_MAX) {
		pacer->bytes[INA_PACED_CONTRIBUTION] /= 2;
		pacer->bytes[INA_PACED_RESULT] /= 2;
		pacer->fragments /= 2;
	}
}

#endif /* INA_CORE_TRANSFER_PACER_H */
