// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Float sums and means of ranks that share a host. A host is one group, added in
 * one pass in the order of its ranks, whatever their seats. The flow then adds
 * the hosts' sums.
 *
 * A mean is divided in steps, so that no sum on the way can overflow:
 *
 *	hosts	each host divides by	the flow takes	then
 *	even	its number of ranks	the mean
 *	uneven	P			the sum		times P / n
 *
 * n is the job's size, and P the least power of two that is at least n. Dividing
 * by P is exact down to the denormals, so an element is rounded at most n times.
 */
#include <core/floats/floats.h>

#include "internal.h"

static bool is_uneven_mean(const struct ina_local *local,
			   const struct ina_message *message)
{
	return message->op == INA_WORD_MEAN && !local->even;
}

static struct ina_float_group group_for(const struct ina_message *message,
					const void *const *member, u32 members)
{
	return (struct ina_float_group){
		.member = member,
		.members = members,
		.type = message->type,
		.width = message->width,
		.op = message->op,
	};
}

/* Slices begin on cache lines, so that no two seats write the same one. */
static size_t slice_start(size_t bytes, u32 slice, u32 slices)
{
	return slice == slices ?
		       bytes :
		       bytes / INA_RING_ALIGN * slice / slices * INA_RING_ALIGN;
}

void ina_local_sum_slice(struct ina_local *local,
			 const struct ina_message *message, u32 slice,
			 u32 slices)
{
	size_t start = slice_start(message->bytes, slice, slices);
	size_t end = slice_start(message->bytes, slice + 1, slices);
	const void *member[INA_RANKS_MAX];
	struct ina_float_group group = group_for(message, member, local->seats);

	for (u32 i = 0; i < local->seats; i++)
		member[i] = ina_local_ring(local, local->by_rank[i]) +
			    message->offset + start;
	group.divisor = local->even ? local->seats :
				      1U << ina_log2_up(local->roster.size);
	ina_floats_combine(local->sums + message->offset + start, &group,
			   end - start);
}

u8 ina_local_flow_op(const struct ina_local *local,
		     const struct ina_message *message)
{
	return is_uneven_mean(local, message) ? INA_WORD_SUM : message->op;
}

void ina_local_finish_mean(const struct ina_local *local,
			   const struct ina_message *message, void *words)
{
	const void *sum = words;
	struct ina_float_group group = group_for(message, &sum, 1);
	u8 shift = ina_log2_up(local->roster.size);

	if (!is_uneven_mean(local, message))
		return;
	group.shift = &shift;
	group.divisor = local->roster.size;
	ina_floats_combine(words, &group, message->bytes);
}
