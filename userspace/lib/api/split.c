// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * ina_split(). Each group is a job of its own, which uses the parent's
 * allgather as its exchange. Groups may need different exchanges, so all ranks
 * of the parent go through rounds together: they tell how many bytes they want,
 * gather the most that any does, and stop when none wants any.
 */
#include <errno.h>
#include <stdlib.h>

#include "comm.h"
#include "util/text.h"

struct choice {
	s32 color;
	s32 key;
};

struct split {
	struct ina_comm *parent;
	int parent_error;
	int size;
	int members[INA_RANKS_MAX]; /* their ranks in the parent, in order */
	u64 wanted[INA_RANKS_MAX]; /* in this round: bytes plus 1, or 0 */
	size_t stride;
	u8 *gathered;
};

/* Fills s->members, and returns this rank's index among them. */
static int find_members(struct split *s, const struct choice *all)
{
	int me = ina_rank(s->parent), own = 0;

	for (int rank = 0; rank < ina_size(s->parent); rank++) {
		int i = s->size;

		if (all[rank].color != all[me].color)
			continue;
		for (; i && all[s->members[i - 1]].key > all[rank].key; i--)
			s->members[i] = s->members[i - 1];
		s->members[i] = rank;
		s->size++;
	}
	while (s->members[own] != me)
		own++;
	return own;
}

static int gather(struct split *s, const void *mine, size_t bytes)
{
	u8 *own;

	free(s->gathered);
	s->gathered = calloc(ina_size(s->parent), s->stride);
	if (!s->gathered) {
		/* The others are in this round already, and cannot finish it. */
		ina_abort(s->parent);
		return -ECONNABORTED;
	}
	own = s->gathered + ina_rank(s->parent) * s->stride;
	if (mine)
		memcpy(own, mine, bytes);
	return ina_allgather(s->parent, own, s->gathered, s->stride);
}

/*
 * One round. With a NULL @mine this rank takes part only for the other groups'
 * sake. Leaves a stride of 0 if all ranks did that.
 */
static int exchange_round(struct split *s, const void *mine, size_t bytes)
{
	u64 want = mine ? bytes + 1 : 0;
	int err = s->parent_error ?:
				    ina_allgather(s->parent, &want, s->wanted,
						  sizeof(want));

	s->stride = 0;
	for (int rank = 0; !err && rank < ina_size(s->parent); rank++)
		s->stride = ina_max(s->stride, s->wanted[rank]);
	if (s->stride)
		err = gather(s, mine, bytes);
	s->parent_error = err;
	return err;
}

static int exchange(void *context, const void *mine, void *all, size_t bytes)
{
	struct split *s = context;
	int err = exchange_round(s, mine, bytes);

	for (int i = 0; !err && i < s->size; i++) {
		if (s->wanted[s->members[i]] != bytes + 1)
			return -ECONNABORTED;
		memcpy(all + i * bytes, s->gathered + s->members[i] * s->stride,
		       bytes);
	}
	return err;
}

static int join_group(struct split *s, const struct choice *all,
		      struct ina_comm **group)
{
	struct ina_comm *parent = s->parent;
	struct ina_options options = { .rank = find_members(s, all),
				       .exchange = exchange,
				       .exchange_arg = s,
				       .timeout_ms =
					       parent->env.config.timeout_ms };
	int err;

	options.size = s->size;
	options.floats = parent->channel.fixed ? INA_FLOATS_FIXED :
						 INA_FLOATS_NATIVE;
	err = ina_init_with(group, &options, sizeof(options));
	ina_comm_lock();
	if (!err) {
		(*group)->priority = parent->priority;
		(*group)->precision = parent->precision;
	} else if (!s->parent_error) {
		ina_explain(ina_comm_error(parent), err, "ina_split: %s",
			    ina_thread_error());
	}
	ina_comm_unlock();
	return err;
}

int ina_split(struct ina_comm *comm, int color, int key,
	      struct ina_comm **group)
{
	struct choice mine = { color, key }, all[INA_RANKS_MAX];
	struct split s = { .parent = comm };
	int err;

	if (!comm)
		return ina_no_comm(__func__);
	if (!group) {
		ina_comm_lock();
		ina_explain(ina_comm_error(comm), 0,
			    "ina_split: group is NULL");
		ina_comm_unlock();
		return -EINVAL;
	}
	*group = NULL;
	err = ina_allgather(comm, &mine, all, sizeof(mine));
	if (err)
		return err;
	if (color >= 0)
		err = join_group(&s, all, group);
	while (!exchange_round(&s, NULL, 0) && s.stride)
		continue;
	free(s.gathered);
	if (!s.parent_error)
		return err;
	ina_destroy(*group);
	*group = NULL;
	return s.parent_error;
}
