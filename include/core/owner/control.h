/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Control packets, which carry no data: pings, aborts, reducer tables and probes. */
#ifndef INA_CORE_OWNER_CONTROL_H
#define INA_CORE_OWNER_CONTROL_H

#include "fast_test.h"
#include "connectivity.h"
#include "shares.h"
#include "watch.h"

/**
 * ina_control_take() - handle a control packet
 * @flow: the flow, under its lock
 * @packet: intact, and with the flow's token
 * @len: of its payload
 * @now: the time, in nanoseconds
 */
void ina_control_take(struct ina_flow *flow, const struct ina_packet *packet,
		      u32 len, u64 now);

INA_INLINE bool ina_control_probe(struct ina_flow *flow, struct ina_out *out)
{
	u32 owed = flow->control.probes_due;

	if (!owed)
		return false;
	flow->control.probes_due &= owed - 1;
	ina_out_begin(out, flow, INA_PKT_PROBE, 0, 0);
	out->way = ina_count_bits(~owed & (owed - 1));
	out->hdr.reducer = out->way;
	out->len = flow->params.payload;
	return true;
}

/**
 * ina_control_next() - describe the next control packet that is due
 * @flow: the flow, under its lock
 * @out: gets its header, length and destination
 *
 * ina_host_fill_control() writes the payload.
 *
 * Return: false if there is none.
 */
INA_INLINE bool ina_control_next(struct ina_flow *flow, struct ina_out *out)
{
	struct ina_control *control = &flow->control;
	const struct {
		struct ina_ranks *ranks;
		bool padded, answer;
	} owed[] = {
		{ &control->full_answers_due, true, true },
		{ &control->answers_due, false, true },
		{ &control->pings_due, false, false },
		{ &control->full_pings_due, true, false },
	};

	for (u32 i = 0; i < sizeof(owed) / sizeof(*owed); i++) {
		if (ina_ranks_empty(owed[i].ranks))
			continue;
		ina_out_begin(out, flow, INA_PKT_PING, flow->una,
			      ina_ranks_pop(owed[i].ranks));
		out->hdr.flags = owed[i].answer ? INA_F_REPEAT : 0;
		if (ina_ranks_has(&control->gone, out->rank))
			out->hdr.flags |= INA_F_PARTED;
		out->hdr.tag = flow->posted;
		out->len = owed[i].padded ? flow->params.payload : 0;
		if (flow->state == INA_STATE_FAILED) {
			out->hdr.type = INA_PKT_ABORT;
			out->len = ina_pad(sizeof(control->fault));
		} else if (flow->state > INA_STATE_OPEN) {
			out->hdr.flags |= INA_F_CLOSING;
		} else if (flow->state < INA_STATE_OPEN && !owed[i].answer) {
			out->hdr.flags |= INA_F_CONNECTING;
		} else {
			ina_watch_describe(flow, &out->hdr);
			ina_connectivity_describe(flow, &out->hdr);
		}
		return true;
	}
	return ina_shares_next(flow, out) || ina_control_probe(flow, out);
}

#endif /* INA_CORE_OWNER_CONTROL_H */
