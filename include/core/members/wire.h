/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The datagram by which ranks probe each other and agree on who is left.
 *
 * Whoever gets a probe in the place of its rank sends it back with @bounce set.
 * That needs no secret and no state: the prober checks its own MAC, which only
 * someone who has seen the probe can show.
 */
#ifndef INA_CORE_MEMBERS_WIRE_H
#define INA_CORE_MEMBERS_WIRE_H

#include <core/types.h>

#define INA_MEMBERS_MAGIC 0xe1
#define INA_MEMBERS_MAC_BYTES 16

#define INA_MEMBERS_F_ASKS 0x01 /* for an answer */
#define INA_MEMBERS_F_AWAITS 0x02 /* and for the receiver's piece of @step */
#define INA_MEMBERS_F_DECIDED 0x04 /* @view is the new job */
#define INA_MEMBERS_F_RESPONDER 0x08 /* inad or the module answers for the sender */

enum ina_bounce {
	INA_BOUNCE_NONE,
	INA_BOUNCE_EXISTS, /* the process exists, though it may be stopped */
	INA_BOUNCE_ENDED, /* it has ended, or has left the job */
	INA_BOUNCE_REFUSED, /* ICMP says that its port is closed */
};

/* A piece may follow. */
struct ina_members_msg {
	u8 magic;
	u8 bounce; /* enum ina_bounce; the MAC takes it as 0 */
	u8 flags;
	u8 from, to;
	u8 reserved;
	u16 step;
	u64 from_id, to_id; /* random: a rank's name for its part in this job */
	u8 mac[INA_MEMBERS_MAC_BYTES];
	struct ina_ranks view, dead, left, refused;
};

/* A responder stays so long after its process has ended. */
#define INA_RESPONDER_LINGER_MS 30000

/* Turns a datagram of @size bytes into its bounce. False if it gets none. */
INA_INLINE bool ina_members_bounce(struct ina_members_msg *msg, size_t size,
				   enum ina_bounce bounce)
{
	if (size != sizeof(*msg) || msg->magic != INA_MEMBERS_MAGIC ||
	    msg->bounce || !(msg->flags & INA_MEMBERS_F_ASKS))
		return false;
	msg->bounce = bounce;
	return true;
}

#endif /* INA_CORE_MEMBERS_WIRE_H */
