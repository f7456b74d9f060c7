// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Others may read an exchange: PyTorch's store answers anyone, and a parent
 * job's flow is in clear. So the key is agreed, not sent. Each rank makes a
 * Diffie-Hellman secret with the rank before it and with the one after it, and
 * publishes their exclusive-or. With those, whoever holds one secret can work
 * down the chain to that of ranks 0 and 1, which is the key.
 */
#include <core/blake2s.h>

#include "agreement.h"
#include "util/text.h"
#include "x25519.h"

/* The secret of ranks @lower and @lower + 1, once public keys are exchanged. */
static void make_secret(const struct ina_exchange *ex, const u8 *private,
			u32 lower, u8 secret[INA_KEY_BYTES])
{
	const u8 *public[] = { ina_exchanged(ex, lower, INA_X25519_BYTES),
			       ina_exchanged(ex, lower + 1, INA_X25519_BYTES) };
	u8 shared[INA_X25519_BYTES];
	struct ina_blake2s hash;

	ina_x25519(shared, private, public[ex->rank == lower]);
	ina_blake2s_start(&hash, INA_KEY_BYTES, shared, sizeof(shared));
	ina_blake2s_add(&hash, public[0], INA_X25519_BYTES);
	ina_blake2s_add(&hash, public[1], INA_X25519_BYTES);
	ina_blake2s_end(&hash, secret);
}

static void exclusive_or(u8 to[INA_KEY_BYTES], const u8 *with)
{
	for (u32 i = 0; i < INA_KEY_BYTES; i++)
		to[i] ^= with[i];
}

int ina_key_agree(struct ina_exchange *ex, u8 key[INA_KEY_BYTES])
{
	u8 private[INA_X25519_BYTES] = {}, public[INA_X25519_BYTES];
	int err = ina_random(private, sizeof(private), ex->error);
	u8 link[INA_KEY_BYTES] = {};

	ina_x25519(public, private, NULL);
	err = ina_exchange(ex, err, public, sizeof(public));
	if (err)
		return err;
	make_secret(ex, private, ex->rank ? ex->rank - 1 : 0, key);
	if (ex->size == 2)
		return 0;
	if (ex->rank && ex->rank + 1 < ex->size) {
		make_secret(ex, private, ex->rank, link);
		exclusive_or(link, key);
	}
	err = ina_exchange(ex, 0, link, sizeof(link));
	for (u32 rank = 1; !err && rank < ex->rank; rank++)
		exclusive_or(key, ina_exchanged(ex, rank, sizeof(link)));
	return err;
}
