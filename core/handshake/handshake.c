// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/handshake/handshake.h>

#define INA_ROOT_SILENCE_MIN (5000 * INA_MS)

void ina_handshake_start(struct ina_handshake *hs, u32 timeout_ms, u64 now)
{
	hs->timeout_ms = timeout_ms;
	hs->deadline = now + timeout_ms * INA_MS;
	hs->peer[0] = hs->job.root;
	hs->hello_at = now;
	hs->hello_gap = INA_HELLO_GAP_MIN;
	if (!hs->rank)
		ina_ranks_add(&hs->present, 0);
}

bool ina_handshake_on_one_host(const struct ina_handshake *hs)
{
	for (u32 rank = 1; rank < hs->job.size; rank++)
		if (!ina_addr_is_loopback(&hs->peer[rank]) &&
		    memcmp(hs->peer[rank].ip, hs->job.root.ip,
			   sizeof(hs->job.root.ip)))
			return false;
	return true;
}

/* Whether it is a hello of another version, and not a damaged one of this. */
static bool ina_handshake_is_foreign_hello(const struct ina_packet *packet,
					   u32 size)
{
	if (packet->hdr.type == INA_PKT_HELLO ||
	    packet->hdr.type % 16 != INA_PKT_HELLO % 16 ||
	    size < sizeof(packet->hdr) + sizeof(packet->hello))
		return false;
	for (u32 i = 0; i < sizeof(packet->hello.version); i++)
		if (packet->hello.version[i] == INA_WIRE_VERSION)
			return false;
	return true;
}

bool ina_handshake_take_version(struct ina_handshake *hs,
				const struct ina_packet *packet, u32 size,
				const struct ina_addr *from,
				struct ina_hdr *reply)
{
	const struct ina_hdr *hdr = &packet->hdr;
	bool forming = !hs->agreed && !hs->fault.cause;

	if (hdr->type == INA_PKT_VERSION && hs->rank && forming &&
	    !hs->cookie && hdr->token == hs->nonce &&
	    hdr->desc != INA_WIRE_VERSION)
		ina_handshake_fail_version(hs, 0, hdr->desc);
	if (hs->rank || !ina_handshake_is_foreign_hello(packet, size))
		return false;
	*reply = (struct ina_hdr){ .type = INA_PKT_VERSION,
				   .token = hdr->token,
				   .desc = INA_WIRE_VERSION };
	if (forming && hdr->seq == hs->id && hdr->rank < hs->job.size &&
	    !ina_ranks_has(&hs->present, hdr->rank) &&
	    ina_keys_equal(packet->hello.proof, hs->job.key)) {
		hs->peer[hdr->rank] = *from;
		ina_handshake_fail_version(hs, hdr->rank, hdr->type / 16);
		hs->owed = hs->present;
		ina_ranks_remove(&hs->owed, 0);
	}
	return true;
}

static void ina_handshake_take_peers(struct ina_handshake *hs,
				     const struct ina_addr *peers, u32 first)
{
	for (u32 i = !first; i < INA_PEERS_PER_PART; i++) {
		struct ina_addr *peer = &hs->peer[first + i];

		*peer = peers[i];
		/* A rank that reached rank 0 by loopback is on rank 0's host. */
		if (ina_addr_is_loopback(peer)) {
			*peer = hs->job.root;
			peer->port = peers[i].port;
		}
	}
}

static bool ina_handshake_take_welcome(struct ina_handshake *hs,
				       const struct ina_packet *packet, u32 len)
{
	const struct ina_welcome *welcome = &packet->welcome;
	u32 part = packet->hdr.desc, all = ina_peer_parts(hs) << 1 | 1;

	if (part >= 32 || !(all >> part & 1) ||
	    len != (part ? sizeof(*welcome) :
			   INA_PROOF_BYTES + sizeof(welcome->params)))
		return false;
	if (part) {
		ina_handshake_take_peers(hs, welcome->peers,
					 (part - 1) * INA_PEERS_PER_PART);
	} else {
		if (!ina_params_valid(&welcome->params, hs->job.size))
			return false;
		hs->params = welcome->params;
		hs->params.token ^= ina_token_mask(hs, &packet->hdr);
	}
	hs->parts |= 1U << part;
	hs->agreed = hs->parts == all;
	return true;
}

