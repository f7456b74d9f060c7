// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sizes and values, between processes on loopback. */
#include <core/packet.h>
#include <kselftest_harness.h>
#include <lib/collective/pipeline.h>

#include "ranks.h"

/* Ranks apart are one group, as those of one host are. */
#define APART "aaaaaaaa"

static void every_combination(int rank)
{
	static const size_t counts[] = { 0, 1, 13, 1031 };
	static const int precisions[] = { 0, 16, 32, 64 };
	struct ina_comm *comm = join();
	struct tensor t = { .hosts = APART };

	for (t.type = 0; t.type < INA_TYPES; t.type++)
		for (t.op = 0; t.op < INA_OPS; t.op++)
			for (size_t i = 0; i < FLAVORS * ARRAY_SIZE(counts);
			     i++) {
				t.flavor = i % FLAVORS;
				t.count = counts[i / FLAVORS];
				t.seed++;
				t.precision = precisions[scramble(t.seed) % 4];
				reduce_and_judge(comm, t, t.seed % 7,
						 t.seed % 5 < 2);
			}
	ina_destroy(comm);
}

TEST(every_type_operation_and_kind_of_value)
{
	EXPECT_TRUE(run_job(3, every_combination));
}

TEST(the_same_in_fixed_point)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 3));
	setenv("INA_FLOATS", "fixed", 1);
	EXPECT_TRUE(run_ranks(3, every_combination));
}

TEST(the_same_over_ipv6)
{
	if (!describe_job("::1", 2))
		SKIP(return, "this host has no ::1");
	EXPECT_TRUE(run_ranks(2, every_combination));
}

static void around(struct ina_comm *comm, enum ina_type type, size_t bytes)
{
	size_t count = bytes / ina_formats[type].bytes;
	struct tensor t = { type, INA_SUM, .flavor = FAR_APART, .seed = count };

	for (t.count = count - 1; t.count <= count + 1; t.count++)
		reduce_and_judge(comm, t, 1, t.count % 2);
}

static void boundaries(int rank)
{
	struct ina_comm *comm = join();
	struct ina_info info;
	size_t block;

	CHECK(!ina_get_info(comm, &info, sizeof(info)));
	block = ina_block_max(info.payload_bytes) * info.payload_bytes;
	for (enum ina_type type = 0; type < INA_TYPES; type++) {
		around(comm, type, info.payload_bytes);
		around(comm, type, block);
	}
	around(comm, INA_BFLOAT16, INA_SPAN_BYTES / block * block);
	around(comm, INA_INT32, info.payload_bytes * info.window_bound);
	around(comm, INA_FLOAT64, info.payload_bytes * info.window_bound);
	around(comm, INA_INT32, info.ring_bytes);
	around(comm, INA_FLOAT32, info.ring_bytes);
	ina_destroy(comm);
}

TEST(counts_around_a_fragment_a_block_a_window_and_the_ring)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 2));
	setenv("INA_MTU", "1500", 1);
	EXPECT_TRUE(run_ranks(2, boundaries));
}

static void odd_counts(int rank)
{
	struct ina_comm *comm = join();
	struct tensor t = { .count = 260001, .flavor = SPECIALS };

	for (t.type = 0; t.type < INA_TYPES; t.type++)
		for (t.op = INA_MAX; t.op <= INA_AVG; t.op++)
			reduce_and_judge(comm, t, 3, true);
	ina_destroy(comm);
}

TEST(an_odd_count_of_several_messages)
{
	EXPECT_TRUE(run_job(3, odd_counts));
}

static void twice(int rank)
{
	struct tensor t = { INA_FLOAT32, INA_SUM, .count = 100003,
			    .hosts = APART };
	struct ina_comm *comm = join();
	u64 hash = reduce_and_judge(comm, t, 0, false);

	CHECK(hash == reduce_and_judge(comm, t, 2, true));
	ina_destroy(comm);
}

TEST(eight_ranks_get_the_same_bits_twice)
{
	EXPECT_TRUE(run_job(8, twice));
}

static void alone(int rank)
{
	struct tensor t = { .count = 1001, .flavor = ANY_BITS };
	struct ina_comm *comm = join();
	u64 input[1001], output[1001];

	for (t.type = 0; t.type < INA_TYPES; t.type++)
		for (t.op = 0; t.op < INA_OPS; t.op++) {
			t.seed++;
			tensor_fill(&t, 0, input);
			CHECK(!ina_allreduce(comm, input, output, t.count,
					     t.type, t.op));
			CHECK(!memcmp(input, output, tensor_bytes(&t)));
		}
	CHECK(!ina_allreduce(comm, NULL, NULL, 0, INA_INT32, INA_SUM));
	ina_destroy(comm);
}

TEST(one_rank_needs_no_root_and_keeps_every_bit)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 1));
	unsetenv("INA_ROOT");
	EXPECT_TRUE(run_ranks(1, alone));
}

TEST_HARNESS_MAIN
