// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/handshake/proof.h>
#include <core/secret.h>

bool ina_keys_equal(const u8 *a, const u8 *b)
{
	return ina_secrets_equal(a, b, INA_KEY_BYTES);
}

/* @purpose is a packet's type, or 0 for the token's mask. */
static void ina_mac_start(struct ina_blake2s *mac,
			  const struct ina_handshake *hs, u32 purpose)
{
	const u32 context[] = { purpose, hs->id };

	ina_blake2s_start(mac, INA_PROOF_BYTES, hs->job.key, INA_KEY_BYTES);
	ina_blake2s_add(mac, context, sizeof(context));
}

/* @len is at least INA_PROOF_BYTES. */
static void ina_proof_make(const struct ina_handshake *hs,
			   const struct ina_packet *packet, u32 len,
			   u8 proof[INA_PROOF_BYTES])
{
	struct ina_hdr hdr = packet->hdr;
	struct ina_blake2s mac;

	hdr.check = 0;
	ina_mac_start(&mac, hs, hdr.type);
	ina_blake2s_add(&mac, &hdr, sizeof(hdr));
	ina_blake2s_add(&mac, (const u8 *)packet->payload + INA_PROOF_BYTES,
			len - INA_PROOF_BYTES);
	ina_blake2s_end(&mac, proof);
}

u32 ina_proof_seal(const struct ina_handshake *hs, struct ina_packet *packet,
		   u32 len)
{
	ina_proof_make(hs, packet, len, packet->proof);
	return ina_packet_set_check(packet, len);
}

bool ina_proof_valid(const struct ina_handshake *hs,
		     const struct ina_packet *packet, u32 len)
{
	u8 proof[INA_PROOF_BYTES];

	if (len < sizeof(proof))
		return false;
	ina_proof_make(hs, packet, len, proof);
	return ina_keys_equal(proof, packet->proof);
}

u64 ina_token_mask(const struct ina_handshake *hs,
		   const struct ina_hdr *welcome)
{
	const u64 nonces[] = { welcome->token, welcome->tag };
	u64 mask[INA_PROOF_BYTES / sizeof(u64)];
	struct ina_blake2s mac;

	ina_mac_start(&mac, hs, 0);
	ina_blake2s_add(&mac, nonces, sizeof(nonces));
	ina_blake2s_end(&mac, mask);
	return mask[0];
}
