/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How ranks become a flow.
 *
 *	rank r				rank 0
 *	hello (key, nonce)	->
 *				<-	wait (cookie)
 *	hello (key, nonce, cookie) ->	admits r
 *				<-	wait (who has joined), until all have
 *				<-	welcome (terms), welcome (addresses)...
 *
 * The cookie is rank 0's own nonce. Without it, a hello left over from a dead
 * run could take a rank's place.
 */
#ifndef INA_CORE_HANDSHAKE_H
#define INA_CORE_HANDSHAKE_H

#include <core/terms.h>

#define INA_HELLO_GAP_MIN (2 * INA_MS)
#define INA_HELLO_GAP_MAX (100 * INA_MS)
#define INA_ROOT_SILENCE_MIN (5000 * INA_MS)

struct ina_handshake {
	/* Given by the owner. */
	struct ina_job job;
	u32 id, rank;
	u32 payload; /* the most that this rank's routes carry */
	u64 nonce, token; /* random; only rank 0's token is used */
	u32 first_seq; /* random, so that a wrap is nothing rare */

	bool agreed; /* @terms and @peer hold */
	struct ina_terms terms;
	struct ina_addr peer[INA_RANKS_MAX];
	struct ina_fault fault;
	struct ina_ranks present;
	u32 timeout_ms;
	u64 deadline;

	/* Rank 0 only. */
	u64 nonce_of[INA_RANKS_MAX];
	u16 owed_parts[INA_RANKS_MAX];
	struct ina_ranks owed; /* a welcome, or with a fault a refusal */

	/* The other ranks only. */
	u64 cookie;
	u64 hello_at, hello_gap;
	u64 unanswered; /* ns of hellos since the last answer */
	u32 parts; /* bit i: part i of the welcome has come */
	bool hello_due;
};

/* Part 0 is the terms. Bit 0 of a hello's and of the owed parts is part 1. */
INA_INLINE u32 ina_peer_parts(const struct ina_handshake *hs)
{
	u32 parts =
		(hs->job.size + INA_PEERS_PER_PART - 1) / INA_PEERS_PER_PART;

	return (1U << parts) - 1;
}

INA_INLINE void ina_handshake_start(struct ina_handshake *hs, u32 timeout_ms,
				    u64 now)
{
	hs->timeout_ms = timeout_ms;
	hs->deadline = now + timeout_ms * INA_MS;
	hs->peer[0] = hs->job.root;
	hs->hello_at = now;
	hs->hello_gap = INA_HELLO_GAP_MIN;
	if (!hs->rank)
		ina_ranks_add(&hs->present, 0);
}

INA_INLINE bool ina_addr_is_loopback(const struct ina_addr *addr)
{
	const u32 *ip = (const u32 *)addr->ip;

	if (ina_addr_is_v4(addr))
		return (ip[3] & 0xff) == 127;
	return !ip[0] && !ip[1] && !ip[2] && ip[3] == 0x01000000;
}

/* In constant time. */
INA_INLINE bool ina_keys_equal(const u8 *a, const u8 *b)
{
	u8 differ = 0;

	for (u32 i = 0; i < INA_KEY_BYTES; i++)
		differ |= a[i] ^ b[i];
	return !differ;
}

INA_INLINE u32 ina_hello_refusal(const struct ina_handshake *hs,
				 const struct ina_packet *packet)
{
	u8 rank = packet->hdr.rank;

	if (!ina_keys_equal(packet->hello.key, hs->job.key) ||
	    packet->hdr.seq != hs->id)
		return INA_CAUSE_KEY;
	if (packet->hello.size != hs->job.size || rank >= hs->job.size)
		return INA_CAUSE_SIZE;
	if (ina_ranks_has(&hs->present, rank) &&
	    (!rank || hs->nonce_of[rank] != packet->hdr.token))
		return INA_CAUSE_TAKEN;
	return INA_CAUSE_NONE;
}

/*
 * Rank 0 takes a hello. Returns true if @reply is to go back to @from; being a
 * bare header, it is smaller than what caused it.
 */
INA_INLINE bool ina_handshake_take_hello(struct ina_handshake *hs,
					 const struct ina_packet *packet,
					 const struct ina_addr *from,
					 struct ina_hdr *reply)
{
	u32 refusal = ina_hello_refusal(hs, packet);
	u8 rank = packet->hdr.rank;

	*reply = (struct ina_hdr){ .type = INA_PKT_WAIT,
				   .seq = packet->hdr.seq,
				   .token = packet->hdr.token };
	if (refusal) {
		reply->type = INA_PKT_REFUSE;
		reply->shape = refusal;
		reply->tag = refusal == INA_CAUSE_SIZE ? hs->job.size : 0;
		return true;
	}
	if (packet->hello.cookie == hs->nonce) {
		if (hs->agreed) {
			hs->owed_parts[rank] = ina_peer_parts(hs) &
					       ~packet->hello.parts;
			ina_ranks_add(&hs->owed, rank);
			return false;
		}
		ina_ranks_add(&hs->present, rank);
		hs->nonce_of[rank] = packet->hdr.token;
		hs->peer[rank] = *from;
		hs->payload = ina_min(hs->payload, packet->hello.payload);
	}
	reply->tag = hs->nonce;
	reply->ranks = hs->present;
	return true;
}

