// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The collectives beside allreduce, and sub-groups, between processes. */
#include <errno.h>
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "ranks.h"

#define RANKS 3
#define MORE_RANKS 5
#define GUARD 0xa5
#define MOST_BYTES 1500001
#define OK(comm, call) CHECK_ERROR(comm, call, 0, "")

static const size_t sizes[] = { 0, 1, 33, 1409, 90001, 600002, MOST_BYTES };
static u8 mine[MORE_RANKS * MOST_BYTES], all[MORE_RANKS * MOST_BYTES + 2];

static void fill(u8 *bytes, size_t count, int rank)
{
	for (size_t i = 0; i < count; i++)
		bytes[i] = (i + count) * 0x9e3779b1 * (2 * rank + 1) >> 20;
}

static bool is_filled(const u8 *bytes, size_t count, int rank)
{
	static u8 want[MOST_BYTES];

	fill(want, count, rank);
	return !memcmp(bytes, want, count);
}

static void broadcast(struct ina_comm *comm, size_t bytes, int root)
{
	memset(all, GUARD, bytes + 2);
	fill(all + 1, bytes, ina_rank(comm));
	OK(comm, ina_broadcast(comm, all + 1, bytes, root));
	CHECK(is_filled(all + 1, bytes, root));
	CHECK(all[0] == GUARD && all[bytes + 1] == GUARD);
}

static void allgather(struct ina_comm *comm, size_t bytes, bool in_place)
{
	u8 *send = in_place ? all + 1 + ina_rank(comm) * bytes : mine;
	size_t total = ina_size(comm) * bytes;

	memset(all, GUARD, total + 2);
	fill(send, bytes, ina_rank(comm));
	OK(comm, ina_allgather(comm, send, all + 1, bytes));
	for (int rank = 0; rank < ina_size(comm); rank++)
		CHECK(is_filled(all + 1 + rank * bytes, bytes, rank));
	CHECK(all[0] == GUARD && all[total + 1] == GUARD);
}

static void move(int rank)
{
	struct ina_comm *comm = join();

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		broadcast(comm, sizes[i], i % ina_size(comm));
		/* Ranks need not agree on working in place. */
		allgather(comm, sizes[i], (i + rank) % 2);
	}
	ina_destroy(comm);
}

static void reduce_three_ways(struct ina_comm *comm, struct tensor t)
{
	int rank = ina_rank(comm), root = t.seed % ina_size(comm);
	size_t count = t.count, part = tensor_bytes(&t);
	u8 *want, *got;

	t.ranks = ina_size(comm);
	t.count *= t.ranks;
	t.fixed = floats_are_fixed();
	want = malloc(tensor_bytes(&t) + 1);
	got = malloc(part + 1);
	tensor_fill(&t, rank, mine);
	OK(comm, ina_set_precision(comm, t.precision));
	OK(comm, ina_allreduce(comm, mine, want, t.count, t.type, t.op));
	CHECK(rank || t.ranks == 1 || tensor_is_result(&t, want));

	OK(comm, ina_reduce(comm, mine, rank == root ? all : NULL, t.count,
			    t.type, t.op, root));
	CHECK(rank != root || !memcmp(all, want, tensor_bytes(&t)));
	OK(comm, ina_reduce_scatter(comm, mine, got, count, t.type, t.op));
	CHECK(!memcmp(got, want + rank * part, part));
	free(want);
	free(got);
}

static void reduce(int rank)
{
	static const size_t counts[] = { 0, 3, 701, 50001 };
	struct ina_comm *comm = join();
	struct tensor t = { .flavor = SPECIALS };

	for (t.type = 0; t.type < INA_TYPES; t.type++)
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
			t.count = counts[i];
			t.op = (t.type + i) % 2 ? INA_SUM : ++t.seed % INA_OPS;
			t.precision = 16 << t.seed % 3;
			reduce_three_ways(comm, t);
		}
	ina_destroy(comm);
}

