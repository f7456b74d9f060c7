/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The round-trip estimate, and the time-out that comes from it. */
#ifndef INA_CORE_RTT_H
#define INA_CORE_RTT_H

#include <core/tunables.h>

/* Until there are samples: a first window takes so long on a slow link. */
#define INA_RTO_FIRST (50 * INA_MS)
#define INA_PEAK_HALF_LIFE (250 * INA_MS)

struct ina_rtt {
	u64 smooth, deviation, base; /* ns; 0 before the first sample */
	u64 peak, peak_at; /* the slowest answer to a query of late */
};

INA_INLINE void ina_rtt_sample(struct ina_rtt *rtt, u64 sent_at, u64 now)
{
	u64 sample = ina_max(now, sent_at + 1) - sent_at;
	u64 error = ina_max(sample, rtt->smooth) - ina_min(sample, rtt->smooth);

	if (now > rtt->peak_at + INA_PEAK_HALF_LIFE) {
		rtt->peak /= 2;
		rtt->peak_at = now;
	}
	if (!rtt->smooth) {
		rtt->smooth = sample;
		rtt->deviation = ina_max(sample / 2, INA_RTO_FIRST / 4);
		rtt->base = sample;
		return;
	}
	rtt->deviation = (3 * rtt->deviation + error) / 4;
	rtt->smooth = (7 * rtt->smooth + sample) / 8;
	rtt->base = ina_min(rtt->base, sample);
}

/* What a query carries, and its answer brings back. */
INA_INLINE u32 ina_stamp(u64 now)
{
	return now >> 10;
}

/*
 * A busy CPU somewhere holds packets up now and then, for far longer than the
 * mean and the deviation remember. Taking that for loss makes it worse.
 */
INA_INLINE void ina_rtt_answer(struct ina_rtt *rtt, u32 stamp, u64 now)
{
	u64 sample = ina_min((u64)(ina_stamp(now) - stamp + 1) << 10, now);

	ina_rtt_sample(rtt, now - sample, now);
	if (sample > rtt->peak) {
		rtt->peak = ina_min(sample, 1000 * INA_MS);
		rtt->peak_at = now;
	}
}

/* The time to wait before a query, after @backoff fruitless ones. */
INA_INLINE u64 ina_rto(const struct ina_rtt *rtt,
		       const struct ina_tunables *tune, u32 backoff)
{
	u64 least = ina_max(tune->rto_min_us * INA_US, rtt->peak);
	/* A sample for each fragment makes the deviation too small alone. */
	u64 rto = rtt->smooth + ina_max(4 * rtt->deviation, rtt->smooth / 2);

	rto = ina_max(rtt->smooth ? rto : INA_RTO_FIRST, least);
	return ina_min(rto << ina_min(backoff, 16), tune->rto_max_us * INA_US);
}

#endif /* INA_CORE_RTT_H */