INA_INLINE void ina_handshake_fail_version(struct ina_handshake *hs, u8 rank,
					   u32 version)
{
	hs->fault.cause = INA_CAUSE_VERSION;
	hs->fault.value = version;
	ina_ranks_add(&hs->fault.ranks, rank);
}

/* Whether it is a hello of another version, and not a damaged one of this. */
INA_INLINE bool ina_handshake_is_foreign_hello(const struct ina_packet *packet,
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

/*
 * Takes a datagram of at least a header that is no packet of this version.
 * Returns true if @reply is to go back. A job cannot form once one of its own
 * ranks, which knows its number and key, speaks another version.
 */
INA_INLINE bool ina_handshake_take_version(struct ina_handshake *hs,
					   const struct ina_packet *packet,
					   u32 size,
					   const struct ina_addr *from,
					   struct ina_hdr *reply)
{
	const struct ina_hdr *hdr = &packet->hdr;
	bool forming = !hs->agreed && !hs->fault.cause;

	if (hdr->type == INA_PKT_VERSION && hs->rank && forming &&
	    hdr->token == hs->nonce && hdr->shape != INA_WIRE_VERSION)
		ina_handshake_fail_version(hs, 0, hdr->shape);
	if (hs->rank || !ina_handshake_is_foreign_hello(packet, size))
		return false;
	*reply = (struct ina_hdr){ .type = INA_PKT_VERSION,
				   .token = hdr->token,
				   .shape = INA_WIRE_VERSION };
	if (forming && hdr->seq == hs->id && hdr->rank < hs->job.size &&
	    !ina_ranks_has(&hs->present, hdr->rank) &&
	    ina_keys_equal(packet->hello.key, hs->job.key)) {
		hs->peer[hdr->rank] = *from;
		ina_handshake_fail_version(hs, hdr->rank, hdr->type / 16);
		hs->owed = hs->present;
		ina_ranks_remove(&hs->owed, 0);
	}
	return true;
}

INA_INLINE void ina_handshake_take_peers(struct ina_handshake *hs,
					 const struct ina_addr *peers,
					 u32 first)
{
	for (u32 i = !first; i < INA_PEERS_PER_PART; i++) {
		struct ina_addr *peer = &hs->peer[first + i];

		*peer = peers[i];
		/* Rank 0's loopback is, from here, rank 0's address. */
		if (ina_addr_is_loopback(peer)) {
			*peer = hs->job.root;
			peer->port = peers[i].port;
		}
	}
}

INA_INLINE bool ina_handshake_take_welcome(struct ina_handshake *hs,
					   const struct ina_packet *packet,
					   u32 len)
{
	u32 part = packet->hdr.shape, all = ina_peer_parts(hs) << 1 | 1;

	if (part >= 32 || !(all >> part & 1) ||
	    len != (part ? sizeof(packet->peers) : sizeof(packet->terms)))
		return false;
	if (part) {
		ina_handshake_take_peers(hs, packet->peers,
					 (part - 1) * INA_PEERS_PER_PART);
	} else {
		if (!ina_terms_valid(&packet->terms, hs->job.size))
			return false;
		hs->terms = packet->terms;
	}
	hs->parts |= 1U << part;
	hs->agreed = hs->parts == all;
	return true;
}

/* Another rank takes rank 0's answer. Returns false if it is malformed. */
INA_INLINE bool ina_handshake_take_answer(struct ina_handshake *hs,
					  const struct ina_packet *packet,
					  u32 len)
{
	const struct ina_hdr *hdr = &packet->hdr;

	if (hs->agreed || hs->fault.cause)
		return true;
	if (hdr->type == INA_PKT_WELCOME)
		return hdr->tag == hs->cookie &&
		       ina_handshake_take_welcome(hs, packet, len);
	if (hdr->type == INA_PKT_REFUSE) {
		if (hdr->shape == INA_CAUSE_VERSION) {
			ina_handshake_fail_version(hs, hdr->rank, hdr->tag);
			return true;
		}
		if (hdr->shape < INA_CAUSE_KEY || hdr->shape > INA_CAUSE_TAKEN)
			return false;
		hs->fault.cause = hdr->shape;
		hs->fault.value = hdr->tag;
		ina_ranks_add(&hs->fault.ranks, hs->rank);
		return true;
	}
	if (hs->cookie != hdr->tag) {
		hs->cookie = hdr->tag;
		hs->parts = 0;
		hs->hello_due = true;
	}
	hs->present = hdr->ranks;
	hs->unanswered = 0;
	return true;
}

INA_INLINE void ina_handshake_agree(struct ina_handshake *hs)
{
	ina_terms_make(&hs->terms, hs->job.size, hs->job.dedicated,
		       hs->payload);
	hs->terms.token = hs->token;
	hs->terms.first_seq = hs->first_seq;
	hs->agreed = true;
	hs->owed = hs->present;
	ina_ranks_remove(&hs->owed, 0);
	for (u32 rank = 1; rank < hs->job.size; rank++)
		hs->owed_parts[rank] = ina_peer_parts(hs);
}

/*
 * Rank 0 may have started a little earlier, and so given up a little earlier.
 * After a longer silence, its last word on who has joined is out of date.
 */
INA_INLINE bool ina_handshake_root_silent(const struct ina_handshake *hs)
{
	return ina_ranks_empty(&hs->present) ||
	       hs->unanswered > ina_max(hs->timeout_ms * INA_MS / 2,
					INA_ROOT_SILENCE_MIN);
}

INA_INLINE void ina_handshake_time_out(struct ina_handshake *hs)
{
	struct ina_fault *fault = &hs->fault;

	fault->cause = INA_CAUSE_ABSENT;
	fault->value = hs->timeout_ms;
	ina_ranks_fill(&fault->ranks, hs->job.size);
	ina_ranks_drop(&fault->ranks, &hs->present);
	ina_ranks_remove(&fault->ranks, hs->rank);
	if (ina_handshake_root_silent(hs) || ina_ranks_empty(&fault->ranks)) {
		fault->cause = INA_CAUSE_SILENT;
		ina_ranks_fill(&fault->ranks, 1);
	}
}

INA_INLINE u64 ina_handshake_tick(struct ina_handshake *hs, u64 now)
{
	if (hs->agreed || hs->fault.cause)
		return INA_NEVER;
	if (!hs->rank && ina_ranks_count(&hs->present) == hs->job.size) {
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
		hs->hello_gap = ina_min(2 * hs->hello_gap,
					ina_max(INA_HELLO_GAP_MAX,
						hs->job.size * 2 * INA_MS));
	}
	return ina_min(hs->hello_at, hs->deadline);
}

INA_INLINE u32 ina_handshake_hello(struct ina_handshake *hs,
				   struct ina_packet *packet)
{
	hs->hello_due = false;
	packet->hdr = (struct ina_hdr){ .type = INA_PKT_HELLO,
					.rank = hs->rank,
					.seq = hs->id,
					.token = hs->nonce };
	packet->hello = (struct ina_hello){ .cookie = hs->cookie,
					    .size = hs->job.size,
					    .payload = hs->payload,
					    .parts = hs->parts >> 1 };
	__builtin_memcpy(packet->hello.key, hs->job.key, INA_KEY_BYTES);
	__builtin_memset(packet->hello.version, INA_WIRE_VERSION,
			 sizeof(packet->hello.version));
	return ina_packet_seal(packet, sizeof(packet->hello));
}

/* The parts with addresses that @rank is owed, and then the terms. */
INA_INLINE u32 ina_handshake_welcome(struct ina_handshake *hs, u8 rank,
				     struct ina_packet *packet)
{
	u32 owed = hs->owed_parts[rank];
	u32 index = ina_count_bits(~owed & (owed - 1));

	packet->hdr = (struct ina_hdr){ .type = INA_PKT_WELCOME,
					.seq = hs->id,
					.token = hs->nonce_of[rank],
					.tag = hs->nonce };
	if (!owed) {
		ina_ranks_remove(&hs->owed, rank);
		packet->terms = hs->terms;
		return ina_packet_seal(packet, sizeof(packet->terms));
	}
	hs->owed_parts[rank] &= owed - 1;
	packet->hdr.shape = index + 1;
	for (u32 i = 0; i < INA_PEERS_PER_PART; i++)
		packet->peers[i] = hs->peer[index * INA_PEERS_PER_PART + i];
	return ina_packet_seal(packet, sizeof(packet->peers));
}

/* Writes the next packet and returns its size, or 0 if there is none. */
INA_INLINE u32 ina_handshake_next(struct ina_handshake *hs,
				  struct ina_packet *packet, u8 *to)
{
	*to = 0;
	if (hs->hello_due)
		return ina_handshake_hello(hs, packet);
	if (ina_ranks_empty(&hs->owed))
		return 0;
	*to = ina_ranks_first(&hs->owed);
	if (!hs->fault.cause)
		return ina_handshake_welcome(hs, *to, packet);
	ina_ranks_remove(&hs->owed, *to);
	packet->hdr =
		(struct ina_hdr){ .type = INA_PKT_REFUSE,
				  .rank = ina_ranks_first(&hs->fault.ranks),
				  .seq = hs->id,
				  .token = hs->nonce_of[*to],
				  .shape = hs->fault.cause,
				  .tag = hs->fault.value };
	return ina_packet_seal(packet, 0);
}

#endif /* INA_CORE_HANDSHAKE_H */