TEST(broadcast_and_allgather_keep_every_bit)
{
	EXPECT_TRUE(run_job(RANKS, move));
	EXPECT_TRUE(run_job(1, move));
}

TEST(reduce_and_reduce_scatter_give_the_bits_of_allreduce)
{
	EXPECT_TRUE(run_job(RANKS, reduce));
	EXPECT_TRUE(run_job(1, reduce));
	ASSERT_TRUE(describe_job("127.0.0.1", RANKS));
	setenv("INA_FLOATS", "fixed", 1);
	EXPECT_TRUE(run_ranks(RANKS, reduce));
}

static int *arrivals;

static void enter_barrier(int rank)
{
	struct ina_comm *comm = join();

	for (int round = 1; round <= 30; round++) {
		if (round % RANKS == rank)
			usleep(1000);
		__atomic_add_fetch(arrivals, 1, __ATOMIC_SEQ_CST);
		OK(comm, ina_barrier(comm));
		CHECK(__atomic_load_n(arrivals, __ATOMIC_SEQ_CST) >=
		      round * RANKS);
	}
	ina_destroy(comm);
}

TEST(no_rank_leaves_a_barrier_before_all_have_come)
{
	arrivals = mmap(NULL, sizeof(*arrivals), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	EXPECT_TRUE(run_job(RANKS, enter_barrier));
}

static const struct difference {
	struct ina_collective usual, odd;
	const char *error;
} differences[] = {
	{ { .kind = INA_BARRIER }, { .kind = INA_ALLREDUCE }, "kind.* ina_barrier .* ina_allreduce " },
	{ { INA_BROADCAST, .count = 9 },
	  { INA_BROADCAST, .count = 9, .root = 2 },
	  "the root.* root 0 .* root 2;" },
	{ { INA_ALLGATHER, .count = 9 },
	  { INA_ALLGATHER, .count = 10 },
	  "the count.* 9 .* 10;" },
	{ { INA_REDUCE_SCATTER, .count = 999 },
	  { INA_REDUCE, .count = 999, .root = 1 },
	  "kind.* ina_reduce_scatter .* ina_reduce " },
	{ { .type = INA_FLOAT32, .count = 999 },
	  { .type = INA_FLOAT32, .count = 999, .precision = 16 },
	  "precision.* 32-bit .* 16-bit " },
}, *difference;

static void differ(int rank)
{
	struct ina_collective call = rank == 2 ? difference->odd :
						 difference->usual;
	struct ina_comm *comm = join();

	call.send = mine;
	call.recv = all;
	CHECK_ERROR(comm, ina_run(comm, &call, sizeof(call)), -EBADMSG,
		    difference->error);
	ina_destroy(comm);
}

TEST(every_rank_learns_how_calls_differ)
{
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		difference = &differences[i];
		EXPECT_TRUE(run_job(RANKS, differ));
	}
}

#define REFUSED(call, regex) CHECK_ERROR(comm, call, -EINVAL, regex)

static void pass_bad_arguments(int rank)
{
	struct ina_collective calls[2] = { { .kind = 6 }, { .root = 1 } };
	struct ina_comm *comm = join();

	REFUSED(ina_broadcast(comm, all, 1, 2), "root is 2; give .* 0 to 1");
	REFUSED(ina_broadcast(comm, NULL, 1, 0), "the buffer is NULL");
	REFUSED(ina_reduce(comm, all, all, 1, 0, 0, -1), "root is -1");
	REFUSED(ina_allgather(comm, all + 1, all, 2), "overlap");
	REFUSED(ina_allgather(comm, mine, all, -1), "too large");
	REFUSED(ina_reduce_scatter(comm, all, all + 4 * !rank, 1, 0, 0),
		"overlap");
	REFUSED(ina_set_precision(comm, 8),
		"precision is 8; give 16, 32 or 64");
	REFUSED(ina_split(comm, 0, 0, NULL), "group is NULL");
	REFUSED(ina_run(comm, NULL, sizeof(*calls)), "collective is NULL");
	REFUSED(ina_run(comm, calls, sizeof(*calls)), "kind 6");
	*calls = (struct ina_collective){ .priority = 256 };
	REFUSED(ina_start(comm, calls, sizeof(*calls), NULL),
		"priority is 256");
	calls[0].priority = 0;
	REFUSED(ina_run(comm, calls, 8), "size is 8");
	REFUSED(ina_run(comm, calls, sizeof(calls)), "does not know");
	calls[1].root = 0;
	OK(comm, ina_run(comm, calls, sizeof(calls)));
	ina_destroy(comm);
}

