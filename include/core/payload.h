/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The loops over a payload, the only code that sees one. Each runs over a
 * packet's payload, from @p to @end, and over as much of a buffer. Bounding
 * them by the packet's end is what lets the BPF verifier accept them.
 */
#ifndef INA_CORE_PAYLOAD_H
#define INA_CORE_PAYLOAD_H

#include <core/types.h>
#include <linux/ina_wire.h>

#define INA_LANES (INA_GRANULE / 8)

#define ina_for_each_granule(i, p, end)                       \
	for (u64 i = 0; i < INA_PAYLOAD_MAX / 8 &&            \
			(const void *)&(p)[i + INA_LANES] <= (end); \
	     i += INA_LANES)
#define ina_for_each_lane(k) \
	_Pragma("GCC unroll 4") \
	for (int k = 0; k < INA_LANES; k++)

/* One-to-one in each argument, so damage to one word always shows. */
INA_INLINE u64 ina_stir(u64 state, u64 word)
{
	return __builtin_bswap64((state + word) * 0x61c88647);
}

INA_INLINE u64 ina_scramble(u64 x)
{
	x = (x ^ x >> 32) * 0x9e3779b97f4a7c15ULL;
	return (x ^ x >> 29) * 0x9e3779b97f4a7c15ULL;
}

INA_INLINE u32 ina_fold(u64 x)
{
	return ina_scramble(x) >> 32;
}

/*
 * The lanes see where each word lies. But a word's top bits reach only the
 * bottom bits of its lane, where damage to the next word can undo them: the
 * plain sum sees that.
 */
struct ina_digest {
	u64 lane[INA_LANES];
	u64 sum;
};

INA_INLINE void ina_digest_add(struct ina_digest *digest, int lane, u64 word)
{
	digest->lane[lane] = ina_stir(digest->lane[lane], word);
	digest->sum += word;
}

INA_INLINE u32 ina_digest_end(const struct ina_digest *digest)
{
	u64 state = digest->sum;

	ina_for_each_lane(k)
		state = ina_scramble(state) + digest->lane[k];
	return ina_fold(state);
}

INA_INLINE u32 ina_payload_digest(const u64 *p, const void *end)
{
	struct ina_digest digest = {};

	ina_for_each_granule(i, p, end)
		ina_for_each_lane(k)
			ina_digest_add(&digest, k, p[i + k]);
	return ina_digest_end(&digest);
}

/* Fills a packet. The digest is of what was copied, even if @from changes. */
INA_INLINE u32 ina_payload_load(u64 *p, const void *end, const u64 *from)
{
	struct ina_digest digest = {};

	ina_for_each_granule(i, p, end) {
		ina_for_each_lane(k) {
			u64 word = from[i + k];

			p[i + k] = word;
			ina_digest_add(&digest, k, word);
		}
	}
	return ina_digest_end(&digest);
}

INA_INLINE void ina_payload_store(const u64 *p, const void *end, u64 *to)
{
	ina_for_each_granule(i, p, end)
		ina_for_each_lane(k)
			to[i + k] = p[i + k];
}

INA_INLINE void ina_payload_swap(u64 *p, const void *end, u64 *with)
{
	ina_for_each_granule(i, p, end) {
		ina_for_each_lane(k) {
			u64 word = with[i + k];

			with[i + k] = p[i + k];
			p[i + k] = word;
		}
	}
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

/* Combines a packet's words into @to, as the message's @shape says. */
INA_INLINE void ina_payload_merge(const u64 *p, const void *end, u64 *to,
				  u32 shape)
{
	u32 op = INA_SHAPE_OP(shape), bits = 8 * INA_SHAPE_WIDTH(shape);
	u64 signs = bits == 16 ? 0x8000800080008000ULL :
		    bits == 32 ? 0x8000000080000000ULL :
				 0x8000000000000000ULL;
	u64 larger = -(u64)(op == INA_WORD_MAX);

	if (op == INA_WORD_SUM) {
		ina_for_each_granule(i, p, end)
			ina_for_each_lane(k)
				to[i + k] = ina_words_sum(to[i + k], p[i + k],
							  signs);
	} else if (op == INA_WORD_OR) {
		ina_for_each_granule(i, p, end)
			ina_for_each_lane(k)
				to[i + k] |= p[i + k];
	} else {
		ina_for_each_granule(i, p, end) {
			ina_for_each_lane(k) {
				u64 a = p[i + k], b = to[i + k];
				u64 take = ina_words_less(a, b, signs, bits);

				to[i + k] = b ^ ((a ^ b) & (take ^ larger));
			}
		}
	}
}

#endif /* INA_CORE_PAYLOAD_H */
