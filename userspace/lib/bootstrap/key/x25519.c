// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A number modulo p = 2^255 - 19 is kept as any value below 2^256, and reduced
 * in full only at the end. What overflows counts 38, since 2^256 = 2p + 38. No
 * branch and no index depends on a secret.
 */
#include "x25519.h"

#define LIMBS 8
#define TOP_BIT 0x80000000U
#define A24 121665

struct number {
	u32 limb[LIMBS];
};

/* Adds @small, which may be negative, and returns the carry or the borrow. */
static s64 add_small(struct number *n, s64 small)
{
	for (int i = 0; i < LIMBS; i++) {
		small += n->limb[i];
		n->limb[i] = small;
		small >>= 32;
	}
	return small;
}

/* @n + @carry * 2^256. The second addition cannot overflow again. */
static struct number fold(struct number n, s64 carry)
{
	add_small(&n, 38 * add_small(&n, 38 * carry));
	return n;
}

/* @a + @factor * @b, for a small @factor of either sign. */
static struct number add_times(struct number a, s64 factor, struct number b)
{
	s64 carry = 0;

	for (int i = 0; i < LIMBS; i++) {
		carry += a.limb[i] + factor * b.limb[i];
		a.limb[i] = carry;
		carry >>= 32;
	}
	return fold(a, carry);
}

static struct number multiply(struct number a, struct number b)
{
	struct number low, high;
	u32 wide[2 * LIMBS] = {};

	for (int i = 0; i < LIMBS; i++) {
		u64 carry = 0;

		for (int j = 0; j < LIMBS; j++) {
			carry += (u64)a.limb[i] * b.limb[j] + wide[i + j];
			wide[i + j] = carry;
			carry >>= 32;
		}
		wide[i + LIMBS] = carry;
	}
	memcpy(&low, wide, sizeof(low));
	memcpy(&high, wide + LIMBS, sizeof(high));
	return add_times(low, 38, high);
}

static struct number square(struct number n)
{
	return multiply(n, n);
}

/* @n to the power p - 2, whose 255 bits are all set but bits 2 and 4. */
static struct number invert(struct number n)
{
	struct number power = n;

	for (int bit = 253; bit >= 0; bit--) {
		power = square(power);
		if (bit != 2 && bit != 4)
			power = multiply(power, n);
	}
	return power;
}

static void swap_if(u32 bit, struct number *a, struct number *b)
{
	for (int i = 0; i < LIMBS; i++) {
		u32 difference = (a->limb[i] ^ b->limb[i]) & -bit;

		a->limb[i] ^= difference;
		b->limb[i] ^= difference;
	}
}

/* Subtracts p wherever adding 19 reaches bit 255. */
static struct number reduce(struct number n)
{
	u32 top = n.limb[LIMBS - 1] >> 31;
	struct number less;

	n.limb[LIMBS - 1] &= ~TOP_BIT;
	add_small(&n, 19 * top);
	less = n;
	add_small(&less, 19);
	top = less.limb[LIMBS - 1] >> 31;
	less.limb[LIMBS - 1] &= ~TOP_BIT;
	swap_if(top, &n, &less);
	return n;
}

/* The coordinate x / z. */
struct point {
	struct number x, z;
};

/* Montgomery's ladder: doubles @p, and adds it to @q. They differ by @base. */
static void step(struct point *p, struct point *q, struct number base)
{
	struct number sum = add_times(p->x, 1, p->z);
	struct number difference = add_times(p->x, -1, p->z);
	struct number da = multiply(add_times(q->x, -1, q->z), sum);
	struct number cb = multiply(add_times(q->x, 1, q->z), difference);
	struct number aa = square(sum), bb = square(difference);
	struct number e = add_times(aa, -1, bb);

	q->x = square(add_times(da, 1, cb));
	q->z = multiply(base, square(add_times(da, -1, cb)));
	p->x = multiply(aa, bb);
	p->z = multiply(e, add_times(aa, A24, e));
}

static void swap_points_if(u32 bit, struct point *p, struct point *q)
{
	swap_if(bit, &p->x, &q->x);
	swap_if(bit, &p->z, &q->z);
}

void ina_x25519(u8 result[INA_X25519_BYTES], const u8 scalar[INA_X25519_BYTES],
		const u8 *point)
{
	struct point p = { .x = { { 1 } } }, q = { .z = { { 1 } } };
	struct number base = { { 9 } }, k;

	if (point)
		memcpy(&base, point, sizeof(base));
	base.limb[LIMBS - 1] &= ~TOP_BIT;
	q.x = base;
	memcpy(&k, scalar, sizeof(k));
	k.limb[0] &= ~7U;
	k.limb[LIMBS - 1] |= TOP_BIT >> 1;
	for (int i = 254; i >= 0; i--) {
		u32 bit = k.limb[i / 32] >> i % 32 & 1;

		swap_points_if(bit, &p, &q);
		step(&p, &q, base);
		swap_points_if(bit, &p, &q);
	}
	p.x = reduce(multiply(p.x, invert(p.z)));
	memcpy(result, &p.x, sizeof(p.x));
}
