/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Diffie-Hellman function X25519, as RFC 7748 defines it. */
#ifndef INA_LIB_BOOTSTRAP_KEY_X25519_H
#define INA_LIB_BOOTSTRAP_KEY_X25519_H

#include <core/types.h>

#define INA_X25519_BYTES 32

/* In constant time. A @point of NULL is the base point, which gives a public key. */
void ina_x25519(u8 result[INA_X25519_BYTES], const u8 scalar[INA_X25519_BYTES],
		const u8 *point);

#endif /* INA_LIB_BOOTSTRAP_KEY_X25519_H */
