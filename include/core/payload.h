/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The loops over a payload: checksums and integer arithmetic. Each runs over a
 * packet's payload, from @p to @end, and over as much of a second buffer. Bounding
 * them by the packet's end is what lets the BPF verifier accept them.
 */
#ifndef INA_CORE_PAYLOAD_H
#define INA_CORE_PAYLOAD_H

#include <core/types.h>
#include <linux/ina_wire.h>

/* The u64s in one granule, and in the four granules of one loop iteration. */
#define INA_QUADS (INA_GRANULE / 8)
#define INA_TURN (4 * INA_QUADS)

#define ina_for_each_quad(k) ina_unrolled for (int k = 0; k < INA_QUADS; k++)

/*
 * The verifier follows every iteration of a loop, so XDP takes a payload in parts
 * of this size. One part is also what one XDP buffer holds on the common drivers.
 */
#define INA_XDP_PART 2976

#ifdef __bpf__
#define INA_LOOP_BYTES INA_XDP_PART
#else
#define INA_LOOP_BYTES INA_PAYLOAD_MAX
#endif

#define ina_payload_has(p, end, quads) \
	((quads) <= INA_LOOP_BYTES / 8 && (const void *)&(p)[quads] <= (end))

/* Does @step with @i at the first u64 of each granule. */
#define ina_each_granule(i, p, end, step)                                     \
	do {                                                                  \
		u64 i = 0;                                                    \
		while (ina_payload_has(p, end, i + INA_TURN)) {               \
			ina_unrolled                                          \
			for (int n_ = 0; n_ < 4; n_++, i += INA_QUADS)        \
				step;                                         \
		}                                                             \
		for (int n_ = 0;                                              \
		     n_ < 3 && ina_payload_has(p, end, i + INA_QUADS);        \
		     n_++, i += INA_QUADS)                                    \
			step;                                                 \
	} while (0)

/**
 * ina_hash_step() - mix a word into a hash
 * @state: the hash so far
 * @word: the word
 *
 * Return: the new hash. Changing either argument alone changes it.
 */
INA_INLINE u64 ina_hash_step(u64 state, u64 word)
{
	return __builtin_bswap64((state + word) * 0x61c88647);
}

/* A 64-bit hash of @x. ina_fold() gives its upper half. */
INA_INLINE u64 ina_scramble(u64 x)
{
	x = (x ^ x >> 32) * 0x9e3779b97f4a7c15ULL;
	return (x ^ x >> 29) * 0x9e3779b97f4a7c15ULL;
}

/**
 * ina_fold() - hash 64 bits down to 32
 * @x: the value
 */
INA_INLINE u32 ina_fold(u64 x)
{
	return ina_scramble(x) >> 32;
}

/*
 * A digest is the upper half of a sum of these products, one for each word, with
 * two constants for each @position. This is pair-multiply-shift hashing: any change
 * goes unseen about once in 2^32, and the products can be computed in parallel.
 */
#define ina_digest_term(word, position)                              \
	((ina_scramble(2 * (position) + 1) + (u32)(word)) * \
	 (ina_scramble(2 * (position) + 2) + ((u64)(word) >> 32)))

/*
 * A payload is first reduced to eight sums, as in Fletcher's checksum. Granules
 * are the rows of a table. Damage that cancels in a column's sum lies in
 * different rows, and shows in @running, which counts an earlier row more
 * often. There a word's top bits overflow, so the upper halves are also summed
 * alone. Three flipped bits can balance in all of these, but not in @parity. So
 * up to three flipped bits, and any two swapped words, change a sum.
 */
struct ina_digest {
	u64 column[INA_QUADS];
	u64 running; /* after each row, gains column[k] << k for each k */
	u64 upper; /* of each word >> (32 + k), k being its column */
	u64 upper_running; /* after each row, gains @upper */
	u64 parity; /* the XOR of all words */
};

/**
 * ina_digest_add() - add a payload's next granule to its digest
 * @digest: the running sums
 * @granule: INA_GRANULE bytes
 */
INA_INLINE void ina_digest_add(struct ina_digest *digest, const u64 *granule)
{
	ina_for_each_quad(k) {
		digest->column[k] += granule[k];
		digest->parity ^= granule[k];
		digest->upper += granule[k] >> (32 + k);
		digest->running += digest->column[k] << k;
		/* Forces the sums now: deferred ones would spill BPF's registers. */
		ina_opaque(digest->column[k]);
		ina_opaque(digest->parity);
		ina_opaque(digest->upper);
		ina_opaque(digest->running);
	}
	digest->upper_running += digest->upper;
	ina_opaque(digest->upper_running);
}

/**
 * ina_digest_end() - reduce a payload's sums to its 32-bit digest
 * @digest: the running sums
 *
 * Positions 0 to 7 are the header's, so that the two digests cannot cancel.
 */
INA_INLINE u32 ina_digest_end(const struct ina_digest *digest)
{
	return (ina_digest_term(digest->column[0], 8) +
		ina_digest_term(digest->column[1], 9) +
		ina_digest_term(digest->column[2], 10) +
		ina_digest_term(digest->column[3], 11) +
		ina_digest_term(digest->running, 12) +
		ina_digest_term(digest->upper, 13) +
		ina_digest_term(digest->upper_running, 14) +
		ina_digest_term(digest->parity, 15)) >>
	       32;
}

