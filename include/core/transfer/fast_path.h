/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * When XDP may work on a flow. Drivers and veth peers can drop what XDP sends
 * without a word, so the owner tests the fast path with another rank's help:
 *
 *	owner --- request ---> peer
 *	XDP <------ echo ----- peer
 *	XDP --- reflection --> peer
 *	owner <- confirmation  peer
 *
 * XDP takes no packet before a test has succeeded. Its first frame after a good
 * test starts a lease, and it passes everything to the owner once that has run
 * out. So a fast path that breaks stops by itself, even if the owner sleeps.
 */
#ifndef INA_CORE_FAST_PATH_H
#define INA_CORE_FAST_PATH_H

#include "flow.h"

#define INA_FAST_LEASE (1000 * INA_MS)
/* The next test begins so long into a lease. Tests that fail back off to it. */
#define INA_FAST_RENEWAL (250 * INA_MS)
#define INA_FAST_RETRY (10 * INA_MS)
#define INA_FAST_FAILURES 7
/* A busy flow tests a dropped fast path again so often. */
#define INA_FAST_RECOVERY (2000 * INA_MS)
/* A flow opens without the first test's outcome after so long. */
#define INA_FAST_GRACE (1500 * INA_MS)

/* For a started flow whose memory XDP has too. */
void ina_fast_start(struct ina_flow *flow);

/* Whether XDP may be working on the flow, beside its owner. */
INA_INLINE bool ina_fast_in_use(const struct ina_flow *flow)
{
	return flow->fast.state == INA_FAST_PROVEN &&
	       flow->state == INA_STATE_OPEN &&
	       !ina_before(flow->una, flow->fast.from);
}

/* For XDP: whether it may take a packet at @now. */
INA_INLINE bool ina_fast_may_take(const struct ina_flow *flow, u64 now)
{
	u64 since = flow->fast.unconfirmed_at;

	return ina_fast_in_use(flow) &&
	       (!since || (s64)(now - since) < (s64)INA_FAST_LEASE);
}

/* For XDP, with each frame that it sends. */
INA_INLINE void ina_fast_sent(struct ina_flow *flow, u64 now)
{
	if (!flow->fast.unconfirmed_at)
		flow->fast.unconfirmed_at = now;
}

/* For XDP: turns the echo @hdr into its reflection. Needs no lock. */
INA_INLINE void ina_fast_reflect(struct ina_flow *flow, struct ina_hdr *hdr,
				 u32 largest)
{
	flow->fast.largest = largest;
	flow->fast.reflected = hdr->seq;
	hdr->shape = INA_TEST_REFLECTION;
	hdr->rank = flow->rank;
}

/* The bytes of the largest message that XDP is for, or may turn out to be for. */
u32 ina_fast_largest(const struct ina_flow *flow);

/*
 * Notes the message that has just been posted. XDP stays away until it is done
 * with one that is too large, or @unreachable since it is not in the ring.
 */
INA_INLINE void ina_fast_post(struct ina_flow *flow, bool unreachable)
{
	const struct ina_posted *message =
		ina_wrap(flow->message, flow->messages_posted - 1);
	u32 from = message->end + message->following;

	if (!unreachable &&
	    INA_SHAPE_BYTES(message->shape) <= (flow->fast.largest ?: ~0U))
		from = flow->una;
	if (ina_before(flow->fast.from, from))
		flow->fast.from = from;
}

/* Until when a flow that is ready to open waits for its first test. */
u64 ina_fast_awaited_until(const struct ina_flow *flow);

/* INA_INFO_FAST_PATH, or why the fast path was dropped. */
u32 ina_fast_flags(const struct ina_flow *flow);

/* Why a flow with these INA_INFO_* @flags dropped its fast path, or NULL. */
const char *ina_fast_why_dropped(u32 flags);

#endif /* INA_CORE_FAST_PATH_H */
