/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A packet's valid lengths and its checksum. Throughout the core, @len is the
 * length of the payload, and @size that of the datagram with its header.
 */
#ifndef INA_CORE_PACKET_H
#define INA_CORE_PACKET_H

#include <core/payload.h>
#include <core/ranks.h>

_Static_assert(sizeof(struct ina_hdr) == 64, "the header is one cache line");

/* A datagram in memory, with each kind of payload that it can carry. */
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

/**
 * ina_pad() - round a length up to whole granules, as payloads are sent
 * @bytes: the length
 *
 * Return: a multiple of INA_GRANULE.
 */
INA_INLINE u32 ina_pad(u32 bytes)
{
	return (bytes + INA_GRANULE - 1) & -INA_GRANULE;
}

/**
 * ina_addr_is_v4() - whether an address is IPv4
 * @addr: the address
 *
 * Return: true if it is IPv4-mapped.
 */
INA_INLINE bool ina_addr_is_v4(const struct ina_addr *addr)
{
	const u32 *ip = (const u32 *)addr->ip;

	return !ip[0] && !ip[1] && ip[2] == 0xffff0000;
}

/**
 * ina_overhead() - the bytes of an IP packet that are not payload
 * @v4: IPv4, not IPv6
 *
 * Return: the length of the IP, UDP and ina headers.
 */
INA_INLINE u32 ina_overhead(bool v4)
{
	return (v4 ? 20 : 40) + 8 + sizeof(struct ina_hdr);
}

/**
 * ina_payload_for_mtu() - the largest payload that a path carries
 * @mtu: the path's MTU
 * @v4: IPv4, not IPv6
 *
 * Return: a multiple of INA_GRANULE, or 0 if @mtu is too small for ina.
 */
INA_INLINE u32 ina_payload_for_mtu(u32 mtu, bool v4)
{
	if (mtu < ina_overhead(v4) + INA_PAYLOAD_MIN)
		return 0;
	return ina_min((mtu - ina_overhead(v4)) & -INA_GRANULE,
		       INA_PAYLOAD_MAX);
}

/**
 * ina_block_max() - the most fragments in a block
 * @payload: bytes of payload in a full fragment
 *
 * Return: as many as one UDP GSO batch holds.
 */
INA_INLINE u32 ina_block_max(u32 payload)
{
	return ina_min(65000 / (sizeof(struct ina_hdr) + payload), 64);
}

/**
 * ina_is_transfer() - whether a packet type is one that XDP handles
 * @type: an INA_PKT_* value
 *
 * Return: true for a contribution, result, query or status.
 */
INA_INLINE bool ina_is_transfer(u8 type)
{
	return type >= INA_PKT_CONTRIBUTION && type <= INA_PKT_STATUS;
}

/**
 * ina_is_handshake() - whether a packet type belongs to the handshake
 * @type: an INA_PKT_* value
 */
INA_INLINE bool ina_is_handshake(u8 type)
{
	return type >= INA_PKT_HELLO && type <= INA_PKT_REFUSE;
}

/**
 * ina_packet_formed() - check a packet's type and length
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 *
 * Return: true if the type is known and may have this length.
 */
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

/**
 * ina_hdr_digest() - the header's part of a packet's checksum
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 *
 * The checksum is this digest XOR the payload's digest. So a switch can change a
 * header without reading the payload.
 */
INA_INLINE u32 ina_hdr_digest(const struct ina_hdr *hdr, u32 len)
{
	u32 first = hdr->type | hdr->flags << 8 | hdr->reducer << 16 |
		    (u32)hdr->rank << 24;

	return (ina_digest_term(first | (u64)hdr->seq << 32, 0) +
		ina_digest_term(hdr->token, 1) +
		ina_digest_term(len | (u64)hdr->desc << 32, 2) +
		ina_digest_term(hdr->tag, 3) +
		ina_digest_term(hdr->ranks.word[0], 4) +
		ina_digest_term(hdr->ranks.word[1], 5) +
		ina_digest_term(hdr->ranks.word[2], 6) +
		ina_digest_term(hdr->ranks.word[3], 7)) >>
	       32;
}

/**
 * ina_hdr_set_check() - set a header's checksum
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 * @payload_digest: the digest of its payload
 */
INA_INLINE void ina_hdr_set_check(struct ina_hdr *hdr, u32 len,
				  u32 payload_digest)
{
	hdr->check = ina_hdr_digest(hdr, len) ^ payload_digest;
}

/**
 * ina_hdr_check_ok() - verify a header's checksum
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 * @payload_digest: the digest of its payload
 *
 * Return: true if header and payload are undamaged.
 */
INA_INLINE bool ina_hdr_check_ok(const struct ina_hdr *hdr, u32 len,
				 u32 payload_digest)
{
	return hdr->check == (ina_hdr_digest(hdr, len) ^ payload_digest);
}

/**
 * ina_packet_digest() - the payload's part of a packet's checksum
 * @packet: the packet
 * @len: the payload's length in bytes, which may be 0
 */
INA_INLINE u32 ina_packet_digest(const struct ina_packet *packet, u32 len)
{
	const struct ina_digest empty = {};

	return len ? ina_bytes_digest(packet->payload, len) :
		     ina_digest_end(&empty);
}

/**
 * ina_zeros() - a shared payload of INA_PAYLOAD_MAX zero bytes
 */
INA_INLINE const u64 *ina_zeros(void)
{
	static const u64 zeros[INA_PAYLOAD_MAX / 8];

	return zeros;
}

/**
 * ina_packet_is_zeros() - whether a payload is all zeros
 * @packet: the packet
 * @len: the payload's length in bytes
 * @digest: its digest, which rules out nearly all others without reading them
 *
 * Return: true if it is.
 */
INA_INLINE bool ina_packet_is_zeros(const struct ina_packet *packet, u32 len,
				    u32 digest)
{
	return digest == ina_packet_digest(packet, 0) &&
	       !__builtin_memcmp(packet->payload, ina_zeros(), len);
}

/**
 * ina_packet_set_check() - compute and set a packet's checksum
 * @packet: the packet
 * @len: the payload's length in bytes
 *
 * Return: the size of the datagram.
 */
INA_INLINE u32 ina_packet_set_check(struct ina_packet *packet, u32 len)
{
	ina_hdr_set_check(&packet->hdr, len, ina_packet_digest(packet, len));
	return sizeof(packet->hdr) + len;
}

/**
 * ina_packet_intact() - validate a received datagram
 * @packet: the datagram
 * @size: its length; no more is read
 *
 * Return: true if its type, length and checksum are right.
 */
INA_INLINE bool ina_packet_intact(const struct ina_packet *packet, u32 size)
{
	u32 len = size - sizeof(packet->hdr);

	return size >= sizeof(packet->hdr) &&
	       ina_packet_formed(&packet->hdr, len) &&
	       ina_hdr_check_ok(&packet->hdr, len,
				ina_packet_digest(packet, len));
}

#endif /* INA_CORE_PACKET_H */