/**
 * ina_payload_digest() - the digest of a payload's whole granules
 * @p: the payload's start
 * @end: its end
 */
INA_INLINE u32 ina_payload_digest(const u64 *p, const void *end)
{
	struct ina_digest digest = {};

	ina_each_granule(i, p, end, ina_digest_add(&digest, p + i));
	return ina_digest_end(&digest);
}

/**
 * ina_bytes_digest() - ina_payload_digest(), in userspace on a vector unit
 * @from: aligned to 8 bytes; in userspace it needs no alignment
 * @len: a multiple of INA_GRANULE, up to INA_PAYLOAD_MAX
 */
#if defined(__KERNEL__) || defined(__bpf__)
INA_INLINE u32 ina_bytes_digest(const void *from, u32 len)
{
	return ina_payload_digest(from, from + len);
}
#else
u32 ina_bytes_digest(const void *from, u32 len);
#endif

/**
 * ina_copy_digest() - copy a payload, and return the digest of what was written
 * @to: aligned to 8 bytes
 * @from: needs no alignment, and does not overlap @to
 * @len: a multiple of INA_GRANULE, up to INA_PAYLOAD_MAX
 *
 * The digest fits @to even if another thread writes to @from meanwhile.
 */
#ifdef __KERNEL__
INA_INLINE u32 ina_copy_digest(void *to, const void *from, u32 len)
{
	memcpy(to, from, len);
	return ina_bytes_digest(to, len);
}
#else
u32 ina_copy_digest(void *to, const void *from, u32 len);
#endif

INA_INLINE void ina_granule_swap(u64 *a, u64 *b)
{
	ina_for_each_quad(k) {
		u64 quad = a[k];

		a[k] = b[k];
		b[k] = quad;
	}
}

/**
 * ina_payload_swap() - exchange a payload's whole granules with a buffer's
 * @p: the payload's start
 * @end: its end
 * @with: the buffer, at least as long
 */
INA_INLINE void ina_payload_swap(u64 *p, const void *end, u64 *with)
{
	ina_each_granule(i, p, end, ina_granule_swap(p + i, with + i));
}

/* Adds the words packed in @a and @b; @signs marks each word's top bit. */
INA_INLINE u64 ina_words_sum(u64 a, u64 b, u64 signs)
{
	return ((a & ~signs) + (b & ~signs)) ^ ((a ^ b) & signs);
}

/* All ones in each word of @bits bits where @a is less than @b. */
INA_INLINE u64 ina_words_less(u64 a, u64 b, u64 signs, u32 bits)
{
	u64 rest_less = ~((a | signs) - (b & ~signs));
	u64 less = ((a & ~b) | (~(a ^ b) & rest_less)) & signs;

	return less | (less - (less >> (bits - 1)));
}

/* The compiler vectorizes the granule functions where it can. */

INA_INLINE void ina_granule_sum32(u32 *__restrict to, const u32 *__restrict p)
{
	ina_for_each_quad(k) {
		to[2 * k] += p[2 * k];
		to[2 * k + 1] += p[2 * k + 1];
	}
}

INA_INLINE void ina_granule_sum(u64 *__restrict to, const u64 *__restrict p,
				u64 signs)
{
	ina_for_each_quad(k)
		to[k] = ina_words_sum(to[k], p[k], signs);
}

INA_INLINE void ina_granule_or(u64 *__restrict to, const u64 *__restrict p)
{
	ina_for_each_quad(k)
		to[k] |= p[k];
}

/* Keeps the smaller words, or with all ones in @larger the larger ones. */
INA_INLINE void ina_granule_pick(u64 *__restrict to, const u64 *__restrict p,
				 u64 signs, u32 bits, u64 larger)
{
	ina_for_each_quad(k) {
		u64 take = ina_words_less(p[k], to[k], signs, bits) ^ larger;

		to[k] ^= (p[k] ^ to[k]) & take;
	}
}

/**
 * ina_payload_merge() - combine a packet's integers into a partial result
 * @p: the packet's payload
 * @end: its end
 * @to: the partial result, of the same length
 * @desc: the message descriptor, which gives the operation and the width
 */
INA_INLINE void ina_payload_merge(const u64 *p, const void *end, u64 *to,
				  u32 desc)
{
	u32 bits = 8 * INA_DESC_WIDTH(desc);
	u32 op = INA_DESC_OP(desc);
	u64 signs = bits == 16 ? 0x8000800080008000ULL :
		    bits == 32 ? 0x8000000080000000ULL :
				 0x8000000000000000ULL;
	u64 larger = -(u64)(op == INA_WORD_MAX);

	if (op == INA_WORD_SUM && bits == 32)
		ina_each_granule(i, p, end,
				 ina_granule_sum32((u32 *)(to + i),
						   (const u32 *)(p + i)));
	else if (op == INA_WORD_SUM && bits == 64)
		ina_each_granule(i, p, end, ina_granule_sum(to + i, p + i, 0));
	else if (op == INA_WORD_SUM)
		ina_each_granule(i, p, end,
				 ina_granule_sum(to + i, p + i, signs));
	else if (op == INA_WORD_OR)
		ina_each_granule(i, p, end, ina_granule_or(to + i, p + i));
	else
		ina_each_granule(i, p, end,
				 ina_granule_pick(to + i, p + i, signs, bits,
						  larger));
}

#endif /* INA_CORE_PAYLOAD_H */
