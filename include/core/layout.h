/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The order in which floats are added. Ranks form groups, and groups larger
 * ones, up to the whole job. A group's members are added in one pass, in the
 * order of their lowest ranks. Switches and reducers both use this file, so
 * their sums have the same bits.
 *
 * A layout lines the ranks up so that every group is a run of positions, and
 * says of each two neighbours how many groups below the whole job they share:
 *
 *	rank		0   2   4   1   3   5		racks {0, 2, 4}, {1, 3}
 *	shared		  1   1   0   1   0		and rank 5 alone
 */
#ifndef INA_CORE_LAYOUT_H
#define INA_CORE_LAYOUT_H

#include <core/floats/floats.h>
#include <core/packet.h>

/**
 * ina_is_ordered() - whether a message's words must be combined in the agreed order
 * @desc: the message descriptor
 *
 * Return: true for floats, unless the message only copies them.
 */
INA_INLINE bool ina_is_ordered(u32 desc)
{
	u32 kind = INA_DESC_KIND(desc);

	return desc & INA_DESC_FLOAT && kind != INA_KIND_BROADCAST &&
	       kind != INA_KIND_ALLGATHER &&
	       kind != INA_KIND_PIPELINED_BROADCAST;
}

/* Positions in a layout: one rank, or a whole group. */
struct ina_positions {
	u16 first, count;
};

/* How many groups the positions @at and @at + 1 share. */
INA_INLINE u32 ina_layout_shared(const struct ina_layout *layout, u8 at)
{
	return layout->shared[at / 2] >> at % 2 * 4 & 15;
}

/**
 * ina_labels_shared() - how many nested groups two ranks have in common
 * @a: one rank's groups, the outermost first
 * @b: the other's
 *
 * Return: 0 to INA_GROUP_LEVELS.
 */
u32 ina_labels_shared(const struct ina_labels *a, const struct ina_labels *b);

/**
 * ina_layout_make() - line up a job's ranks by their groups
 * @layout: gets the result
 * @labels: for each rank, the groups that it says it is in
 * @ranks: the number of ranks that send
 */
void ina_layout_make(struct ina_layout *layout, const struct ina_labels *labels,
		     u32 ranks);

/**
 * ina_layout_valid() - check a layout that came from outside
 * @layout: the layout
 * @ranks: the number of ranks that send
 *
 * Return: true if each rank has a position of its own, below @ranks.
 */
bool ina_layout_valid(const struct ina_layout *layout, u32 ranks);

/**
 * ina_layout_find() - find the positions of a set of ranks
 * @layout: a valid layout
 * @ranks: the number of ranks that send
 * @set: not empty, and only of ranks below @ranks
 * @span: gets the positions
 *
 * Return: true if @set is one rank or one whole group.
 */
INA_INLINE bool ina_layout_find(const struct ina_layout *layout, u32 ranks,
				const struct ina_ranks *set,
				struct ina_positions *span)
{
	u32 first = INA_RANKS_MAX, last = 0, count = 0, inside = ~0U;

	ina_for_each_word(i) {
		for (u64 word = set->word[i]; word; word &= word - 1) {
			u32 at =
				layout->position[64 * i + __builtin_ctzll(word)];

			first = ina_min(first, at);
			last = ina_max(last, at);
			count++;
		}
	}
	*span = (struct ina_positions){ first, count };
	if (count == 1)
		return true;
	if (last - first + 1 != count)
		return false;
	for (u32 at = first; at < last; at++)
		inside = ina_min(inside, ina_layout_shared(layout, at));
	return (!first || ina_layout_shared(layout, first - 1) < inside) &&
	       (last + 1 == ranks || ina_layout_shared(layout, last) < inside);
}

/* The contributions to one fragment, gathered to be added. Too large for a stack. */
struct ina_operands {
	const struct ina_layout *layout;
	u32 ranks; /* the number of ranks that send */
	u32 desc, len;
	struct ina_positions whole; /* the group that is to be added */
	const void *keep; /* an operand that must not be overwritten, or NULL */
	void *payload[INA_RANKS_MAX]; /* by position */
	u16 count[INA_RANKS_MAX]; /* how many ranks each payload sums */
	const void *member[INA_RANKS_MAX];
	u8 shift[INA_RANKS_MAX];
};

