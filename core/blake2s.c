// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/blake2s.h>

static const u32 *ina_blake2s_iv(void)
{
	static const u32 iv[8] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372,
				   0xa54ff53a, 0x510e527f, 0x9b05688c,
				   0x1f83d9ab, 0x5be0cd19 };

	return iv;
}

static u32 ina_rotate_right(u32 word, u32 bits)
{
	return word >> bits | word << (32 - bits);
}

/* Step @i of a round's 16: half of the RFC's G, on a column or a diagonal. */
static void ina_blake2s_step(u32 v[16], u32 i, u32 word)
{
	u32 column = i / 2 % 4, skew = i / 8;
	u32 *a = &v[column], *b = &v[4 + (column + skew) % 4];
	u32 *c = &v[8 + (column + 2 * skew) % 4];
	u32 *d = &v[12 + (column + 3 * skew) % 4];

	*a += *b + word;
	*d = ina_rotate_right(*d ^ *a, i % 2 ? 8 : 16);
	*c += *d;
	*b = ina_rotate_right(*b ^ *c, i % 2 ? 7 : 12);
}

static void ina_blake2s_compress(struct ina_blake2s *hash, bool last)
{
	/* Each round's order of the block's words, a hexadecimal digit each. */
	static const u64 sigma[10] = {
		0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
		0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
		0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
		0xa2847615fb9e3cd0,
	};
	u32 v[16];

	__builtin_memcpy(v, hash->chain, sizeof(hash->chain));
	__builtin_memcpy(v + 8, ina_blake2s_iv(), sizeof(hash->chain));
	v[12] ^= (u32)hash->total;
	v[13] ^= hash->total >> 32;
	v[14] ^= last ? ~0U : 0;
	for (u32 round = 0; round < 10; round++) {
		u64 order = sigma[round];

		for (u32 i = 0; i < 16; i++, order <<= 4)
			ina_blake2s_step(v, i, hash->block[order >> 60]);
	}
	for (u32 i = 0; i < 8; i++)
		hash->chain[i] ^= v[i] ^ v[i + 8];
	__builtin_memset(hash->block, 0, sizeof(hash->block));
	hash->filled = 0;
}

void ina_blake2s_add(struct ina_blake2s *hash, const void *data, size_t bytes)
{
	while (bytes) {
		u32 some;

		if (hash->filled == INA_BLAKE2S_BLOCK)
			ina_blake2s_compress(hash, false);
		some = ina_min(bytes, INA_BLAKE2S_BLOCK - hash->filled);
		__builtin_memcpy((u8 *)hash->block + hash->filled, data, some);
		hash->filled += some;
		hash->total += some;
		data += some;
		bytes -= some;
	}
}

void ina_blake2s_start(struct ina_blake2s *hash, u32 digest_bytes,
		       const void *key, u32 key_bytes)
{
	*hash = (struct ina_blake2s){ .digest_bytes = digest_bytes };
	__builtin_memcpy(hash->chain, ina_blake2s_iv(), sizeof(hash->chain));
	hash->chain[0] ^= 0x01010000 | key_bytes << 8 | digest_bytes;
	ina_blake2s_add(hash, key, key_bytes);
	if (key_bytes)
		hash->total = hash->filled = INA_BLAKE2S_BLOCK;
}

void ina_blake2s_end(struct ina_blake2s *hash, void *digest)
{
	ina_blake2s_compress(hash, true);
	__builtin_memcpy(digest, hash->chain, hash->digest_bytes);
}
