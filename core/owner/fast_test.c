// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/fast_test.h>

/*
 * Picks the next rank to test with, on another host if possible: loopback
 * bypasses XDP.
 */
static void ina_fast_next_peer(struct ina_host *host)
{
	struct ina_fast *fast = &host->memory->flow.fast;
	const struct ina_addr *peer = host->hs.peer;
	u32 size = ina_max(host->hs.params.size, 1);

	for (u32 i = 0; i < size; i++) {
		fast->peer = (fast->peer + 1) % size;
		if (memcmp(peer[fast->peer].ip, peer[(u8)host->hs.rank].ip,
			   sizeof(peer->ip)))
			return;
	}
	fast->peer = (host->hs.rank + 1) % size;
}

/*
 * Counts an unconfirmed test as a failure, but only if its echo arrived.
 * Otherwise the peer is at fault, not the fast path.
 */
static void ina_fast_count_failure(struct ina_fast *fast)
{
	if (fast->reflected != fast->serial && fast->passed_up != fast->serial)
		return;
	fast->unseen = fast->reflected != fast->serial;
	if (++fast->failures >= INA_FAST_FAILURES)
		fast->state = INA_FAST_DROPPED;
}

u64 ina_fast_due(const struct ina_flow *flow)
{
	const struct ina_fast *fast = &flow->fast;
	bool gives_up = fast->state == INA_FAST_DROPPED ||
			fast->serial - fast->confirmed > 2 * INA_FAST_FAILURES;

	if (!fast->state || !flow->control.all_answered_at ||
	    flow->state > INA_STATE_OPEN || (gives_up && !ina_flow_busy(flow)))
		return INA_NEVER;
	if (fast->state != INA_FAST_PROVEN)
		return fast->test_at;
	if (!fast->unconfirmed_at)
		return INA_NEVER;
	return ina_max(fast->unconfirmed_at + INA_FAST_RENEWAL, fast->test_at);
}

u64 ina_fast_tick(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_fast *fast = &flow->fast;
	u32 tries = fast->serial - fast->confirmed;

	if (now < ina_fast_due(flow))
		return ina_fast_due(flow);
	if (tries)
		ina_fast_count_failure(fast);
	if (tries || !fast->serial)
		ina_fast_next_peer(host);
	fast->serial++;
	fast->owes_request = true;
	fast->test_at =
		now + (fast->state == INA_FAST_DROPPED ?
			       INA_FAST_RECOVERY :
			       ina_min(INA_FAST_RETRY << ina_min(tries, 8),
				       INA_FAST_RENEWAL));
	return ina_fast_due(flow);
}

static void ina_fast_take_confirmation(struct ina_fast *fast, u32 serial)
{
	if (!fast->state || !ina_before(fast->confirmed, serial) ||
	    ina_before(fast->serial, serial))
		return;
	fast->state = INA_FAST_PROVEN;
	fast->confirmed = fast->serial;
	fast->unconfirmed_at = 0;
	fast->failures = 0;
	fast->test_at = 0;
}

void ina_fast_take(struct ina_flow *flow, const struct ina_hdr *hdr, u32 len)
{
	struct ina_fast *fast = &flow->fast;

	if (hdr->desc == INA_TEST_REQUEST)
		fast->answer = (struct ina_fast_answer){ hdr->seq, len,
							 INA_TEST_ECHO,
							 hdr->rank };
	else if (hdr->desc == INA_TEST_REFLECTION)
		fast->answer = (struct ina_fast_answer){ hdr->seq, 0,
							 INA_TEST_CONFIRMATION,
							 hdr->rank };
	else if (hdr->desc == INA_TEST_ECHO)
		fast->passed_up = hdr->seq;
	else if (hdr->desc == INA_TEST_CONFIRMATION)
		ina_fast_take_confirmation(fast, hdr->seq);
	else
		flow->count.malformed++;
}
