// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Ranks that disagree, are missing, die or lag. */
#include <errno.h>
#include <kselftest_harness.h>
#include <pthread.h>
#include <signal.h>

#include "ranks.h"

#define COUNT (1 << 20)
/* Names rank 2, alone or in a list, but not as part of an address. */
#define RANK_2 "ranks? ([^.]*[ ,])?2\\b"

static double values[COUNT];

static int sum(struct ina_comm *comm, size_t count)
{
	return ina_allreduce(comm, values, values, count, INA_FLOAT32, INA_SUM);
}

static const struct difference {
	struct {
		size_t count;
		enum ina_type type;
		enum ina_op op;
	} usual, odd;
	const char *error;
} differences[] = {
	{ { 1000, INA_INT32, INA_SUM }, { 1001, INA_INT32, INA_SUM }, "count.* 1000,.* 1001," },
	{ { 5, INA_FLOAT32, INA_SUM }, { 0, INA_FLOAT32, INA_SUM }, "count.* 5,.* 0," },
	{ { 0, INA_FLOAT32, INA_SUM }, { COUNT, INA_FLOAT32, INA_SUM }, "count.* 0,.* 1048576," },
	{ { COUNT, INA_INT64, INA_SUM },
	  { COUNT - 1, INA_INT64, INA_SUM },
	  "count.* 1048576,.* 1048575," },
	{ { 999, INA_FLOAT16, INA_SUM },
	  { 999, INA_BFLOAT16, INA_SUM },
	  "type.* float16,.* bfloat16," },
	{ { 0, INA_INT32, INA_SUM }, { 0, INA_FLOAT32, INA_SUM }, "type.* int32,.* float32," },
	{ { 999, INA_FLOAT32, INA_SUM },
	  { 999, INA_FLOAT32, INA_AVG },
	  "operation.* sum .* avg;" },
	{ { 1, INA_INT64, INA_MIN },
	  { 1, INA_INT64, INA_MAX },
	  "operation.* min .* max;" },
}, *difference;

static void differ(int rank)
{
	typeof(difference->odd) *call = rank == 2 ? &difference->odd :
						    &difference->usual;
	struct ina_comm *comm = join();
	int err = ina_allreduce(comm, values, values, call->count, call->type,
				call->op);

	CHECK_ERROR(comm, err, -EBADMSG, difference->error);
	CHECK_ERROR(comm, sum(comm, 1), -EBADMSG, RANK_2);
	ina_destroy(comm);
}

TEST(every_rank_learns_how_calls_differ)
{
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		difference = &differences[i];
		EXPECT_TRUE(run_job(3, differ));
	}
}

static void reduce_once(int rank)
{
	struct tensor t = { INA_FLOAT32, INA_SUM, .count = 50000 };
	struct ina_comm *comm = join();

	reduce_and_judge(comm, t, 0, false);
	ina_destroy(comm);
}

static void prefer(int rank)
{
	struct tensor t = { INA_FLOAT32, INA_SUM, .count = 50000 };
	struct ina_comm *comm = join();
	u64 hash = reduce_and_judge(comm, t, 0, false);

	CHECK_ERROR(comm, ina_set_priority(comm, 256), -EINVAL, "is 256; give");
	CHECK_ERROR(comm, ina_set_priority(comm, -1), -EINVAL, "is -1; give");
	CHECK(!ina_set_priority(comm, rank * 255 / 2));
	CHECK(hash == reduce_and_judge(comm, t, 0, false));
	ina_destroy(comm);
}

TEST(priorities_are_checked_and_may_differ)
{
	EXPECT_EQ(-EINVAL, ina_set_priority(NULL, 1));
	EXPECT_TRUE(run_job(3, prefer));
}

static void claim_rank(int rank)
{
	struct ina_comm *comm;
	int err = ina_init(&comm);

	if (err) {
		CHECK_ERROR(NULL, err, -EADDRINUSE, RANK_2);
		_exit(3);
	}
	CHECK_ERROR(comm, sum(comm, 1000), 0, "");
	ina_destroy(comm);
}

TEST(the_second_claim_to_a_rank_is_refused)
{
	pid_t root, one, two, refused;
	int status;

	ASSERT_TRUE(describe_job("127.0.0.1", 3));
	root = start_rank(0, claim_rank);
	one = start_rank(2, claim_rank);
	two = start_rank(2, claim_rank);
	refused = wait(&status);
	ASSERT_TRUE(refused == one || refused == two);
	ASSERT_EQ(3, WEXITSTATUS(status));
	EXPECT_TRUE(rank_succeeds(start_rank(1, claim_rank)));
	EXPECT_TRUE(rank_succeeds(refused == one ? two : one));
	EXPECT_TRUE(rank_succeeds(root));
}

static void fail_to_join(int want, const char *regex)
{
	struct ina_comm *comm;

	CHECK_ERROR(NULL, ina_init(&comm), want, regex);
	CHECK(!comm);
}

static void disagree_on_size(int rank)
{
	struct ina_comm *comm;

	setenv("INA_WORLD_SIZE", rank == 2 ? "4" : "3", 1);
	setenv("INA_TIMEOUT", "2", 1);
	CHECK(ina_init(&comm) < 0);
	CHECK(matches(ina_last_error(NULL), RANK_2));
	CHECK(rank != 2 || matches(ina_last_error(NULL), "size|3 ranks"));
}

TEST(a_rank_with_another_size_is_named)
{
	EXPECT_TRUE(run_job(3, disagree_on_size));
}

