/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Sets of ranks, as bitmaps. A function that changes a set changes its first
 * argument. Those that XDP uses have no branches there.
 */
#ifndef INA_CORE_RANKS_H
#define INA_CORE_RANKS_H

#include <core/types.h>

#define INA_RANK_WORDS (INA_RANKS_MAX / 64)
#define ina_for_each_word(i) for (int i = 0; i < INA_RANK_WORDS; i++)

/*
 * Whether to skip empty words. In BPF each such branch would multiply the paths
 * that the verifier must follow.
 */
#ifdef __bpf__
#define INA_BRANCHES false
#else
#define INA_BRANCHES true
#endif

INA_INLINE u32 ina_count_bits(u64 x)
{
	x -= x >> 1 & 0x5555555555555555ULL;
	x = (x & 0x3333333333333333ULL) + (x >> 2 & 0x3333333333333333ULL);
	x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fULL;
	return x * 0x0101010101010101ULL >> 56;
}

INA_INLINE bool ina_ranks_has(const struct ina_ranks *set, u8 rank)
{
	return *ina_wrap(set->word, rank / 64) >> (rank % 64) & 1;
}

INA_INLINE void ina_ranks_add(struct ina_ranks *set, u8 rank)
{
	*ina_wrap(set->word, rank / 64) |= 1ULL << (rank % 64);
}

INA_INLINE void ina_ranks_remove(struct ina_ranks *set, u8 rank)
{
	*ina_wrap(set->word, rank / 64) &= ~(1ULL << (rank % 64));
}

INA_INLINE void ina_ranks_clear(struct ina_ranks *set)
{
	ina_for_each_word(i)
		set->word[i] = 0;
}

/* Union: adds the ranks of @other to @set. */
INA_INLINE void ina_ranks_join(struct ina_ranks *set,
			       const struct ina_ranks *other)
{
	ina_for_each_word(i)
		set->word[i] |= other->word[i];
}

/* Intersection: removes from @set the ranks that are not in @other. */
INA_INLINE void ina_ranks_keep(struct ina_ranks *set,
			       const struct ina_ranks *other)
{
	ina_for_each_word(i)
		set->word[i] &= other->word[i];
}

/* Difference: removes the ranks of @other from @set. */
INA_INLINE void ina_ranks_drop(struct ina_ranks *set,
			       const struct ina_ranks *other)
{
	ina_for_each_word(i)
		set->word[i] &= ~other->word[i];
}

INA_INLINE bool ina_ranks_overlap(const struct ina_ranks *a,
				  const struct ina_ranks *b)
{
	u64 both = 0;

	ina_for_each_word(i)
		both |= a->word[i] & b->word[i];
	return both;
}

INA_INLINE bool ina_ranks_empty(const struct ina_ranks *set)
{
	return !ina_ranks_overlap(set, set);
}

/* Whether @part is a subset of @whole. */
INA_INLINE bool ina_ranks_within(const struct ina_ranks *part,
				 const struct ina_ranks *whole)
{
	u64 outside = 0;

	ina_for_each_word(i)
		outside |= part->word[i] & ~whole->word[i];
	return !outside;
}

INA_INLINE bool ina_ranks_equal(const struct ina_ranks *a,
				const struct ina_ranks *b)
{
	return ina_ranks_within(a, b) && ina_ranks_within(b, a);
}

INA_INLINE u32 ina_ranks_count(const struct ina_ranks *set)
{
	u32 count = 0;

	ina_for_each_word(i)
		if (!INA_BRANCHES || set->word[i])
			count += ina_count_bits(set->word[i]);
	return count;
}

/* The lowest rank of a set that is not empty. */
INA_INLINE u8 ina_ranks_first(const struct ina_ranks *set)
{
	u64 word = 0, first = 0, looking = ~0ULL;

	if (INA_BRANCHES) {
		u64 low = set->word[0];

		ina_read_once(low);
		if (low)
			return __builtin_ctzll(low);
	}
	ina_for_each_word(i) {
		word |= set->word[i] & looking;
		looking = (s64)(~word & (word - 1)) >> 63;
		first += 64 & looking;
	}
	return first + (ina_count_bits(~word & (word - 1)) & 63);
}

/* Removes and returns the lowest rank of a set that is not empty. */
INA_INLINE u8 ina_ranks_pop(struct ina_ranks *set)
{
	u8 rank = ina_ranks_first(set);

	ina_ranks_remove(set, rank);
	return rank;
}

/* Makes @set the ranks from 0 to @size - 1. */
INA_INLINE void ina_ranks_fill(struct ina_ranks *set, u32 size)
{
	ina_ranks_clear(set);
	for (u32 rank = 0; rank < size && rank < INA_RANKS_MAX; rank++)
		ina_ranks_add(set, rank);
}

#endif /* INA_CORE_RANKS_H */
