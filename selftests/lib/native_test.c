// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Native float sums and means: their bits and their error, in every layout. */
#include <errno.h>
#include <fenv.h>
#include <lib/api/comm.h>
#include <math.h>

#include "kselftest_harness.h"
#include "exchange.h"
#include "order.h"

#define OK(comm, call) CHECK_ERROR(comm, call, 0, "")
#define for_each_type(type) \
	for ((type) = INA_FLOAT16; (type) <= INA_FLOAT64; (type)++)

/* A letter for each rank's host. */
static const char *layout;

static struct ina_comm *join_host(int rank)
{
	if (strchr(layout, 'b'))
		move_to_host(layout, rank);
	/* A local order that differs from the ranks' must not change the bits. */
	set_number("INA_ORDER", scramble(rank) % 3);
	return join_with(rank);
}

static bool run_layout(void (*body)(int rank))
{
	prepare_exchange(strlen(layout));
	unsetenv("INA_SHM");
	return run_ranks(strlen(layout), body);
}

FIXTURE(hosts){};

FIXTURE_VARIANT(hosts)
{
	const char *layout;
};

FIXTURE_VARIANT_ADD(hosts, two_apart){ "ab" };
FIXTURE_VARIANT_ADD(hosts, five_apart){ "abcde" };
FIXTURE_VARIANT_ADD(hosts, seven_on_one){ "aaaaaaa" };
FIXTURE_VARIANT_ADD(hosts, even){ "abbaab" };
FIXTURE_VARIANT_ADD(hosts, uneven){ "abcbb" };
FIXTURE_VARIANT_ADD(hosts, uneven_and_a_power_of_two){ "aaba" };

FIXTURE_SETUP(hosts)
{
	layout = variant->layout;
	if (strchr(layout, 'b') && !can_make_hosts())
		SKIP(return, "needs user namespaces");
}

FIXTURE_TEARDOWN(hosts)
{
}

static void sum_every_flavor(int rank)
{
	struct ina_comm *comm = join_host(rank);
	struct tensor t = { .hosts = layout };

	for_each_type(t.type)
		for (int i = 0; i < 2 * FLAVORS; i++) {
			t.op = i % 2 ? INA_AVG : INA_SUM;
			t.flavor = i / 2;
			t.seed++;
			/* A host's ranks share the work of the larger ones. */
			t.count = t.flavor == FAR_APART ? 8209 : 257;
			reduce_and_judge(comm, t, t.seed % 7, t.seed % 3);
		}
	ina_destroy(comm);
}

TEST_F(hosts, every_value_has_the_bits_of_the_agreed_order)
{
	EXPECT_TRUE(run_layout(sum_every_flavor));
}

static void reduce_three_ways(struct ina_comm *comm, struct tensor t)
{
	int rank = ina_rank(comm), root = t.seed % t.ranks;
	size_t bytes = tensor_bytes(&t), part = bytes / t.ranks;
	u8 *mine = malloc(bytes), *want = malloc(bytes), *got = malloc(bytes);

	tensor_fill(&t, rank, mine);
	OK(comm, ina_allreduce(comm, mine, want, t.count, t.type, t.op));
	OK(comm, ina_reduce(comm, mine, rank == root ? got : NULL, t.count,
			    t.type, t.op, root));
	CHECK(rank != root || !memcmp(got, want, bytes));
	OK(comm, ina_reduce_scatter(comm, mine, got, t.count / t.ranks, t.type,
				    t.op));
	CHECK(!memcmp(got, want + rank * part, part));
	free(mine);
	free(want);
	free(got);
}

static void compare_collectives(int rank)
{
	struct ina_comm *comm = join_host(rank);
	struct tensor t = { .flavor = SPECIALS, .ranks = ina_size(comm) };

	for_each_type(t.type)
		for (int i = 0; i < 4; i++) {
			t.op = i % 2 ? INA_AVG : INA_SUM;
			t.count = t.ranks * (i / 2 ? 15001 : 3);
			t.seed++;
			reduce_three_ways(comm, t);
		}
	ina_destroy(comm);
}

TEST_F(hosts, reduce_and_reduce_scatter_give_the_bits_of_allreduce)
{
	EXPECT_TRUE(run_layout(compare_collectives));
}

static void average_the_largest(int rank)
{
	struct ina_comm *comm = join_host(rank);
	enum ina_type type;

	for_each_type(type) {
		const struct ina_format *f = &ina_formats[type];
		u64 most = ina_infinity(f) - 1, values[2], sum[2];

		ina_put(values, 0, f->bytes, most);
		ina_put(values, 1, f->bytes, most | ina_sign_bit(f));
		OK(comm, ina_allreduce(comm, values, sum, 2, type, INA_SUM));
		OK(comm, ina_allreduce(comm, values, values, 2, type, INA_AVG));
		for (int i = 0; i < 2; i++) {
			u64 sign = i * ina_sign_bit(f);

			CHECK(ina_get(sum, i, f->bytes) ==
			      (ina_infinity(f) | sign));
			CHECK((most | sign) - ina_get(values, i, f->bytes) <=
			      (u64)ina_size(comm));
		}
	}
	ina_destroy(comm);
}

TEST_F(hosts, a_mean_is_finite_where_the_sum_overflows)
{
	EXPECT_TRUE(run_layout(average_the_largest));
}