static void bring_wrong_key(int rank)
{
	setenv("INA_KEY", "another", 1);
	fail_to_join(-EACCES, "key");
}

TEST(a_wrong_key_is_refused_and_the_job_goes_on)
{
	pid_t root;

	ASSERT_TRUE(describe_job("127.0.0.1", 2));
	root = start_rank(0, reduce_once);
	EXPECT_TRUE(rank_succeeds(start_rank(1, bring_wrong_key)));
	EXPECT_TRUE(rank_succeeds(start_rank(1, reduce_once)));
	EXPECT_TRUE(rank_succeeds(root));
}

static void miss_rank_2(int rank)
{
	setenv("INA_TIMEOUT", "1", 1);
	fail_to_join(-ETIMEDOUT, RANK_2);
}

TEST(a_rank_that_never_starts_is_named)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 3));
	EXPECT_TRUE(run_ranks(2, miss_rank_2));
}

static void miss_root(int rank)
{
	setenv("INA_TIMEOUT", "0.5", 1);
	fail_to_join(-ETIMEDOUT, "rank 0");
}

TEST(a_root_that_never_starts_is_named)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 2));
	EXPECT_TRUE(rank_succeeds(start_rank(1, miss_root)));
}

static int blow;

static void *strike_in_mid_transfer(void *comm)
{
	struct ina_info info;

	do
		CHECK(!ina_get_info(comm, &info, sizeof(info)));
	while (info.counters.fragments < 100);
	kill(getpid(), blow);
	return NULL;
}

static void lose_rank_2(int rank)
{
	struct ina_comm *comm;
	pthread_t thread;
	int err;

	setenv("INA_TIMEOUT", "2", 1);
	comm = join();
	if (rank == 2)
		pthread_create(&thread, NULL, strike_in_mid_transfer, comm);
	do
		err = sum(comm, COUNT);
	while (!err);
	CHECK_ERROR(comm, err, blow == SIGKILL ? -EPIPE : -ETIMEDOUT, RANK_2);
	ina_destroy(comm);
}

static bool others_name_rank_2(int signal)
{
	pid_t victim;
	bool named;

	blow = signal;
	CHECK(describe_job("127.0.0.1", 3));
	victim = start_rank(2, lose_rank_2);
	named = run_ranks(2, lose_rank_2);
	kill(victim, SIGKILL);
	return !rank_succeeds(victim) && named;
}

TEST(a_killed_rank_is_named)
{
	EXPECT_TRUE(others_name_rank_2(SIGKILL));
}

TEST(a_stopped_rank_is_named)
{
	EXPECT_TRUE(others_name_rank_2(SIGSTOP));
}

static void lag(int rank)
{
	struct tensor t = { INA_INT32, INA_SUM, .count = 50000 };
	struct ina_comm *comm = join();
	struct ina_info info;

	if (rank == 2)
		sleep(2);
	reduce_and_judge(comm, t, 0, false);
	CHECK(!ina_get_info(comm, &info, sizeof(info)));
	printf("# rank %d: %llu fragments, %llu resent, %llu queries\n", rank,
	       info.counters.fragments, info.counters.resent,
	       info.counters.queries);
	CHECK(info.counters.resent <= info.counters.fragments / 10);
	CHECK(info.counters.queries < 1000);
	ina_destroy(comm);
}

TEST(a_slow_rank_causes_no_storm)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 3));
	setenv("INA_MTU", "1500", 1);
	EXPECT_TRUE(run_ranks(3, lag));
}

static void leave_early(int rank)
{
	struct ina_comm *comm = join();

	CHECK_ERROR(comm, sum(comm, 1000), 0, "");
	/* Rank 2 exits without ina_destroy(). */
	if (rank == 2)
		return;
	CHECK_ERROR(comm, sum(comm, 1000), -EPIPE, RANK_2);
	ina_destroy(comm);
}

TEST(a_rank_that_exits_early_is_named)
{
	EXPECT_TRUE(run_job(3, leave_early));
}

TEST(a_job_restarts_with_the_same_number_and_root)
{
	ASSERT_TRUE(describe_job("127.0.0.1", 3));
	for (int run = 0; run < 3; run++)
		EXPECT_TRUE(run_ranks(3, reduce_once));
}

static void require(int rank)
{
	setenv("INA_REQUIRE", "switch", 1);
	fail_to_join(-ENETUNREACH, "INA_REQUIRE has switch.*: .");
}

static void require_fast_path(int rank)
{
	setenv("INA_REQUIRE", "fast-path", 1);
	fail_to_join(-EOPNOTSUPP, "INA_REQUIRE has fast-path.*: .");
}

TEST(what_is_required_but_missing_fails_the_start)
{
	EXPECT_TRUE(run_job(2, require));
	EXPECT_TRUE(run_job(2, require_fast_path));
}

TEST(a_required_module_that_is_not_loaded_fails_the_start)
{
	if (!access("/sys/kernel/ina", F_OK))
		SKIP(return, "the module is loaded");
	ASSERT_TRUE(describe_job("127.0.0.1", 2));
	setenv("INA_ENGINE", "auto", 1);
	EXPECT_TRUE(run_ranks(2, reduce_once));
	setenv("INA_RANK", "0", 1);
	setenv("INA_REQUIRE", "module", 1);
	fail_to_join(-EAFNOSUPPORT, "INA_REQUIRE.*modprobe ina");
}

TEST_HARNESS_MAIN
