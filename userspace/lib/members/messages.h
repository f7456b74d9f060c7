/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A membership's datagrams: their MACs, and the exchange data that they carry.
 * Call these with the monitor's lock held.
 */
#ifndef INA_LIB_MEMBERS_MESSAGES_H
#define INA_LIB_MEMBERS_MESSAGES_H

#include "state.h"

void ina_membership_receive(struct ina_membership *ms,
			    struct ina_members_packet *packet, size_t size);
/* Handles one of this rank's own datagrams that has come back undelivered. */
void ina_membership_receive_bounce(struct ina_membership *ms,
				   struct ina_members_packet *packet,
				   size_t size, enum ina_bounce bounce);
/*
 * Sends all pending datagrams, and wakes or cancels a shrink whose state has
 * changed.
 */
void ina_membership_flush(struct ina_membership *ms);

#endif /* INA_LIB_MEMBERS_MESSAGES_H */
