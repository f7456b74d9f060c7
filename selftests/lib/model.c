// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/floats/floats.h>

#include <lib/collective/collective.h>

#include "model.h"

struct model_rank model[MODEL_RANKS];

static u8 rings[MODEL_RANKS][INA_PIPELINE_RING_BYTES]
	__attribute__((aligned(64)));
static pthread_barrier_t barrier;

static struct ina_message *queued(struct model_rank *rank, size_t n)
{
	return &rank->queue[n % INA_MESSAGES_MAX];
}

static int post(struct ina_owner *owner, const struct ina_message *m)
{
	struct model_rank *rank = (struct model_rank *)owner;

	CHECK(m->offset % INA_RING_ALIGN == 0 && m->bytes % m->width == 0);
	CHECK(m->priority == rank->args[0].priority);
	CHECK(m->offset + m->bytes <= owner->ring_bytes);
	if (m->kind == INA_KIND_ALLGATHER || m->kind == INA_KIND_REDUCE_SCATTER)
		CHECK(m->bytes % (MODEL_RANKS * INA_BLOCK_ALIGN) == 0);
	for (size_t n = rank->done; n < rank->posted; n++) {
		struct ina_message *other = queued(rank, n);

		CHECK(m->offset + m->bytes <= other->offset ||
		      other->offset + other->bytes <= m->offset);
	}
	rank->messages++;
	rank->rounds += rank->posted == rank->done;
	rank->wire_bytes[m->kind] += m->bytes;
	rank->part_fragments +=
		m->bytes % rank->pipeline.channel.payload_bytes != 0;
	rank->buffers[rank->posted % INA_MESSAGES_MAX] = (struct ina_buffers){};
	*queued(rank, rank->posted++) = *m;
	return 0;
}

static int post_direct(struct ina_owner *owner, const struct ina_message *m,
		       const struct ina_buffers *buffers)
{
	struct model_rank *rank = (struct model_rank *)owner;

	CHECK(owner->direct && buffers->send);
	CHECK(m->kind != INA_KIND_ALLGATHER &&
	      m->kind != INA_KIND_REDUCE_SCATTER);
	/* No message may write what another in flight still reads or writes. */
	for (size_t n = rank->done; buffers->recv && n < rank->posted; n++) {
		struct ina_buffers *other =
			&rank->buffers[n % INA_MESSAGES_MAX];
		size_t bytes = queued(rank, n)->bytes;

		CHECK(!ina_overlap(buffers->recv, m->bytes, other->send,
				   bytes));
		CHECK(!ina_overlap(buffers->recv, m->bytes, other->recv,
				   bytes));
	}
	CHECK(!rank->promised ||
	      rank->promised == m->bytes + buffers->following);
	rank->promised = buffers->following;
	rank->direct_messages++;
	post(owner, m);
	rank->buffers[(rank->posted - 1) % INA_MESSAGES_MAX] = *buffers;
	return 0;
}

static s64 combine(enum ina_word_op op, s64 a, s64 b)
{
	if (op == INA_WORD_SUM)
		return (u64)a + b;
	if (op == INA_WORD_OR)
		return a | b;
	return (op == INA_WORD_MIN) == (a < b) ? a : b;
}

static void combine_floats(const struct ina_message *m, void *to, size_t offset,
			   size_t bytes)
{
	const void *member[MODEL_RANKS];
	struct ina_float_group group = { .member = member,
					 .members = MODEL_RANKS,
					 .divisor = MODEL_RANKS,
					 .type = m->type,
					 .width = m->width,
					 .op = m->op };

	for (int r = 0; r < MODEL_RANKS; r++)
		member[r] = &rings[r][offset];
	ina_floats_combine(to, &group, bytes);
}

