// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The stream of messages that an allreduce makes, over an owner that combines
 * the words of threads, with any payload size.
 */
#include <errno.h>
#include <kselftest_harness.h>
#include <lib/allreduce.h>
#include <pthread.h>

#include "ranks.h"

#define RANKS 3

static struct rank {
	struct ina_owner owner;
	struct ina_message queue[INA_MESSAGES_MAX];
	size_t posted, done;
	size_t dry; /* times that nothing was left in flight */
	size_t wire_bytes, part_fragments;
	struct ina_channel channel;
	struct ina_call call;
	pthread_t thread;
} ranks[RANKS];

static pthread_barrier_t barrier;
static u8 priority;

static struct ina_message *queued(struct rank *rank, size_t n)
{
	return &rank->queue[n % INA_MESSAGES_MAX];
}

static int post(struct ina_owner *owner, const struct ina_message *m)
{
	struct rank *rank = (struct rank *)owner;

	CHECK(m->offset % INA_RING_ALIGN == 0 && m->bytes % m->width == 0);
	CHECK(m->priority == priority);
	CHECK(m->offset + m->bytes <= owner->ring_bytes);
	for (size_t n = rank->done; n < rank->posted; n++) {
		struct ina_message *other = queued(rank, n);

		CHECK(m->offset + m->bytes <= other->offset ||
		      other->offset + other->bytes <= m->offset);
	}
	rank->dry += rank->posted && rank->posted == rank->done;
	rank->wire_bytes += m->bytes;
	rank->part_fragments += m->bytes % rank->channel.payload_bytes != 0;
	*queued(rank, rank->posted++) = *m;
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

static void combine_message(size_t n)
{
	struct ina_message *m = queued(&ranks[0], n);
	void *sum = ranks[0].owner.ring + m->offset;

	for (int r = 1; r < RANKS; r++) {
		void *words = ranks[r].owner.ring + m->offset;

		CHECK(!memcmp(m, queued(&ranks[r], n), sizeof(*m)));
		for (size_t i = 0; i < m->bytes / m->width; i++)
			ina_put(sum, i, m->width,
				combine(m->op, ina_get_signed(sum, i, m->width),
					ina_get_signed(words, i, m->width)));
	}
	for (int r = 1; r < RANKS; r++)
		memcpy(ranks[r].owner.ring + m->offset, sum, m->bytes);
}

static int wait_oldest(struct ina_owner *owner)
{
	struct rank *rank = (struct rank *)owner;

	CHECK(rank->done < rank->posted);
	pthread_barrier_wait(&barrier);
	if (rank == &ranks[0])
		combine_message(rank->done);
	pthread_barrier_wait(&barrier);
	rank->done++;
	return 0;
}

static void *run(void *argument)
{
	struct rank *rank = argument;

	CHECK(!ina_run_allreduce(&rank->channel, &rank->call));
	CHECK(rank->done == rank->posted);
	return NULL;
}

/* Returns the hash of the result, which it judges if asked to. */
static u64 reduce(const struct tensor *t, u32 payload_bytes, bool judge)
{
	static const struct ina_owner_ops ops = { .post = post,
						  .wait = wait_oldest };
	size_t bytes = tensor_bytes(t);
	u64 hash;

	pthread_barrier_init(&barrier, NULL, RANKS);
	for (int r = 0; r < RANKS; r++) {
		void *values = malloc(bytes);

		tensor_fill(t, r, values);
		ranks[r] = (struct rank){
			.owner.ops = &ops,
			.owner.ring = malloc(INA_PIPELINE_RING_BYTES),
			.owner.ring_bytes = INA_PIPELINE_RING_BYTES,
			.channel = { &ranks[r].owner,
				     r ? ina_vector_ops() : NULL, r, RANKS,
				     payload_bytes },
			.call = { values, values, t->count, t->type, t->op,
				  priority },
		};
		CHECK(!pthread_create(&ranks[r].thread, NULL, run, &ranks[r]));
	}
	for (int r = 0; r < RANKS; r++)
		pthread_join(ranks[r].thread, NULL);
	CHECK(!judge || tensor_is_result(t, ranks[0].call.recv));
	hash = hash_bytes(ranks[0].call.recv, bytes);
	for (int r = 0; r < RANKS; r++) {
		CHECK(hash == hash_bytes(ranks[r].call.recv, bytes));
		free(ranks[r].call.recv);
		free(ranks[r].owner.ring);
	}
	pthread_barrier_destroy(&barrier);
	return hash;
}

static struct tensor sum_of(enum ina_type type, size_t count,
			    enum flavor flavor)
{
	return (struct tensor){ type, INA_SUM, count, flavor, .ranks = RANKS };
}

/* Long enough to use each table of exponents again. */
TEST(bits_do_not_depend_on_the_payload_size)
{
	static const u32 payloads[] = { 1384, 3072, 8 * 1021 };
	struct tensor t = sum_of(INA_FLOAT32, 2200003, GRADIENTS);
	u64 hash = reduce(&t, 1408, true);

	for (size_t i = 0; i < ARRAY_SIZE(payloads); i++)
		EXPECT_EQ(hash, reduce(&t, payloads[i], false));
}

TEST(specials_in_every_chunk_of_several_batches)
{
	struct tensor t = sum_of(INA_FLOAT64, 600001, SPECIALS);

	EXPECT_EQ(reduce(&t, 1408, true), reduce(&t, 3072, false));
}

TEST(the_pipeline_stays_full_and_wastes_little)
{
	struct tensor t = sum_of(INA_FLOAT32, 2 << 20, GRADIENTS);

	reduce(&t, 1408, false);
	EXPECT_EQ(0, ranks[0].dry);
	EXPECT_LT(ranks[0].wire_bytes, tensor_bytes(&t) * 1.003);
	/* The exponents of four batches, and the tensor's end. */
	EXPECT_LE(ranks[0].part_fragments, 5);
}

TEST(no_values_or_a_few_take_one_message)
{
	for (size_t count = 0; count <= 1024 / 4 / RANKS + 1; count++) {
		struct tensor t = sum_of(INA_FLOAT32, count, SPECIALS);

		reduce(&t, 1408, true);
		EXPECT_EQ(count * 4 * RANKS <= 1024, ranks[0].posted == 1);
	}
}

TEST(exponents_and_values_carry_the_priority)
{
	struct tensor t = sum_of(INA_FLOAT32, 100000, GRADIENTS);
	u64 hash = reduce(&t, 1408, false);

	priority = 200;
	EXPECT_EQ(hash, reduce(&t, 1408, false));
}

TEST_HARNESS_MAIN