TEST(bad_arguments_are_named_and_leave_the_job_alone)
{
	EXPECT_TRUE(run_job(2, pass_bad_arguments));
}

static u64 bytes_of_a_sum(struct ina_comm *comm, int precision)
{
	struct ina_collective call = { .type = INA_FLOAT32,
				       .send = mine,
				       .recv = all,
				       .count = 100000,
				       .precision = precision };
	struct ina_info before, after;

	OK(comm, ina_get_info(comm, &before, sizeof(before)));
	OK(comm, ina_run(comm, &call, sizeof(call)));
	OK(comm, ina_get_info(comm, &after, sizeof(after)));
	return (after.counters.bytes - before.counters.bytes) / call.count;
}

static void choose_precision(int rank)
{
	struct ina_comm *comm, *group;

	setenv("INA_PRECISION", "24", 1);
	CHECK_ERROR(NULL, ina_init(&comm), -EINVAL, "INA_PRECISION is \"24\"");
	setenv("INA_PRECISION", "16", 1);
	comm = join();
	CHECK(bytes_of_a_sum(comm, 0) == 2 && bytes_of_a_sum(comm, 64) == 8);
	OK(comm, ina_set_precision(comm, 0));
	OK(comm, ina_split(comm, 0, 0, &group));
	CHECK(bytes_of_a_sum(comm, 0) == 4 && bytes_of_a_sum(group, 0) == 4);
	ina_destroy(group);
	ina_destroy(comm);
}

TEST(a_call_overrides_its_communicator_and_that_the_environment)
{
	EXPECT_TRUE(run_job(2, choose_precision));
}

/* Groups of three, one and none, and then the first again from within itself. */
static void split(int rank)
{
	static const int colors[] = { 7, 0, 7, -1, 7 },
			 keys[] = { 5, 0, 5, 0, -1 };
	struct ina_comm *comm = join(), *group, *again;
	s32 members[3];

	OK(comm, ina_split(comm, colors[rank], keys[rank], &group));
	OK(comm, ina_barrier(comm));
	ina_destroy(comm);
	CHECK(!group == (rank == 3));
	if (!group)
		return;
	OK(group, ina_split(group, 0, 0, &again));
	CHECK(ina_rank(again) == ina_rank(group));
	OK(again, ina_allgather(again, &rank, members, sizeof(rank)));
	if (rank == 1)
		CHECK(ina_size(again) == 1 && members[0] == 1);
	else
		CHECK(!memcmp(members, (s32[]){ 4, 0, 2 }, sizeof(members)));
	ina_destroy(again);
	broadcast(group, 5000, 0);
	ina_destroy(group);
}

TEST(groups_are_ordered_by_key_and_outlive_their_parent)
{
	EXPECT_TRUE(run_job(MORE_RANKS, split));
}

TEST(the_same_through_shared_memory)
{
	void (*bodies[])(int rank) = { move, reduce, split };

	for (size_t i = 0; i < ARRAY_SIZE(bodies); i++) {
		ASSERT_TRUE(describe_job("127.0.0.1", MORE_RANKS));
		unsetenv("INA_SHM");
		EXPECT_TRUE(run_ranks(MORE_RANKS, bodies[i]));
	}
}

TEST_HARNESS_MAIN
