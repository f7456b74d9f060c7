/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Tests that XDP's frames get through, since a driver can drop them silently.
 * The owner sends a request, another rank echoes it, XDP reflects the echo, and
 * that rank confirms it. Each owner also answers other ranks' tests.
 */
#ifndef INA_CORE_OWNER_FAST_TEST_H
#define INA_CORE_OWNER_FAST_TEST_H

#include <core/transfer/fast_path.h>
#include "state.h"

/**
 * ina_fast_due() - when the next test is due
 * @flow: the flow, under its lock
 *
 * Return: the time, or INA_NEVER. An idle flow soon stops repeating a failed
 * test.
 */
u64 ina_fast_due(const struct ina_flow *flow);

/**
 * ina_fast_tick() - begin a test if one is due
 * @host: the owner's state of the flow
 * @now: the time, in nanoseconds
 *
 * Return: when to call again.
 */
u64 ina_fast_tick(struct ina_host *host, u64 now);

/**
 * ina_fast_take() - handle a packet of a test
 * @flow: the flow, under its lock
 * @hdr: intact, of INA_PKT_TEST, and from another rank of the job
 * @len: of its payload
 */
void ina_fast_take(struct ina_flow *flow, const struct ina_hdr *hdr, u32 len);

/**
 * ina_fast_next() - describe the next packet of a test that is due
 * @host: the owner's state of the flow
 * @out: gets its header, length and destination; the payload is zeros
 *
 * The first test is of full size, since a driver may fail only on frames of
 * several buffers.
 *
 * Return: false if there is none.
 */
INA_INLINE bool ina_fast_next(struct ina_host *host, struct ina_out *out)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_fast_answer answer = flow->fast.answer;
	struct ina_fast *fast = &flow->fast;

	if (answer.step) {
		fast->answer.step = 0;
		ina_out_begin(out, flow, INA_PKT_TEST, answer.serial,
			      answer.rank);
		out->hdr.desc = answer.step;
		out->len = answer.len ? host->hs.params.payload : 0;
		return true;
	}
	if (!fast->owes_request)
		return false;
	fast->owes_request = false;
	ina_out_begin(out, flow, INA_PKT_TEST, fast->serial, fast->peer);
	out->hdr.desc = INA_TEST_REQUEST;
	if (fast->state != INA_FAST_PROVEN)
		out->len = host->hs.params.payload;
	return true;
}

#endif /* INA_CORE_OWNER_FAST_TEST_H */
