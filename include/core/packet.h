/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What makes a packet whole: its length and its checksum. */
#ifndef INA_CORE_PACKET_H
#define INA_CORE_PACKET_H

#include <core/payload.h>
#include <core/ranks.h>

_Static_assert(sizeof(struct ina_hdr) == 64, "the header is one cache line");

/* A datagram in an owner's hands. */
struct ina_packet {
	struct ina_hdr hdr;
	union {
		u64 payload[INA_PAYLOAD_MAX / 8];
		struct ina_hello hello;
		struct ina_welcome welcome;
		u8 proof[INA_PROOF_BYTES];
		struct ina_fault fault;
		u8 reducer[INA_COLUMNS_MAX];
		struct ina_greeting greeting;
		struct ina_layout layout;
	};
};

INA_INLINE u32 ina_pad(u32 bytes)
{
	return (bytes + INA_GRANULE - 1) & -INA_GRANULE;
}

INA_INLINE bool ina_addr_is_v4(const struct ina_addr *addr)
{
	const u32 *ip = (const u32 *)addr->ip;

	return !ip[0] && !ip[1] && ip[2] == 0xffff0000;
}

/* The bytes of an IP packet that are not payload. */
INA_INLINE u32 ina_overhead(bool v4)
{
	return (v4 ? 20 : 40) + 8 + sizeof(struct ina_hdr);
}

/* The largest payload for an MTU; 0 if that is too small for ina. */
INA_INLINE u32 ina_payload_for_mtu(u32 mtu, bool v4)
{
	if (mtu < ina_overhead(v4) + INA_PAYLOAD_MIN)
		return 0;
	return ina_min((mtu - ina_overhead(v4)) & -INA_GRANULE,
		       INA_PAYLOAD_MAX);
}

/* The most fragments in a block: what one UDP GSO batch holds. */
INA_INLINE u32 ina_block_max(u32 payload)
{
	return ina_min(65000 / (sizeof(struct ina_hdr) + payload), 64);
}

/* The types that carry a transfer. The others are for owners alone. */
INA_INLINE bool ina_is_transfer(u8 type)
{
	return type >= INA_PKT_CONTRIBUTION && type <= INA_PKT_STATUS;
}

INA_INLINE bool ina_is_handshake(u8 type)
{
	return type >= INA_PKT_HELLO && type <= INA_PKT_REFUSE;
}

/* @len, here and throughout the core, is the payload's length. */
INA_INLINE bool ina_packet_formed(const struct ina_hdr *hdr, u32 len)
{
	if (len % INA_GRANULE || len > INA_PAYLOAD_MAX)
		return false;
	if (hdr->type == INA_PKT_QUERY || hdr->type == INA_PKT_STATUS)
		return !len;
	return ina_is_transfer(hdr->type) || ina_is_handshake(hdr->type) ||
	       hdr->type == INA_PKT_SHARES || hdr->type == INA_PKT_LAYOUT ||
	       hdr->type == INA_PKT_TEST ||
	       (hdr->type >= INA_PKT_PROBE && hdr->type <= INA_PKT_ABORT);
}

/*
 * A packet's check is this, exclusive-or its payload's digest. So a switch can
 * change a header without reading the payload.
 */
INA_INLINE u32 ina_hdr_digest(const struct ina_hdr *hdr, u32 len)
{
	u32 first = hdr->type | hdr->flags << 8 | hdr->reducer << 16 |
		    (u32)hdr->rank << 24;

	return (ina_digest_term(first | (u64)hdr->seq << 32, 0) +
		ina_digest_term(hdr->token, 1) +
		ina_digest_term(len | (u64)hdr->shape << 32, 2) +
		ina_digest_term(hdr->tag, 3) +
		ina_digest_term(hdr->ranks.word[0], 4) +
		ina_digest_term(hdr->ranks.word[1], 5) +
		ina_digest_term(hdr->ranks.word[2], 6) +
		ina_digest_term(hdr->ranks.word[3], 7)) >>
	       32;
}

INA_INLINE void ina_hdr_seal(struct ina_hdr *hdr, u32 len, u32 payload_digest)
{
	hdr->check = ina_hdr_digest(hdr, len) ^ payload_digest;
}

INA_INLINE bool ina_hdr_sealed(const struct ina_hdr *hdr, u32 len,
			       u32 payload_digest)
{
	return hdr->check == (ina_hdr_digest(hdr, len) ^ payload_digest);
}

INA_INLINE u32 ina_packet_digest(const struct ina_packet *packet, u32 len)
{
	const struct ina_digest empty = {};

	return len ? ina_bytes_digest(packet->payload, len) :
		     ina_digest_end(&empty);
}

/* A payload of zeros, of any length. */
INA_INLINE const u64 *ina_zeros(void)
{
	static const u64 zeros[INA_PAYLOAD_MAX / 8];

	return zeros;
}

/* Whether @packet's payload, which has @digest, is zeros. That of few others is. */
INA_INLINE bool ina_packet_is_zeros(const struct ina_packet *packet, u32 len,
				    u32 digest)
{
	return digest == ina_packet_digest(packet, 0) &&
	       !__builtin_memcmp(packet->payload, ina_zeros(), len);
}

/* Returns the size of the datagram. */
INA_INLINE u32 ina_packet_seal(struct ina_packet *packet, u32 len)
{
	ina_hdr_seal(&packet->hdr, len, ina_packet_digest(packet, len));
	return sizeof(packet->hdr) + len;
}

/* Whether a datagram of @size bytes is a packet. Reads no more than those. */
INA_INLINE bool ina_packet_intact(const struct ina_packet *packet, u32 size)
{
	u32 len = size - sizeof(packet->hdr);

	return size >= sizeof(packet->hdr) &&
	       ina_packet_formed(&packet->hdr, len) &&
	       ina_hdr_sealed(&packet->hdr, len,
			      ina_packet_digest(packet, len));
}

#endif /* INA_CORE_PACKET_H */
