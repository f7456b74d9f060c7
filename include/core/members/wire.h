/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The datagram by which ranks probe each other and agree on who is left.
 *
 * A responder (inad or the module) answers a probe on a rank's behalf by sending it
 * back with @bounce set. It needs no key and no state for that: the prober verifies
 * its own MAC, which only someone who has seen the probe can know.
 */
#ifndef INA_CORE_MEMBERS_WIRE_H
#define INA_CORE_MEMBERS_WIRE_H

#include <core/types.h>

#define INA_MEMBERS_MAGIC 0xe1
#define INA_MEMBERS_MAC_BYTES 16

#define INA_MEMBERS_F_ASKS 0x01 /* the sender wants an answer */
#define INA_MEMBERS_F_AWAITS 0x02 /* it lacks the receiver's piece of @step */
#define INA_MEMBERS_F_DECIDED 0x04 /* @view is the new job */
#define INA_MEMBERS_F_RESPONDER 0x08 /* inad or the module answers for the sender */

enum ina_bounce {
	INA_BOUNCE_NONE,
	INA_BOUNCE_EXISTS, /* the process exists, though it may be stopped */
	INA_BOUNCE_ENDED, /* it has ended, or has left the job */
	INA_BOUNCE_REFUSED, /* ICMP says that its port is closed */
};

/* The sender's piece, its data for @step, may follow this header. */
struct ina_members_msg {
	u8 magic;
	u8 bounce; /* enum ina_bounce; the MAC takes it as 0 */
	u8 flags;
	u8 from, to;
	u8 reserved;
	u16 step;
	/* Random numbers that identify the ranks in this job. */
	u64 from_id, to_id;
	u8 mac[INA_MEMBERS_MAC_BYTES];
	struct ina_ranks view, dead, left, refused;
};

/* A responder keeps answering for this long after its process has ended. */
#define INA_RESPONDER_LINGER_MS 30000

/**
 * ina_members_bounce() - turn a probe into a responder's answer, in place
 * @msg: a received datagram
 * @size: its length
 * @bounce: what is known of the rank that it was for
 *
 * Return: false if it is no probe, and gets no answer.
 */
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
