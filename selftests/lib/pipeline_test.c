// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The stream of messages that collectives make, with any payload size. */
#include <kselftest_harness.h>

#include "model.h"
#include "order.h"

#define RANKS MODEL_RANKS

static u8 *values[RANKS];
static int priority;
static bool fixed;

static struct tensor sum_of(enum ina_type type, size_t count,
			    enum flavor flavor)
{
	return (struct tensor){ type,	INA_SUM,	count,
				flavor, .ranks = RANKS, .fixed = fixed };
}

/* Each rank's whole tensor, and a collective in place on it. */
static void prepare(const struct tensor *t, enum ina_kind kind)
{
	size_t parts = kind == INA_REDUCE_SCATTER ? RANKS : 1;

	for (int r = 0; r < RANKS; r++) {
		free(values[r]);
		values[r] = malloc(tensor_bytes(t));
		tensor_fill(t, r, values[r]);
		model[r].args[0] = (struct ina_collective){
			kind,
			t->type,
			t->op,
			.root = 1,
			.send = values[r],
			.recv = values[r] + r % parts * tensor_bytes(t) / parts,
			.count = t->count / parts,
			.priority = priority,
			.precision = t->precision,
		};
	}
}

/* Returns the hash of the result, which all ranks must have. */
static u64 run_allreduce(const struct tensor *t)
{
	model_run();
	for (int r = 1; r < RANKS; r++)
		CHECK(!memcmp(values[0], values[r], tensor_bytes(t)));
	return hash_bytes(values[0], tensor_bytes(t));
}

static u64 reduce(const struct tensor *t, u32 payload_bytes, bool judge)
{
	u64 hash;

	model_open(payload_bytes, t->fixed);
	prepare(t, INA_ALLREDUCE);
	hash = run_allreduce(t);
	CHECK(!judge || tensor_is_result(t, values[0]));
	CHECK(!judge || tensor_is_ordered_sum(t, values[0]));
	return hash;
}

static u64 reduce_scatter(const struct tensor *t, u32 payload_bytes)
{
	size_t part = tensor_bytes(t) / RANKS;

	model_open(payload_bytes, t->fixed);
	prepare(t, INA_REDUCE_SCATTER);
	model_run();
	for (int r = 1; r < RANKS; r++)
		memcpy(values[0] + r * part, values[r] + r * part, part);
	return hash_bytes(values[0], tensor_bytes(t));
}

static u64 reduce_to_root(const struct tensor *t)
{
	model_open(1408, t->fixed);
	prepare(t, INA_REDUCE);
	model_run();
	return hash_bytes(values[1], tensor_bytes(t));
}

FIXTURE(floats){};

FIXTURE_VARIANT(floats)
{
	bool fixed;
};

FIXTURE_VARIANT_ADD(floats, native){ false };
FIXTURE_VARIANT_ADD(floats, fixed){ true };

FIXTURE_SETUP(floats)
{
	fixed = variant->fixed;
}

FIXTURE_TEARDOWN(floats)
{
}

/* Long enough to use each table of exponents again. */
TEST_F(floats, bits_do_not_depend_on_the_payload_size)
{
	static const u32 payloads[] = { 1376, 3072, 32 * 251 };
	struct tensor t = sum_of(INA_FLOAT32, 1100003, GRADIENTS);
	u64 hash = reduce(&t, 1408, true);

	for (size_t i = 0; i < ARRAY_SIZE(payloads); i++)
		EXPECT_EQ(hash, reduce(&t, payloads[i], false));
}

TEST_F(floats, specials_in_every_chunk_of_several_batches)
{
	struct tensor t = sum_of(INA_FLOAT64, RANKS * 170001, SPECIALS);
	u64 hash = reduce(&t, 1408, true);

	EXPECT_EQ(hash, reduce(&t, 3072, false));
	EXPECT_EQ(hash, reduce_scatter(&t, 1376));
}

TEST_F(floats, reduce_and_reduce_scatter_give_the_bits_of_allreduce)
{
	static const size_t parts[] = { 1, 13, 100, 256, 1031 };
	struct tensor t = { .ranks = RANKS, .fixed = fixed };

	for (t.type = 0; t.type < INA_TYPES; t.type++)
		for (size_t i = 0; i < INA_OPS * ARRAY_SIZE(parts) * 3; i++) {
			u64 hash;

			t.op = i % INA_OPS;
			t.precision = 16 << i / INA_OPS % 3;
			t.count = RANKS * parts[i / INA_OPS / 3];
			t.flavor = scramble(++t.seed) % FLAVORS;
			hash = reduce(&t, 1408, true);
			ASSERT_EQ(hash, reduce_scatter(&t, 1408));
			ASSERT_EQ(hash, reduce_to_root(&t));
		}
}

/* Sums are larger than their terms, so scanning one would show in the bits. */
TEST(in_place_a_block_across_two_parts_keeps_its_exponent)
{
	struct tensor t = sum_of(INA_FLOAT32, RANKS * 800101, ZEROS);
	size_t seam = t.count / RANKS;
	float *one;

	t.precision = 16;
	model_open(1376, true);
	prepare(&t, INA_REDUCE_SCATTER);
	for (int r = 0; r < RANKS; r++) {
		one = (float *)values[r];
		one[seam - 1] = 0x1p-13f;
		one[seam] = 0.75f;
	}
	model_run();
	one = (float *)values[0];
	EXPECT_TRUE(one[seam - 1] == RANKS * 0x1p-13f);
}

