/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * BLAKE2s, as RFC 7693 defines it. With a key it is ina's MAC and its key
 * derivation function. It is here because libina links only libc, and the module
 * shares the handshake with it.
 */
#ifndef INA_CORE_BLAKE2S_H
#define INA_CORE_BLAKE2S_H

#include <core/types.h>

#define INA_BLAKE2S_BLOCK 64
#define INA_BLAKE2S_BYTES 32

struct ina_blake2s {
	u32 chain[8];
	u32 block[INA_BLAKE2S_BLOCK / 4];
	u64 total; /* bytes so far, with those in @block */
	u32 filled, digest_bytes;
};

/**
 * ina_blake2s_start() - begin a hash
 * @hash: the caller's; like all of the core, these functions take no lock
 * @digest_bytes: up to INA_BLAKE2S_BYTES
 * @key: NULL for a plain hash
 * @key_bytes: up to INA_BLAKE2S_BYTES
 */
void ina_blake2s_start(struct ina_blake2s *hash, u32 digest_bytes,
		       const void *key, u32 key_bytes);

/**
 * ina_blake2s_add() - append to the hashed message
 * @hash: started
 * @data: any alignment
 * @bytes: may be 0
 */
void ina_blake2s_add(struct ina_blake2s *hash, const void *data, size_t bytes);

/**
 * ina_blake2s_end() - finish a hash
 * @hash: must be started again before further use
 * @digest: gets as many bytes as ina_blake2s_start() was told
 */
void ina_blake2s_end(struct ina_blake2s *hash, void *digest);

#endif /* INA_CORE_BLAKE2S_H */