static bool ina_handshake_take_refusal(struct ina_handshake *hs,
				       const struct ina_hdr *hdr)
{
	if (hdr->desc == INA_CAUSE_VERSION) {
		ina_handshake_fail_version(hs, hdr->rank, hdr->tag);
		return true;
	}
	if (hdr->desc < INA_CAUSE_KEY || hdr->desc > INA_CAUSE_TAKEN)
		return false;
	/* The process that has this rank may be dead: see ina_refuse_duplicate(). */
	if (hdr->desc == INA_CAUSE_TAKEN && hdr->tag) {
		hs->duplicate_heard_at = hs->duplicate_heard_at ?: hdr->tag;
		hs->present = hdr->ranks;
		hs->unanswered = 0;
		if (hdr->tag == hs->duplicate_heard_at)
			return true;
	}
	hs->fault.cause = hdr->desc;
	hs->fault.value = hdr->desc == INA_CAUSE_SIZE ? hdr->tag : 0;
	ina_ranks_add(&hs->fault.ranks, hs->rank);
	return true;
}

bool ina_handshake_is_answer(const struct ina_handshake *hs,
			     const struct ina_packet *packet, u32 len)
{
	if (!hs->rank || packet->hdr.token != hs->nonce)
		return false;
	return ina_is_key_refusal(&packet->hdr) ?
		       !hs->cookie :
		       ina_proof_valid(hs, packet, len);
}

bool ina_handshake_take_answer(struct ina_handshake *hs,
			       const struct ina_packet *packet, u32 len)
{
	const struct ina_hdr *hdr = &packet->hdr;

	if (hs->agreed || hs->fault.cause)
		return true;
	if (hdr->type == INA_PKT_WELCOME)
		return hdr->tag == hs->cookie &&
		       ina_handshake_take_welcome(hs, packet, len);
	if (hdr->type == INA_PKT_REFUSE)
		return ina_handshake_take_refusal(hs, hdr);
	if (hs->cookie != hdr->tag) {
		hs->cookie = hdr->tag;
		hs->parts = 0;
		hs->duplicate_heard_at = 0;
		hs->hello_due = true;
		ina_ranks_clear(&hs->present);
	}
	hs->hello_due |= !!(hdr->flags & INA_F_POLL);
	if (!ina_ranks_empty(&hdr->ranks))
		hs->present = hdr->ranks;
	hs->unanswered = 0;
	return true;
}

/*
 * Whether a time-out is to name rank 0, and not the ranks that it last reported
 * absent. A short silence does not count: rank 0 may have started, and so timed
 * out, a little earlier than this rank.
 */
static bool ina_handshake_root_silent(const struct ina_handshake *hs)
{
	return ina_ranks_empty(&hs->present) ||
	       hs->unanswered > ina_max(hs->timeout_ms * INA_MS / 2,
					INA_ROOT_SILENCE_MIN);
}

static void ina_handshake_time_out(struct ina_handshake *hs)
{
	struct ina_fault *fault = &hs->fault;
	struct ina_ranks joined = ina_handshake_joined(hs);

	fault->cause = INA_CAUSE_ABSENT;
	fault->value = hs->timeout_ms;
	ina_ranks_fill(&fault->ranks, hs->job.size);
	ina_ranks_drop(&fault->ranks, &joined);
	ina_ranks_remove(&fault->ranks, hs->rank);
	if (ina_handshake_root_silent(hs) || ina_ranks_empty(&fault->ranks)) {
		fault->cause = INA_CAUSE_SILENT;
		ina_ranks_fill(&fault->ranks, 1);
	}
}

u64 ina_handshake_tick(struct ina_handshake *hs, u64 now)
{
	if (hs->agreed || hs->fault.cause)
		return INA_NEVER;
	if (!hs->rank && ina_ranks_count(&hs->present) == hs->job.size &&
	    ina_ranks_empty(&hs->unconfirmed)) {
		ina_handshake_agree(hs);
		return INA_NEVER;
	}
	if (now >= hs->deadline) {
		ina_handshake_time_out(hs);
		return INA_NEVER;
	}
	if (!hs->rank)
		return hs->deadline;
	if (now >= hs->hello_at) {
		hs->hello_due = true;
		hs->hello_at = now + hs->hello_gap;
		hs->unanswered += hs->hello_gap;
		hs->hello_gap =
			ina_min(2 * hs->hello_gap, ina_hello_gap_max(hs));
	}
	return ina_min(hs->hello_at, hs->deadline);
}

u32 ina_handshake_hello(struct ina_handshake *hs, struct ina_packet *packet)
{
	struct ina_hello *hello = &packet->hello;

	hs->hello_due = false;
	packet->hdr =
		(struct ina_hdr){ .type = INA_PKT_HELLO, .token = hs->nonce };
	*hello = (struct ina_hello){ .cookie = hs->cookie };
	__builtin_memset(hello->version, INA_WIRE_VERSION,
			 sizeof(hello->version));
	if (hs->cookie) {
		packet->hdr.rank = hs->rank;
		packet->hdr.seq = hs->id;
		hello->size = hs->job.size;
		hello->payload = hs->payload;
		hello->parts = hs->parts >> 1;
	}
	return ina_proof_seal(hs, packet, sizeof(*hello));
}
