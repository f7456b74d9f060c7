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

/**
 * ina_count_bits() - how many bits are set
 * @x: the word
 */
INA_INLINE u32 ina_count_bits(u64 x)
{
	x -= x >> 1 & 0x5555555555555555ULL;
	x = (x & 0x3333333333333333ULL) + (x >> 2 & 0x3333333333333333ULL);
	x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fULL;
	return x * 0x0101010101010101ULL >> 56;
}

/**
 * ina_ranks_has() - whether a rank is in a set
 * @set: the set of ranks
 * @rank: the rank
 */
INA_INLINE bool ina_ranks_has(const struct ina_ranks *set, u8 rank)
{
	return *ina_wrap(set->word, rank / 64) >> (rank % 64) & 1;
}

/**
 * ina_ranks_add() - put a rank into a set
 * @set: the set of ranks
 * @rank: the rank
 */
INA_INLINE void ina_ranks_add(struct ina_ranks *set, u8 rank)
{
	*ina_wrap(set->word, rank / 64) |= 1ULL << (rank % 64);
}

/**
 * ina_ranks_remove() - take a rank out of a set, if it is there
 * @set: the set of ranks
 * @rank: the rank
 */
INA_INLINE void ina_ranks_remove(struct ina_ranks *set, u8 rank)
{
	*ina_wrap(set->word, rank / 64) &= ~(1ULL << (rank % 64));
}

/**
 * ina_ranks_clear() - make a set empty
 * @set: the set of ranks
 */
INA_INLINE void ina_ranks_clear(struct ina_ranks *set)
{
	ina_for_each_word(i)
		set->word[i] = 0;
}

/**
 * ina_ranks_join() - union: add the ranks of @other to @set
 * @set: the set of ranks
 * @other: the second set
 */
INA_INLINE void ina_ranks_join(struct ina_ranks *set,
			       const struct ina_ranks *other)
{
	ina_for_each_word(i)
		set->word[i] |= other->word[i];
}

/**
 * ina_ranks_keep() - intersection: remove from @set the ranks not in @other
 * @set: the set of ranks
 * @other: the second set
 */
INA_INLINE void ina_ranks_keep(struct ina_ranks *set,
			       const struct ina_ranks *other)
{
	ina_for_each_word(i)
		set->word[i] &= other->word[i];
}

/**
 * ina_ranks_drop() - difference: remove the ranks of @other from @set
 * @set: the set of ranks
 * @other: the second set
 */
INA_INLINE void ina_ranks_drop(struct ina_ranks *set,
			       const struct ina_ranks *other)
{
	ina_for_each_word(i)
		set->word[i] &= ~other->word[i];
}

/**
 * ina_ranks_overlap() - whether two sets have a rank in common
 * @a: one set
 * @b: the other
 */
INA_INLINE bool ina_ranks_overlap(const struct ina_ranks *a,
				  const struct ina_ranks *b)
{
	u64 both = 0;

	ina_for_each_word(i)
		both |= a->word[i] & b->word[i];
	return both;
}

/**
 * ina_ranks_empty() - whether a set has no rank
 * @set: the set of ranks
 */
INA_INLINE bool ina_ranks_empty(const struct ina_ranks *set)
{
	return !ina_ranks_overlap(set, set);
}

/**
 * ina_ranks_within() - whether one set is a subset of another
 * @part: the supposed subset
 * @whole: the set that is to contain it
 */
INA_INLINE bool ina_ranks_within(const struct ina_ranks *part,
				 const struct ina_ranks *whole)
{
	u64 outside = 0;

	ina_for_each_word(i)
		outside |= part->word[i] & ~whole->word[i];
	return !outside;
}

/**
 * ina_ranks_equal() - whether two sets have the same ranks
 * @a: one set
 * @b: the other
 */
INA_INLINE bool ina_ranks_equal(const struct ina_ranks *a,
				const struct ina_ranks *b)
{
	return ina_ranks_within(a, b) && ina_ranks_within(b, a);
}

/**
 * ina_ranks_count() - how many ranks a set has
 * @set: the set of ranks
 */
INA_INLINE u32 ina_ranks_count(const struct ina_ranks *set)
{
	u32 count = 0;

	ina_for_each_word(i)
		if (!INA_BRANCHES || set->word[i])
			count += ina_count_bits(set->word[i]);
	return count;
}

/**
 * ina_ranks_first() - the lowest rank of a set
 * @set: a set that is not empty
 */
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

/**
 * ina_ranks_pop() - remove and return the lowest rank of a set
 * @set: a set that is not empty
 */
INA_INLINE u8 ina_ranks_pop(struct ina_ranks *set)
{
	u8 rank = ina_ranks_first(set);

	ina_ranks_remove(set, rank);
	return rank;
}

/**
 * ina_ranks_fill() - make a set the ranks from 0 to @size - 1
 * @set: the set of ranks
 * @size: how many ranks, capped at INA_RANKS_MAX
 */
INA_INLINE void ina_ranks_fill(struct ina_ranks *set, u32 size)
{
	ina_ranks_clear(set);
	for (u32 rank = 0; rank < size && rank < INA_RANKS_MAX; rank++)
		ina_ranks_add(set, rank);
}

#endif /* INA_CORE_RANKS_H */