/**
 * ina_operands_begin() - start gathering the contributions to one fragment
 * @sum: gets the empty state
 * @layout: the layout
 * @ranks: the number of ranks that send
 * @whole: the positions of the group to be added
 * @desc: the message descriptor
 * @len: the payload's length in bytes
 */
INA_INLINE void ina_operands_begin(struct ina_operands *sum,
				   const struct ina_layout *layout, u32 ranks,
				   struct ina_positions whole, u32 desc,
				   u32 len)
{
	sum->layout = layout;
	sum->ranks = ranks;
	sum->whole = whole;
	sum->desc = desc;
	sum->len = len;
	sum->keep = NULL;
	for (u32 i = 0; i < whole.count; i++)
		sum->count[(u8)(whole.first + i)] = 0;
}

/**
 * ina_operands_put() - supply one contribution
 * @sum: the operands
 * @span: the positions of the ranks in it
 * @payload: its words, which ina_operands_add() may overwrite
 *
 * A group's sum replaces any of its members that are supplied too.
 */
INA_INLINE void ina_operands_put(struct ina_operands *sum,
				 struct ina_positions span, void *payload)
{
	if (span.count <= sum->count[(u8)span.first])
		return;
	sum->payload[(u8)span.first] = payload;
	sum->count[(u8)span.first] = span.count;
}

/*
 * Adds the run of operands from position @first on that share a group at @depth,
 * and returns the position after them. The sum replaces them, or goes to @to if it
 * is the whole group's.
 *
 * For a mean, a subgroup's sum is divided by a power of two and not by its size, so
 * that it cannot overflow and loses no bits.
 */
INA_INLINE u32 ina_operands_add_run(struct ina_operands *sum, u32 first,
				    u32 depth, void *to)
{
	u32 end = sum->whole.first + sum->whole.count, at = first;
	struct ina_float_group group = {
		.member = sum->member,
		.type = INA_DESC_TYPE(sum->desc),
		.width = INA_DESC_WIDTH(sum->desc),
		.op = INA_DESC_OP(sum->desc),
	};

	do {
		sum->member[group.members] = sum->payload[at];
		sum->shift[group.members++] = ina_log2_up(sum->count[at]);
		at += sum->count[at];
	} while (at < end && ina_layout_shared(sum->layout, at - 1) == depth);
	if (group.members == 1)
		return at;
	if (at - first > group.members)
		group.shift = sum->shift;
	group.divisor = at - first == sum->ranks ?
				sum->ranks :
				1U << ina_log2_up(at - first);
	if (at - first < sum->whole.count)
		to = (void *)sum->member[sum->member[0] == sum->keep];
	ina_floats_combine(to, &group, sum->len);
	sum->payload[first] = to;
	sum->count[first] = at - first;
	return at;
}

/**
 * ina_operands_add() - add the whole group, the innermost groups first
 * @sum: the operands
 * @to: gets the sum
 *
 * Operands are overwritten with partial sums, except @sum->keep.
 *
 * Return: false, with nothing added, if a rank is missing.
 */
INA_INLINE bool ina_operands_add(struct ina_operands *sum, void *to)
{
	u32 first = sum->whole.first, end = first + sum->whole.count;
	u32 depth = 0, at;

	for (at = first; at < end && sum->count[at]; at += sum->count[at])
		if (at > first)
			depth = ina_max(depth,
					ina_layout_shared(sum->layout, at - 1));
	if (at != end)
		return false;
	for (; sum->count[first] < sum->whole.count; depth--)
		for (at = first; at < end;)
			at = ina_operands_add_run(sum, at, depth, to);
	if (sum->payload[first] != to)
		__builtin_memmove(to, sum->payload[first], sum->len);
	return true;
}

#endif /* INA_CORE_LAYOUT_H */
