/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How a job agrees on its layout, the order in which it adds floats, and how its
 * switches learn it.
 *
 * Before a flow opens, it gets a full-size ping from every other rank, whose
 * payload is a struct ina_greeting. That holds the groups which the rank's
 * config puts it in, so all ranks compute the same layout, and it lasts as long
 * as the job. Each rank sends it to the endpoints that it uses, and again to any
 * that has lost it.
 */
#ifndef INA_CORE_OWNER_GROUPS_H
#define INA_CORE_OWNER_GROUPS_H

#include "shares.h"
#include <core/owner/spread/meter.h>
#include "stage.h"

_Static_assert(sizeof(struct ina_greeting) <= INA_PAYLOAD_MIN,
	       "a greeting fits any MTU");

/* Fixes what this rank's greetings say, before it sends the first. */
void ina_groups_freeze(struct ina_host *host);

/* Writes the payload of a full-size ping. */
void ina_groups_greet(const struct ina_host *host,
		      struct ina_greeting *greeting);

/*
 * Records the greeting in the ping @packet, if it has one. False if that is
 * malformed.
 */
bool ina_groups_take_greeting(struct ina_host *host,
			      const struct ina_packet *packet, u32 len);

/* Makes the layout, once every rank has been heard. */
void ina_groups_agree(struct ina_host *host, u64 now);

/* Queues the layout for each endpoint that has come up. */
void ina_groups_tick(struct ina_host *host);

/* Queues the layout for the endpoint at @from, which has asked for it. */
void ina_groups_take_request(struct ina_host *host,
			     const struct ina_addr *from);

/*
 * Describes in @out the next packet about endpoints or the layout. False if none
 * is due.
 */
INA_INLINE bool ina_groups_next(struct ina_host *host, struct ina_out *out)
{
	u32 owed = host->layout_owed;

	if (ina_spread_next_update(host, out) || ina_meter_next(host, out))
		return true;
	if (!owed || !host->has_layout)
		return false;
	host->layout_owed &= owed - 1;
	ina_out_begin(out, &host->memory->flow, INA_PKT_LAYOUT, 0, 0);
	out->hdr.desc = ina_sending_ranks(&host->memory->flow);
	out->way = __builtin_ctz(owed);
	out->len = sizeof(host->layout);
	return true;
}

#endif /* INA_CORE_OWNER_GROUPS_H */
