/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Agreeing on a fresh key, for a job that forms through the caller's exchange.
 * agreement.c has the protocol, and x25519.c its Diffie-Hellman function, since
 * libina needs only libc. No lock is taken.
 *
 * May use: lib/bootstrap.
 */
#ifndef INA_LIB_BOOTSTRAP_KEY_AGREEMENT_H
#define INA_LIB_BOOTSTRAP_KEY_AGREEMENT_H

#include "lib/bootstrap/exchange.h"

/**
 * ina_key_agree() - make a key that all ranks share, and that is never sent
 * @ex: an exchange of at least two ranks, all of which call this
 * @key: the result
 *
 * Context: Waits for all ranks.
 * Return: as ina_exchange().
 */
int ina_key_agree(struct ina_exchange *ex, u8 key[INA_KEY_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_KEY_AGREEMENT_H */
