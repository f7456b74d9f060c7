// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/handshake/admission.h>

/*
 * A rank that is silent for this many hello intervals can be replaced by a new
 * process.
 */
#define INA_HELLOS_MISSED_MAX 10

static void ina_admit(struct ina_handshake *hs, const struct ina_packet *packet,
		      const struct ina_addr *from)
{
	u8 rank = packet->hdr.rank;

	ina_ranks_add(&hs->present, rank);
	hs->nonce_of[rank] = packet->hdr.token;
	hs->peer[rank] = *from;
	hs->payload = ina_min(hs->payload, packet->hello.payload);
	if (ina_ranks_count(&hs->present) < hs->job.size)
		return;
	hs->unconfirmed = hs->present;
	ina_ranks_remove(&hs->unconfirmed, 0);
	ina_ranks_remove(&hs->unconfirmed, rank);
	hs->polled = hs->unconfirmed;
}

bool ina_refuse(struct ina_hdr *reply, u32 cause, u64 value)
{
	reply->type = INA_PKT_REFUSE;
	reply->desc = cause;
	reply->tag = value;
	return true;
}

/*
 * A second process claims @rank. Returns false if the first has been silent for
 * so long that it can be replaced, and else true with a refusal in @reply.
 *
 * While the job forms, the refusal carries the time at which the first was last
 * heard, and the first is polled. The second gives up once it sees that time
 * advance, which shows that the first is alive.
 */
static bool ina_refuse_duplicate(struct ina_handshake *hs, u8 rank,
				 struct ina_hdr *reply, u64 now)
{
	if (hs->agreed || !rank)
		return ina_refuse(reply, INA_CAUSE_TAKEN, 0);
	if (now >=
	    hs->heard_at[rank] + INA_HELLOS_MISSED_MAX * ina_hello_gap_max(hs))
		return false;
	ina_ranks_add(&hs->polled, rank);
	return ina_refuse(reply, INA_CAUSE_TAKEN, hs->heard_at[rank] ?: 1);
}

/* Takes a hello that has proved the key and brought the cookie back. */
static bool ina_handshake_take_claim(struct ina_handshake *hs,
				     const struct ina_packet *packet,
				     const struct ina_addr *from,
				     struct ina_hdr *reply, u64 now)
{
	u8 rank = packet->hdr.rank;
	bool present = ina_ranks_has(&hs->present, rank);

	if (packet->hello.size != hs->job.size || rank >= hs->job.size)
		return ina_refuse(reply, INA_CAUSE_SIZE, hs->job.size);
	if (!ina_payload_valid(packet->hello.payload))
		return false;
	if (!present || !rank || hs->nonce_of[rank] != packet->hdr.token) {
		reply->ranks = ina_handshake_joined(hs);
		if (present && ina_refuse_duplicate(hs, rank, reply, now))
			return true;
		ina_admit(hs, packet, from);
	}
	if (hs->agreed) {
		hs->owed_parts[rank] = ina_peer_parts(hs) &
				       ~packet->hello.parts;
		ina_ranks_add(&hs->owed, rank);
		return false;
	}
	hs->heard_at[rank] = now;
	ina_ranks_remove(&hs->unconfirmed, rank);
	reply->ranks = ina_handshake_joined(hs);
	return true;
}

bool ina_handshake_take_hello(struct ina_handshake *hs,
			      const struct ina_packet *packet,
			      const struct ina_addr *from,
			      struct ina_hdr *reply, u64 now)
{
	*reply = (struct ina_hdr){ .type = INA_PKT_WAIT,
				   .seq = packet->hdr.seq,
				   .token = packet->hdr.token,
				   .tag = hs->nonce };
	if (!ina_proof_valid(hs, packet, sizeof(packet->hello)))
		return ina_refuse(reply, INA_CAUSE_KEY, 0);
	return packet->hello.cookie != hs->nonce ||
	       ina_handshake_take_claim(hs, packet, from, reply, now);
}

u32 ina_handshake_reply(const struct ina_handshake *hs,
			const struct ina_hdr *reply, struct ina_packet *packet)
{
	packet->hdr = *reply;
	if (reply->type == INA_PKT_VERSION || ina_is_key_refusal(reply))
		return ina_packet_set_check(packet, 0);
	return ina_proof_seal(hs, packet, INA_PROOF_BYTES);
}

void ina_handshake_agree(struct ina_handshake *hs)
{
	ina_params_make(&hs->params, hs->job.size, hs->job.dedicated,
			hs->payload);
	hs->params.token = hs->token;
	hs->params.first_seq = hs->first_seq;
	hs->agreed = true;
	ina_ranks_clear(&hs->polled);
	hs->owed = hs->present;
	ina_ranks_remove(&hs->owed, 0);
	for (u32 rank = 1; rank < hs->job.size; rank++)
		hs->owed_parts[rank] = ina_peer_parts(hs);
}

/* Writes the next part of @rank's welcome: addresses first, the parameters last. */
static u32 ina_handshake_welcome(struct ina_handshake *hs, u8 rank,
				 struct ina_packet *packet)
{
	struct ina_welcome *welcome = &packet->welcome;
	u32 owed = hs->owed_parts[rank];
	u32 index = ina_count_bits(~owed & (owed - 1));

	packet->hdr.type = INA_PKT_WELCOME;
	if (!owed) {
		ina_ranks_remove(&hs->owed, rank);
		welcome->params = hs->params;
		welcome->params.token ^= ina_token_mask(hs, &packet->hdr);
		return ina_proof_seal(
			hs, packet, INA_PROOF_BYTES + sizeof(welcome->params));
	}
	hs->owed_parts[rank] &= owed - 1;
	packet->hdr.desc = index + 1;
	for (u32 i = 0; i < INA_PEERS_PER_PART; i++)
		welcome->peers[i] = hs->peer[index * INA_PEERS_PER_PART + i];
	return ina_proof_seal(hs, packet, sizeof(*welcome));
}

u32 ina_admission_next(struct ina_handshake *hs, struct ina_packet *packet,
		       u8 *to)
{
	bool polls = !ina_ranks_empty(&hs->polled);

	*to = polls ? ina_ranks_pop(&hs->polled) : ina_ranks_first(&hs->owed);
	packet->hdr = (struct ina_hdr){ .type = INA_PKT_WAIT,
					.seq = hs->id,
					.token = hs->nonce_of[*to],
					.tag = hs->nonce };
	if (polls) {
		packet->hdr.flags = INA_F_POLL;
	} else if (hs->fault.cause) {
		ina_ranks_remove(&hs->owed, *to);
		ina_refuse(&packet->hdr, hs->fault.cause, hs->fault.value);
		packet->hdr.rank = ina_ranks_first(&hs->fault.ranks);
	} else {
		return ina_handshake_welcome(hs, *to, packet);
	}
	return ina_proof_seal(hs, packet, INA_PROOF_BYTES);
}
