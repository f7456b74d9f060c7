// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* All of this runs with the monitor's lock held. */
#include <core/blake2s.h>
#include <core/secret.h>

#include "messages.h"

static void compute_mac(const struct ina_membership *ms,
			struct ina_members_packet *packet, size_t size)
{
	struct ina_blake2s mac;

	packet->msg.bounce = INA_BOUNCE_NONE;
	memset(packet->msg.mac, 0, sizeof(packet->msg.mac));
	ina_blake2s_start(&mac, sizeof(packet->msg.mac), ms->key,
			  sizeof(ms->key));
	ina_blake2s_add(&mac, packet, size);
	ina_blake2s_end(&mac, packet->msg.mac);
}

static bool authentic(const struct ina_membership *ms,
		      struct ina_members_packet *packet, size_t size)
{
	const struct ina_members_msg *msg = &packet->msg;
	u8 given[INA_MEMBERS_MAC_BYTES];

	if (!ms->started)
		return false;
	memcpy(given, msg->mac, sizeof(given));
	compute_mac(ms, packet, size);
	return ina_secrets_equal(given, msg->mac, sizeof(given)) &&
	       msg->from != msg->to &&
	       ina_ranks_has(&ms->members.all, msg->from) &&
	       ina_ranks_has(&ms->members.all, msg->to) &&
	       msg->from_id == ms->contact[msg->from].id &&
	       msg->to_id == ms->contact[msg->to].id;
}

/* Adds this rank's data for the packet's step, and returns its length. */
static size_t attach_data(const struct ina_membership *ms,
			  struct ina_members_packet *packet)
{
	const struct ina_step_data *data = &ms->data;

	if (packet->msg.step != data->step)
		data = &ms->previous_data;
	if (packet->msg.step != data->step)
		return 0;
	memcpy(packet->data, data->body, data->bytes);
	return data->bytes;
}

static void send_packet(struct ina_membership *ms,
			struct ina_members_packet *packet, bool with_data,
			bool to_responder)
{
	struct ina_members_msg *msg = &packet->msg;
	const struct ina_contact *contact = &ms->contact[msg->to];
	size_t size = sizeof(*msg);
	struct ina_addr to = contact->addr;

	if (with_data)
		size += attach_data(ms, packet);
	if (to_responder)
		to.port = contact->responder_port;
	if (ms->monitor->responder.holder >= 0)
		msg->flags |= INA_MEMBERS_F_RESPONDER;
	msg->from_id = ms->id;
	msg->to_id = contact->id;
	compute_mac(ms, packet, size);
	ina_monitor_send(ms->monitor, packet, size, &to);
}

void ina_membership_flush(struct ina_membership *ms)
{
	struct ina_members *members = &ms->members;
	struct ina_members_packet packet;
	bool to_responder;
	bool cancelled = members->state != INA_MEMBERS_SHRINKING ||
			 !ina_ranks_equal(&ms->building, &members->view);

	while (ina_members_next(members, &packet.msg))
		send_packet(ms, &packet, true, false);
	while (ina_liveness_next(&ms->liveness, members, &packet.msg,
				 &to_responder))
		send_packet(ms, &packet, false, to_responder);
	if (cancelled && ms->openings)
		ina_openings_cancel(ms->openings);
	if (cancelled || ina_members_passed(members))
		pthread_cond_signal(&ms->changed);
}

/* The offset of @rank's data in the result of the current exchange. */
static size_t gather_offset(const struct ina_membership *ms, u8 rank)
{
	struct ina_ranks lower;

	ina_ranks_fill(&lower, rank);
	ina_ranks_keep(&lower, &ms->building);
	return ina_ranks_count(&lower) * (size_t)ms->data.bytes;
}

void ina_membership_receive(struct ina_membership *ms,
			    struct ina_members_packet *packet, size_t size)
{
	const struct ina_members_msg *msg = &packet->msg;
	size_t bytes = size - sizeof(*msg);
	size_t wanted = msg->step == ms->data.step ? ms->data.bytes : 0;
	struct ina_members_packet answer;

	if (!authentic(ms, packet, size))
		return;
	ina_liveness_hear(&ms->liveness, msg);
	if (ina_members_take(&ms->members, msg, bytes == wanted) && bytes &&
	    ms->gathered)
		memcpy(ms->gathered + gather_offset(ms, msg->from),
		       packet->data, bytes);
	if (msg->flags & INA_MEMBERS_F_ASKS)
		send_packet(ms, &answer,
			    ina_members_answer(&ms->members, msg, &answer.msg),
			    false);
	ina_membership_flush(ms);
}

void ina_membership_receive_bounce(struct ina_membership *ms,
				   struct ina_members_packet *packet,
				   size_t size, enum ina_bounce bounce)
{
	if (!authentic(ms, packet, size))
		return;
	ina_liveness_take_bounce(&ms->liveness, &ms->members, packet->msg.to,
				 bounce);
	ina_membership_flush(ms);
}