/* The squared errors of libina, and of a ring that rounds at every rank. */
static void compare_with_a_ring(int rank)
{
	long double of_ina = 0, of_ring = 0;
	struct ina_comm *comm = join_host(rank);
	struct tensor t = { INA_BFLOAT16, .ranks = ina_size(comm) };
	u16 values[4096];

	/* Values of like size, so that every addition rounds. */
	t.flavor = FAR_APART;
	t.count = ARRAY_SIZE(values);
	tensor_fill(&t, rank, values);
	OK(comm, ina_allreduce(comm, values, values, t.count, t.type, t.op));
	for (size_t i = 0; i < t.count; i++) {
		long double exact = 0, ring = 0;

		for (int hop = 0; hop < t.ranks; hop++) {
			int from = (i * t.ranks / t.count + hop) % t.ranks;
			double value =
				float_value(t.type, tensor_bits(&t, from, i));

			exact += value;
			ring = float_round(t.type, ring + value);
		}
		of_ina += powl(float_value(t.type, values[i]) - exact, 2);
		of_ring += powl(ring - exact, 2);
	}
	CHECK(of_ring > 0 && of_ina <= of_ring);
	ina_destroy(comm);
}

TEST_F(hosts, bfloat16_is_as_accurate_as_a_ring)
{
	EXPECT_TRUE(run_layout(compare_with_a_ring));
}

static void average_statistics(int rank)
{
	static const float each[] = { 3e9f, 1.25f, -7e-3f, 0x1p-120f };
	struct ina_comm *comm = join();
	float mean[ARRAY_SIZE(each)];

	OK(comm, ina_allreduce(comm, each, mean, ARRAY_SIZE(each), INA_FLOAT32,
			       INA_AVG));
	for (size_t i = 0; i < ARRAY_SIZE(each); i++)
		CHECK(fabs((double)mean[i] / each[i] - 1) <=
		      ina_size(comm) * 0x1p-24);
	reduce_and_judge(comm,
			 (struct tensor){ INA_FLOAT32, INA_SUM, 4099,
					  .flavor = FAR_APART },
			 0, true);
	ina_destroy(comm);
}

TEST(small_values_survive_beside_a_large_one_on_many_ranks)
{
	ASSERT_TRUE(describe_job("127.0.0.1", RANKS_MOST));
	unsetenv("INA_SHM");
	EXPECT_TRUE(run_ranks(RANKS_MOST, average_statistics));
}

/* Rank 1 goes through the ring, and rank 2 rounds upward. */
static void sum_unlike(int rank)
{
	struct tensor t = { .count = 70001, .hosts = "aaa" };
	struct ina_comm *comm = join();
	u8 *values = malloc(t.count * sizeof(double));

	t.ranks = ina_size(comm);
	CHECK(comm->channel.owner->direct);
	comm->channel.owner->direct = rank != 1;
	for (t.type = INA_BFLOAT16; t.type <= INA_FLOAT64; t.type++) {
		t.op = t.type % 2 ? INA_AVG : INA_SUM;
		tensor_fill(&t, rank, values);
		fesetround(rank == 2 ? FE_UPWARD : FE_TONEAREST);
		OK(comm,
		   ina_allreduce(comm, values, values, t.count, t.type, t.op));
		fesetround(FE_TONEAREST);
		CHECK(tensor_is_ordered_sum(&t, values));
	}
	free(values);
	ina_destroy(comm);
}

TEST(the_bits_are_the_same_at_any_mtu_on_any_lanes_direct_or_not)
{
	static const char *const mtus[] = { "576", "1500", "9000" };

	for (size_t i = 0; i < ARRAY_SIZE(mtus); i++) {
		ASSERT_TRUE(describe_job("127.0.0.1", 3));
		setenv("INA_MTU", mtus[i], 1);
		set_number("INA_LANES", 4 >> i);
		EXPECT_TRUE(run_ranks(3, sum_unlike));
	}
}

/* Only fixed point loses the 1. */
static bool is_fixed(struct ina_comm *comm)
{
	float values[] = { 0x1p60f, 1 };

	OK(comm, ina_allreduce(comm, values, values, 2, INA_FLOAT32, INA_AVG));
	CHECK(values[0] == 0x1p60f && (!values[1] || values[1] == 1));
	return !values[1];
}

static void choose_floats(int rank)
{
	struct ina_options options = options_of(rank);
	struct ina_comm *comm, *group;

	for (int i = 0; i < 6; i++) {
		bool fixed = i / 2 ? i / 2 == INA_FLOATS_FIXED : i % 2;

		options.floats = i / 2;
		setenv("INA_FLOATS", i % 2 ? "fixed" : "", 1);
		OK(NULL, ina_init_with(&comm, &options, sizeof(options)));
		OK(comm, ina_split(comm, 0, 0, &group));
		CHECK(is_fixed(comm) == fixed && is_fixed(group) == fixed);
		ina_destroy(group);
		ina_destroy(comm);
	}
	options.floats = rank ? INA_FLOATS_FIXED : INA_FLOATS_NATIVE;
	CHECK_ERROR(NULL, ina_init_with(&comm, &options, sizeof(options)),
		    -EINVAL, "native on rank 0 and fixed on rank 1");
}

TEST(the_option_overrides_the_variable_and_groups_inherit_it)
{
	layout = "aa";
	EXPECT_TRUE(run_layout(choose_floats));
}

/* With dedicated reducers ranks do not compare their settings when they join. */
static void differ_after_joining(int rank)
{
	struct ina_comm *comm = join();
	float value = 1;

	comm->channel.fixed = rank;
	CHECK_ERROR(
		comm,
		ina_allreduce(comm, &value, &value, 1, INA_FLOAT32, INA_SUM),
		-EBADMSG, "INA_FLOATS.* 32-bit floats.* 32-bit fixed point");
	ina_destroy(comm);
}

TEST(a_call_shows_which_floats_its_rank_has)
{
	EXPECT_TRUE(run_job(2, differ_after_joining));
}

TEST_HARNESS_MAIN
