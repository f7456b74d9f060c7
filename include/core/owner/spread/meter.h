/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Rank 0's samples of the job's rate, and of which endpoints are overloaded.
 *
 * A result's round trip cannot show that, since it includes the wait for other
 * ranks. So rank 0 sends header-only probes to the endpoints, and with each
 * round an echo request to another rank. Both pass the queues of the hosts'
 * links. What a probe takes longer is spent in its endpoint's queue.
 */
#ifndef INA_CORE_OWNER_SPREAD_METER_H
#define INA_CORE_OWNER_SPREAD_METER_H

#include "agree.h"

#define INA_RATE_TIME (64000 * INA_MS)
/* The least time, fragments (unless many are lost) and probe rounds of a sample. */
#define INA_SAMPLE_TIME (200 * INA_MS)
#define INA_SAMPLE_FRAGMENTS 256
#define INA_SAMPLE_ROUNDS 6
/* Rounds of probes are at least this time, and this many fragments, apart. */
#define INA_ROUND_GAP (25 * INA_MS)
#define INA_ROUND_FRAGMENTS 32
/*
 * Rounds are this many times rarer while all is merged, no probe is slow and
 * loss is light.
 */
#define INA_ROUND_IDLE_FACTOR 4
/* An endpoint is overloaded if most of its probes are slow, or this many in a row. */
#define INA_SLOW_RUN 3
/* A longer wait for a result is due to a straggler, and stops the meter's clock. */
#define INA_STALL_TIME (300 * INA_MS)

/*
 * Advances the meter's clock by the time that the flow has been busy and not
 * stalled.
 */
void ina_meter_advance(struct ina_host *host, u64 now);

/* Sends a round of probes if that is due. Returns the time until the next. */
u64 ina_meter_probe(struct ina_host *host, bool calm, u64 now);

/**
 * ina_meter_next() - take the next probe, echo request or echo that is owed
 * @host: the flow's owner
 * @out: receives the packet
 *
 * Return: false if none is owed.
 */
INA_INLINE bool ina_meter_next(struct ina_host *host, struct ina_out *out)
{
	struct ina_agreement *agreement = &host->agreement;
	struct ina_flow *flow = &host->memory->flow;

	if (agreement->owed_probes) {
		ina_out_begin(out, flow, INA_PKT_PROBE, 0, 0);
		out->way = __builtin_ctz(agreement->owed_probes) + 1;
		out->hdr.reducer = out->way;
		agreement->owed_probes &= agreement->owed_probes - 1;
	} else if (!ina_ranks_empty(&agreement->owed_echo)) {
		ina_out_begin(out, flow, INA_PKT_SHARES, 0,
			      ina_ranks_pop(&agreement->owed_echo));
		out->hdr.flags = INA_F_SPREAD | !!host->hs.rank * INA_F_REPEAT;
	} else {
		return false;
	}
	out->hdr.tag = agreement->stamp;
	return true;
}

/**
 * ina_meter_take_echo() - handle an echo request from rank 0, or at rank 0 an echo
 * @host: the flow's owner
 * @hdr: the packet's header
 * @now: the time, in ns
 */
void ina_meter_take_echo(struct ina_host *host, const struct ina_hdr *hdr,
			 u64 now);

/**
 * ina_meter_take_probe() - handle a probe's answer
 * @host: the flow's owner
 * @hdr: the packet's header
 * @now: the time, in ns
 *
 * The answer is slow if it took longer than an echo, by more than bursts explain.
 */
void ina_meter_take_probe(struct ina_host *host, const struct ina_hdr *hdr,
			  u64 now);

/* Fills @sample and begins the next, if the one that is running is complete. */
bool ina_meter_sample(struct ina_host *host, struct ina_sample *sample);

#endif /* INA_CORE_OWNER_SPREAD_METER_H */
