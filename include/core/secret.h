/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Comparing keys and MACs without leaking them through timing. */
#ifndef INA_CORE_SECRET_H
#define INA_CORE_SECRET_H

#include <core/types.h>

/**
 * ina_secrets_equal() - compare in a time that does not depend on the contents
 * @a: a secret
 * @b: another
 * @bytes: the length of each
 *
 * Return: whether they are equal.
 */
INA_INLINE bool ina_secrets_equal(const u8 *a, const u8 *b, u32 bytes)
{
	u8 differ = 0;

	for (u32 i = 0; i < bytes; i++)
		differ |= a[i] ^ b[i];
	return !differ;
}

#endif /* INA_CORE_SECRET_H */
