/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * When XDP may work on a flow. Drivers and veth peers can silently drop what XDP
 * sends, so the owner tests the fast path with another rank's help:
 *
 *	owner --- request ---> peer
 *	XDP <------ echo ----- peer
 *	XDP --- reflection --> peer
 *	owner <- confirmation  peer
 *
 * XDP takes no packet before a test has succeeded. Its first frame after a good
 * test starts a lease, and once that has run out it passes everything to the owner.
 * So a fast path that breaks stops by itself, even if the owner sleeps.
 */
#ifndef INA_CORE_TRANSFER_FAST_PATH_H
#define INA_CORE_TRANSFER_FAST_PATH_H

#include "flow.h"

#define INA_FAST_LEASE (1000 * INA_MS)
/* The next test begins this far into a lease. Failed tests back off to this gap. */
#define INA_FAST_RENEWAL (250 * INA_MS)
#define INA_FAST_RETRY (10 * INA_MS)
#define INA_FAST_FAILURES 7
/* The gap between a busy flow's tests of a fast path that was dropped. */
#define INA_FAST_RECOVERY (2000 * INA_MS)
/* How long the opening of a flow waits for the first test. */
#define INA_FAST_GRACE (1500 * INA_MS)

/**
 * ina_fast_start() - note that XDP has a started flow's memory, which begins the
 *	tests
 * @flow: the flow, locked by the caller
 */
void ina_fast_start(struct ina_flow *flow);

/**
 * ina_fast_in_use() - whether XDP may be working on the flow besides its owner
 * @flow: the flow; without its lock the answer is only a hint
 *
 * Return: true if a test has succeeded and no message in flight is the owner's alone.
 */
INA_INLINE bool ina_fast_in_use(const struct ina_flow *flow)
{
	return flow->fast.state == INA_FAST_PROVEN &&
	       flow->state == INA_STATE_OPEN &&
	       !ina_before(flow->una, flow->fast.from);
}

/**
 * ina_fast_may_take() - whether XDP may process a packet
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 *
 * Return: true if the fast path is in use and its lease has not run out.
 */
INA_INLINE bool ina_fast_may_take(const struct ina_flow *flow, u64 now)
{
	u64 since = flow->fast.unconfirmed_at;

	return ina_fast_in_use(flow) &&
	       (!since || (s64)(now - since) < (s64)INA_FAST_LEASE);
}

/**
 * ina_fast_sent() - note that XDP sends a frame, which starts a lease if none runs
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 */
INA_INLINE void ina_fast_sent(struct ina_flow *flow, u64 now)
{
	if (!flow->fast.unconfirmed_at)
		flow->fast.unconfirmed_at = now;
}

/**
 * ina_fast_reflect() - turn a test's echo into its reflection, in XDP
 * @flow: the flow, which need not be locked
 * @hdr: the echo, changed in place
 * @largest: inad's limit on the message size for XDP; 0 for none
 */
INA_INLINE void ina_fast_reflect(struct ina_flow *flow, struct ina_hdr *hdr,
				 u32 largest)
{
	flow->fast.largest = largest;
	flow->fast.reflected = hdr->seq;
	hdr->desc = INA_TEST_REFLECTION;
	hdr->rank = flow->rank;
}

/**
 * ina_fast_largest() - the largest message that XDP handles, or may once it is tested
 * @flow: the flow, locked by the caller
 *
 * Return: bytes; 0 without a fast path, and ~0U for no limit.
 */
u32 ina_fast_largest(const struct ina_flow *flow);

/**
 * ina_fast_post() - keep XDP out while the message just posted needs the owner
 * @flow: the flow, locked by the caller
 * @unreachable: the message is not in the ring
 *
 * A message that is larger than XDP's limit needs the owner too.
 */
INA_INLINE void ina_fast_post(struct ina_flow *flow, bool unreachable)
{
	const struct ina_posted *message =
		ina_wrap(flow->message, flow->messages_posted - 1);
	u32 from = message->end + message->following;

	if (!unreachable &&
	    INA_DESC_BYTES(message->desc) <= (flow->fast.largest ?: ~0U))
		from = flow->una;
	if (ina_before(flow->fast.from, from))
		flow->fast.from = from;
}

/**
 * ina_fast_awaited_until() - how long the opening of a flow waits for the first test
 * @flow: the flow, locked by the caller
 *
 * Return: a time, or 0 if there is nothing to wait for.
 */
u64 ina_fast_awaited_until(const struct ina_flow *flow);

/**
 * ina_fast_flags() - the fast path's state, for struct ina_info
 * @flow: the flow, which need not be locked
 *
 * Return: INA_INFO_FAST_PATH, the flag that says why it was dropped, or 0.
 */
u32 ina_fast_flags(const struct ina_flow *flow);

/**
 * ina_fast_why_dropped() - explain why a flow stopped using its fast path
 * @flags: the flow's INA_INFO_* flags
 *
 * Return: a static string, or NULL if it has not.
 */
const char *ina_fast_why_dropped(u32 flags);

#endif /* INA_CORE_TRANSFER_FAST_PATH_H */
