// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* It works from the labels, and not from the layout that the switch uses. */
#include "sums.h"

static u32 hash(const struct ina_hdr *hdr, u64 salt)
{
	return ina_fold(ina_scramble(hdr->token + hdr->seq * 11ULL) +
			ina_scramble(hdr->tag) + salt);
}

/* Whether a contribution with this hash is zeros, which may come as a header. */
static bool is_zero(u32 hash)
{
	return !(hash >> 26 & 3);
}

/* All 16-bit parts are alike and no sum carries, so the width does not matter. */
static u64 integers(const struct ina_hdr *hdr)
{
	u32 op = INA_DESC_OP(hdr->desc);
	/* No rank sends integers with another operation; a switch takes the least. */
	bool least = op != INA_WORD_SUM && op != INA_WORD_MAX &&
		     op != INA_WORD_OR;
	u64 word = least ? 127 : 0;
	struct ina_ranks left = hdr->ranks;

	while (!ina_ranks_empty(&left)) {
		u32 bits = hash(hdr, ina_ranks_pop(&left));
		u64 own = is_zero(bits) ? 0 : 1 + bits % 127;

		word = op == INA_WORD_SUM ? word + own :
		       least		  ? ina_min(word, own) :
		       op == INA_WORD_MAX ? ina_max(word, own) :
					    word | own;
	}
	return word * 0x0001000100010001;
}

/* A bit for each rank that shares @depth groups with @rank, and for itself. */
static u32 group_of(const struct groups *groups, u32 rank, u32 depth)
{
	u32 set = 1U << rank;

	for (u32 other = 0; other < groups->ranks; other++)
		if (ina_labels_shared(&groups->labels[rank],
				      &groups->labels[other]) >= depth)
			set |= 1U << other;
	return set;
}

bool sums_is_group(const struct groups *groups, const struct ina_ranks *set)
{
	struct ina_ranks all;

	ina_ranks_fill(&all, groups->ranks);
	if (ina_ranks_empty(set) || !ina_ranks_within(set, &all))
		return false;
	for (u32 depth = 0; depth <= INA_GROUP_LEVELS + 1; depth++)
		if (group_of(groups, ina_ranks_first(set), depth) ==
		    set->word[0])
			return true;
	return false;
}

/* Of either sign and many sizes, so that another order gives other bits. */
static float float_of(const struct ina_hdr *hdr, u64 salt)
{
	u32 bits = (hash(hdr, salt) & 0x83ffffff) | 0x3c000000;
	float value;

	memcpy(&value, &bits, sizeof(value));
	return is_zero(hash(hdr, (u32)salt)) ? 0 : value;
}

/* Each rank's place holds the sum of the largest group so far that it leads. */
static float group_sum(const struct groups *groups, const struct ina_hdr *hdr,
		       u32 set, u64 element)
{
	float sum[SUMS_RANKS_MAX] = {};
	u32 leaders = set;

	for (u32 rank = 0; rank < groups->ranks; rank++)
		sum[rank] = float_of(hdr, element << 32 | rank);
	for (u32 depth = INA_GROUP_LEVELS + 1; depth--;) {
		for (u32 left = leaders; left; left &= left - 1) {
			u32 rank = __builtin_ctz(left);
			u32 first = __builtin_ctz(
				group_of(groups, rank, depth) & set);

			if (first == rank)
				continue;
			sum[first] += sum[rank];
			leaders &= ~(1U << rank);
		}
	}
	return sum[__builtin_ctz(set)];
}

/* Ranks that are no group get words that no addition gives. */
static void floats(const struct groups *groups, const struct ina_hdr *hdr,
		   const struct ina_ranks *set, union granule *granule)
{
	bool group = sums_is_group(groups, set);

	if (INA_DESC_OP(hdr->desc) != INA_WORD_SUM ||
	    INA_DESC_WIDTH(hdr->desc) != sizeof(float))
		return;
	for (u32 i = 0; i < INA_GRANULE / sizeof(float); i++)
		granule->value[i] =
			group ? group_sum(groups, hdr, set->word[0], i) :
				float_of(hdr, ~set->word[0]);
}

union granule sums_granule(const struct groups *groups,
			   const struct ina_hdr *hdr)
{
	union granule granule = {};
	struct ina_ranks all;

	ina_ranks_fill(&all, groups->ranks);
	if (hdr->type == INA_PKT_RESULT)
		floats(groups, hdr, &all, &granule);
	if (hdr->type != INA_PKT_CONTRIBUTION)
		return granule;
	if (ina_is_ordered(hdr->desc))
		floats(groups, hdr, &hdr->ranks, &granule);
	else
		ina_for_each_quad(i)
			granule.word[i] = integers(hdr);
	return granule;
}
