// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The stream of messages that collectives make, with any payload size. */
#include <kselftest_harness.h>
#include <math.h>

#include "model.h"

#define RANKS MODEL_RANKS

static u8 *values[RANKS];
static int priority;

static struct tensor sum_of(enum ina_type type, size_t count,
			    enum flavor flavor)
{
	return (struct tensor){ type, INA_SUM, count, flavor, .ranks = RANKS };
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

	model_open(payload_bytes);
	prepare(t, INA_ALLREDUCE);
	hash = run_allreduce(t);
	CHECK(!judge || tensor_is_result(t, values[0]));
	return hash;
}

static u64 reduce_scatter(const struct tensor *t, u32 payload_bytes)
{
	size_t part = tensor_bytes(t) / RANKS;

	model_open(payload_bytes);
	prepare(t, INA_REDUCE_SCATTER);
	model_run();
	for (int r = 1; r < RANKS; r++)
		memcpy(values[0] + r * part, values[r] + r * part, part);
	return hash_bytes(values[0], tensor_bytes(t));
}

static u64 reduce_to_root(const struct tensor *t)
{
	model_open(1408);
	prepare(t, INA_REDUCE);
	model_run();
	return hash_bytes(values[1], tensor_bytes(t));
}

/* Long enough to use each table of exponents again. */
TEST(bits_do_not_depend_on_the_payload_size)
{
	static const u32 payloads[] = { 1384, 3072, 8 * 1021 };
	struct tensor t = sum_of(INA_FLOAT32, 900003, GRADIENTS);
	u64 hash = reduce(&t, 1408, true);

	for (size_t i = 0; i < ARRAY_SIZE(payloads); i++)
		EXPECT_EQ(hash, reduce(&t, payloads[i], false));
}

TEST(specials_in_every_chunk_of_several_batches)
{
	struct tensor t = sum_of(INA_FLOAT64, RANKS * 100001, SPECIALS);
	u64 hash = reduce(&t, 1408, true);

	EXPECT_EQ(hash, reduce(&t, 3072, false));
	EXPECT_EQ(hash, reduce_scatter(&t, 1384));
}

TEST(reduce_and_reduce_scatter_give_the_bits_of_allreduce)
{
	static const size_t parts[] = { 1, 13, 100, 256, 1031 };
	struct tensor t = { .ranks = RANKS };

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
	struct tensor t = sum_of(INA_FLOAT32, RANKS * 400101, ZEROS);
	size_t seam = t.count / RANKS;
	float *one;

	t.precision = 16;
	model_open(1384);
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

TEST(the_pipeline_stays_full_and_wastes_little)
{
	struct tensor t = sum_of(INA_FLOAT32, RANKS << 18, GRADIENTS);
	size_t bytes = tensor_bytes(&t), *wire = model[0].wire_bytes;

	reduce(&t, 1408, false);
	EXPECT_EQ(1, model[0].rounds);
	EXPECT_LT(wire[INA_KIND_ALLREDUCE], bytes * 1.003);
	/* The exponents of three batches, and the tensor's end. */
	EXPECT_LE(model[0].part_fragments, 4);

	reduce_scatter(&t, 1408);
	EXPECT_EQ(1, model[0].rounds);
	EXPECT_EQ(bytes, wire[INA_KIND_REDUCE_SCATTER]);
	EXPECT_LT(wire[INA_KIND_ALLREDUCE], bytes * 0.003);

	t.precision = 16;
	reduce_to_root(&t);
	EXPECT_EQ(bytes / 2, wire[INA_KIND_REDUCE]);
	EXPECT_LT(wire[INA_KIND_ALLREDUCE], bytes * 0.003);
}

TEST(a_few_values_take_one_message)
{
	for (size_t count = 1; count <= 1024 / 4 / RANKS + 1; count++) {
		struct tensor t = sum_of(INA_FLOAT32, count, SPECIALS);

		reduce(&t, 1408, true);
		EXPECT_EQ(count * 4 * RANKS <= 1024, model[0].messages == 1);
	}
}

/* Each block's largest value is 2^@exponent, on rank 2. */
static u64 sum_scaled(struct tensor *t, int exponent, float odd_one)
{
	prepare(t, INA_ALLREDUCE);
	for (int r = 0; r < RANKS; r++) {
		float *one = (float *)values[r];

		for (size_t i = 0; i < t->count; i++)
			one[i] = ldexpf(r == 2 && i % 256 == 0 ? 1 :
								 one[i] / 256,
					exponent);
		one[1] = r ? one[1] : odd_one;
	}
	return run_allreduce(t);
}

TEST(a_prediction_saves_a_round_and_changes_no_bit)
{
	static const struct {
		int exponent;
		float odd_one;
		size_t rounds;
	} steps[] = {
		{ 0, 0, 2 },	    { 0, 0, 1 },   { 0, 0, 1 },
		{ 2, 0, 2 },	    { 2, 0, 2 },   { 2, 0, 1 },
		{ 1, 0, 2 },	    { 1, 0, 2 },   { 1, NAN, 2 },
		{ 1, INFINITY, 2 }, { 1, 0, 1 },   { 9, 0, 3 },
		{ 9, 0, 2 },	    { -20, 0, 3 }, { -20, 0, 2 },
		{ -999, 0, 1 },	    { -20, 0, 1 },
	};
	struct tensor t = sum_of(INA_FLOAT32, 1001, GRADIENTS);
	u64 fresh[ARRAY_SIZE(steps)];

	for (t.precision = 16; t.precision <= 64; t.precision *= 2) {
		for (t.seed = 0; t.seed < ARRAY_SIZE(steps); t.seed++) {
			model_open(1408);
			fresh[t.seed] = sum_scaled(&t, steps[t.seed].exponent,
						   steps[t.seed].odd_one);
		}
		model_open(1408);
		for (t.seed = 0; t.seed < ARRAY_SIZE(steps); t.seed++) {
			ASSERT_EQ(fresh[t.seed],
				  sum_scaled(&t, steps[t.seed].exponent,
					     steps[t.seed].odd_one));
			ASSERT_EQ(steps[t.seed].rounds, model[0].rounds);
		}
	}
}

TEST(collectives_overlap_unless_one_needs_the_result_of_another)
{
	static s32 data[RANKS][2][100000];

	for (size_t second = 0; second < 2; second++) {
		model_open(1408);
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

TEST(exponents_and_values_carry_the_priority)
{
	struct tensor t = sum_of(INA_FLOAT32, 100000, GRADIENTS);
	u64 hash = reduce(&t, 1408, false);

	priority = 200;
	EXPECT_EQ(hash, reduce(&t, 1408, false));
}

TEST_HARNESS_MAIN
