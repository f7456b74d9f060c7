// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A host's floats are one group, added in one pass in the order of the job's
 * ranks, whatever the local order. The flow then adds the hosts' sums.
 *
 * A mean is divided in steps, so that no sum on the way can overflow:
 *
 *	hosts	each host divides by	the flow takes	then
 *	even	its number of ranks	the mean
 *	uneven	P			the sum		times P / n
 *
 * n is the job's size, and P the least power of two that is at least n.
 * Dividing by P is exact down to the denormals, so an element is rounded at
 * most n times.
 */
#include <core/floats/floats.h>

#include "floats.h"

static bool is_uneven_mean(const struct ina_shm *shm,
			   const struct ina_message *message)
{
	return message->op == INA_WORD_MEAN && !shm->even;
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

/* Slices begin on cache lines, so that no two ranks write the same one. */
static size_t slice_start(size_t bytes, u32 slice, u32 slices)
{
	return slice == slices ?
		       bytes :
		       bytes / INA_RING_ALIGN * slice / slices * INA_RING_ALIGN;
}

void ina_shm_sum_slice(struct ina_shm *shm, const struct ina_message *message,
		       u32 slice, u32 slices)
{
	size_t start = slice_start(message->bytes, slice, slices);
	size_t end = slice_start(message->bytes, slice + 1, slices);
	const void *member[INA_RANKS_MAX];
	struct ina_float_group group =
		group_for(message, member, shm->local_size);

	for (u32 i = 0; i < shm->local_size; i++)
		member[i] = ina_shm_ring(shm, shm->by_rank[i]) +
			    message->offset + start;
	group.divisor = shm->even ? shm->local_size :
				    1U << ina_log2_up(shm->roster.size);
	ina_floats_combine(shm->sums + message->offset + start, &group,
			   end - start);
}

u8 ina_shm_flow_op(const struct ina_shm *shm, const struct ina_message *message)
{
	return is_uneven_mean(shm, message) ? INA_WORD_SUM : message->op;
}

void ina_shm_finish_mean(const struct ina_shm *shm,
			 const struct ina_message *message, void *words)
{
	const void *sum = words;
	struct ina_float_group group = group_for(message, &sum, 1);
	u8 shift = ina_log2_up(shm->roster.size);

	if (!is_uneven_mean(shm, message))
		return;
	group.shift = &shift;
	group.divisor = shm->roster.size;
	ina_floats_combine(words, &group, message->bytes);
}
