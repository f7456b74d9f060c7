/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How the handshake proves a job's key without sending it. A packet's payload
 * begins with a MAC of the job's number and of all else in the packet. Nonces
 * make it fresh, and its type gives its direction.
 */
#ifndef INA_CORE_HANDSHAKE_PROOF_H
#define INA_CORE_HANDSHAKE_PROOF_H

#include <core/blake2s.h>
#include "handshake_state.h"

/**
 * ina_keys_equal() - compare two keys or proofs in constant time
 * @a: INA_KEY_BYTES long
 * @b: as long
 *
 * Return: true if they are equal.
 */
bool ina_keys_equal(const u8 *a, const u8 *b);

/**
 * ina_proof_seal() - write a handshake packet's proof and checksum
 * @hs: has the key and the job's number
 * @packet: complete but for those two
 * @len: of its payload, which includes the proof
 *
 * Return: the size of the datagram.
 */
u32 ina_proof_seal(const struct ina_handshake *hs, struct ina_packet *packet,
		   u32 len);

/**
 * ina_proof_valid() - check that a packet's sender has the job's key
 * @hs: has the key and the job's number
 * @packet: a handshake packet
 * @len: of its payload
 *
 * Return: true if its proof is right.
 */
bool ina_proof_valid(const struct ina_handshake *hs,
		     const struct ina_packet *packet, u32 len);

/*
 * The mask that a welcome's token is XORed with. Only holders of the key can
 * compute it.
 */
u64 ina_token_mask(const struct ina_handshake *hs,
		   const struct ina_hdr *welcome);

#endif /* INA_CORE_HANDSHAKE_PROOF_H */