TEST(in_fixed_point_the_pipeline_stays_full_and_wastes_little)
{
	struct tensor t = sum_of(INA_FLOAT32, RANKS << 18, GRADIENTS);
	size_t bytes = tensor_bytes(&t), *wire = model[0].wire_bytes;

	t.fixed = true;
	reduce(&t, 1408, false);
	EXPECT_EQ(1, model[0].rounds);
	EXPECT_LT(wire[INA_KIND_ALLREDUCE], bytes * 1.003);
	/* The exponents of two batches, and the tensor's end. */
	EXPECT_LE(model[0].part_fragments, 3);

	reduce_scatter(&t, 1408);
	EXPECT_EQ(1, model[0].rounds);
	EXPECT_EQ(bytes, wire[INA_KIND_REDUCE_SCATTER]);
	EXPECT_LT(wire[INA_KIND_ALLREDUCE], bytes * 0.003);

	t.precision = 16;
	reduce_to_root(&t);
	EXPECT_EQ(bytes / 2, wire[INA_KIND_REDUCE]);
	EXPECT_LT(wire[INA_KIND_ALLREDUCE], bytes * 0.003);
}

TEST(native_floats_send_their_own_bytes_in_whole_blocks)
{
	struct tensor t = sum_of(INA_FLOAT16, 8 * 44 * 1408 + 1, GRADIENTS);

	for (; t.type < INA_TYPES; t.type++) {
		reduce(&t, 1408, false);
		EXPECT_EQ(1, model[0].rounds);
		EXPECT_EQ(tensor_bytes(&t),
			  model[0].wire_bytes[INA_KIND_ALLREDUCE]);
		EXPECT_EQ(ina_formats[t.type].bytes + 1, model[0].messages);
		EXPECT_EQ(1, model[0].part_fragments);
	}
}

TEST(only_values_that_need_no_conversion_are_direct)
{
	static const struct {
		struct tensor t;
		bool direct;
	} cases[] = {
		{ { INA_FLOAT32, .op = INA_SUM }, true },
		{ { INA_BFLOAT16, .op = INA_AVG }, true },
		{ { INA_FLOAT16, .op = INA_SUM, .precision = 16 }, true },
		{ { INA_INT64, .op = INA_MIN, .fixed = true }, true },
		{ { INA_FLOAT32, .op = INA_SUM, .precision = 16 }, false },
		{ { INA_FLOAT32, .op = INA_SUM, .fixed = true }, false },
		{ { INA_FLOAT32, .op = INA_MAX }, false },
		{ { INA_INT32, .op = INA_AVG }, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct tensor t = cases[i].t;

		t.count = 300;
		t.ranks = RANKS;
		reduce(&t, 1408, true);
		EXPECT_EQ(cases[i].direct, model[0].direct_messages);
	}
}

TEST(a_broadcast_is_direct_if_its_length_is_even)
{
	static u8 data[RANKS][600002];

	for (size_t count = 600000; count < sizeof(*data); count++) {
		model_open(1408, false);
		for (int r = 0; r < RANKS; r++) {
			memset(data[r], r, sizeof(*data));
			model[r].args[0] = (struct ina_collective){
				INA_BROADCAST, .root = 1, .recv = data[r],
				.count = count
			};
		}
		model_run();
		EXPECT_EQ(count % 2 ? 0 : 2, model[0].direct_messages);
		for (int r = 0; r < RANKS; r++) {
			EXPECT_EQ(0, memcmp(data[r], data[1], count));
			EXPECT_EQ(r, data[r][count]);
		}
	}
}

/* The first call is a direct sum or a mean through the ring, from 0 to 1. */
TEST(a_direct_call_waits_to_write_a_buffer_that_an_earlier_one_uses)
{
	static s32 data[RANKS][3][10];

	for (int i = 0; i < 4; i++) {
		int target = i % 2;

		model_open(1408, false);
		for (int r = 0; r < RANKS; r++) {
			data[r][0][9] = 1;
			data[r][2][9] = 5;
			model[r].args[0] = (struct ina_collective){
				.op = i / 2 ? INA_AVG : INA_SUM,
				.send = data[r][0],
				.recv = data[r][1],
				.count = 10,
			};
			model[r].args[1] = (struct ina_collective){
				.send = data[r][2],
				.recv = data[r][target],
				.count = 10,
			};
		}
		model_run();
		EXPECT_EQ(2, model[0].rounds);
		EXPECT_EQ(1, model[2].rounds);
		EXPECT_EQ(5 * RANKS, data[0][target][9]);
	}
}

TEST(collectives_overlap_unless_one_needs_the_result_of_another)
{
	static s32 data[RANKS][2][100000];

	for (size_t second = 0; second < 2; second++) {
		model_open(1408, false);
		for (int r = 0; r < RANKS; r++)
			for (size_t i = 0; i < 2; i++) {
				data[r][i][99999] = 1;
				model[r].args[i] = (struct ina_collective){
					.send = data[r][i * second],
					.recv = data[r][i],
					.count = 100000,
				};
			}
		model_run();
		EXPECT_EQ(second ? 1 : 2, model[0].rounds);
		EXPECT_EQ(second ? RANKS : RANKS * RANKS, data[0][1][99999]);
	}
}

TEST_F(floats, all_messages_carry_the_priority)
{
	struct tensor t = sum_of(INA_FLOAT32, 100000, GRADIENTS);
	u64 hash = reduce(&t, 1408, false);

	priority = 200;
	EXPECT_EQ(hash, reduce(&t, 1408, false));
}

TEST_HARNESS_MAIN