/* The @bytes at @offset, which @reducer has, or gets from all. */
static void reduce_at(const struct ina_message *m, int reducer, size_t offset,
		      size_t bytes)
{
	bool gathers = m->kind != INA_KIND_BROADCAST &&
		       m->kind != INA_KIND_ALLGATHER;
	bool spreads = !gathers || m->kind == INA_KIND_ALLREDUCE;
	void *sum = &rings[reducer][offset];

	if (m->type)
		combine_floats(m, sum, offset, bytes);
	for (int r = 0; gathers && !m->type && r < MODEL_RANKS; r++)
		for (size_t i = 0; r != reducer && i < bytes / m->width; i++)
			ina_put(sum, i, m->width,
				combine(m->op, ina_get_signed(sum, i, m->width),
					ina_get_signed(&rings[r][offset], i,
						       m->width)));
	for (int r = 0; spreads && r < MODEL_RANKS; r++)
		if (r != reducer)
			memcpy(&rings[r][offset], sum, bytes);
}

static void combine_message(size_t n)
{
	struct ina_message *m = queued(&model[0], n);
	size_t block = m->bytes / MODEL_RANKS;

	for (int r = 1; r < MODEL_RANKS; r++)
		CHECK(!memcmp(m, queued(&model[r], n), sizeof(*m)));
	if (m->kind != INA_KIND_ALLGATHER && m->kind != INA_KIND_REDUCE_SCATTER)
		reduce_at(m, m->root, m->offset, m->bytes);
	else
		for (int r = 0; r < MODEL_RANKS; r++)
			reduce_at(m, r, m->offset + r * block, block);
}

static bool gets_result(const struct ina_message *m, int rank)
{
	if (m->kind == INA_KIND_ALLREDUCE)
		return true;
	return (m->kind == INA_KIND_REDUCE) == (m->root == rank);
}

/* A direct message's buffers are read as late as they may be. */
static int wait_oldest(struct ina_owner *owner)
{
	struct model_rank *rank = (struct model_rank *)owner;
	struct ina_buffers *own = &rank->buffers[rank->done % INA_MESSAGES_MAX];
	struct ina_message *m = queued(rank, rank->done);

	CHECK(rank->done < rank->posted);
	if (own->send)
		memcpy(owner->ring + m->offset, own->send, m->bytes);
	pthread_barrier_wait(&barrier);
	if (rank == &model[0])
		combine_message(rank->done);
	pthread_barrier_wait(&barrier);
	if (own->send && gets_result(m, rank - model))
		memcpy(own->recv, owner->ring + m->offset, m->bytes);
	rank->done++;
	return 0;
}

static void count_end(void *context)
{
	((struct model_rank *)context)->ended++;
}

void model_open(u32 payload_bytes, bool fixed)
{
	static const struct ina_owner_ops ops = { .post = post,
						  .post_direct = post_direct,
						  .wait = wait_oldest };

	for (int r = 0; r < MODEL_RANKS; r++)
		model[r] = (struct model_rank){
			.owner.ops = &ops,
			.owner.direct = r != 2,
			.owner.ring = rings[r],
			.owner.ring_bytes = sizeof(rings[r]),
			.pipeline.channel = { &model[r].owner,
					      r ? ina_vector_ops() : NULL, r,
					      MODEL_RANKS, payload_bytes,
					      .fixed = fixed },
			.pipeline.ended = count_end,
			.pipeline.context = &model[r],
		};
}

static void *run(void *argument)
{
	struct model_rank *rank = argument;
	struct ina_call calls[MODEL_CALLS];
	char error[INA_ERROR_BYTES];
	size_t begun = 0;

	memset(&rank->ended, 0,
	       sizeof(*rank) - offsetof(struct model_rank, ended));
	for (; begun < MODEL_CALLS && rank->args[begun].count; begun++) {
		CHECK(!ina_call_prepare(&calls[begun], &rank->args[begun],
					rank - model, MODEL_RANKS,
					rank->pipeline.channel.fixed, error));
		CHECK(!ina_post_collective(&rank->pipeline, &calls[begun]));
	}
	while (rank->ended < begun)
		CHECK(!ina_complete_oldest(&rank->pipeline));
	CHECK(rank->done == rank->posted && !rank->promised);
	return NULL;
}

void model_run(void)
{
	pthread_barrier_init(&barrier, NULL, MODEL_RANKS);
	for (int r = 0; r < MODEL_RANKS; r++)
		CHECK(!pthread_create(&model[r].thread, NULL, run, &model[r]));
	for (int r = 0; r < MODEL_RANKS; r++)
		pthread_join(model[r].thread, NULL);
	pthread_barrier_destroy(&barrier);
}
