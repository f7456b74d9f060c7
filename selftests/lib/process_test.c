// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Bad arguments, threads, signals and fork() around a collective. */
#include <errno.h>
#include <kselftest_harness.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "ranks.h"

#define COUNT 100000

static const struct tensor gradients = { INA_FLOAT32, INA_SUM, .count = COUNT };
static s32 values[COUNT];

static int sum(struct ina_comm *comm)
{
	return ina_allreduce(comm, values, values, COUNT, INA_INT32, INA_SUM);
}

static void refuse(struct ina_comm *comm, const void *send, void *recv,
		   size_t count, int type, int op, const char *regex)
{
	CHECK_ERROR(comm, ina_allreduce(comm, send, recv, count, type, op),
		    -EINVAL, regex);
}

static void pass_bad_arguments(int rank)
{
	struct ina_comm *comm = join();
	s32 *v = values;

	if (rank == 1) {
		refuse(NULL, v, v, 1, INA_INT32, INA_SUM, "comm is NULL");
		refuse(comm, NULL, v, 1, INA_INT32, INA_SUM, "send is NULL");
		refuse(comm, v, NULL, 1, INA_INT32, INA_SUM, "recv is NULL");
		refuse(comm, v, v, 1, 6, INA_SUM, "type 6");
		refuse(comm, v, v, 1, INA_INT32, -1, "operation -1");
		refuse(comm, v, v, -1, INA_INT32, INA_SUM, "too large");
		refuse(comm, v, v + 1, 2, INA_INT32, INA_SUM, "overlap");
		CHECK_ERROR(comm, ina_get_info(comm, NULL, 1), -EINVAL, "info");
		CHECK_ERROR(NULL, ina_init(NULL), -EINVAL, "ina_init");
		CHECK(ina_rank(NULL) == -EINVAL && ina_size(NULL) == -EINVAL);
		ina_abort(NULL);
		ina_destroy(NULL);
	}
	reduce_and_judge(comm, gradients, 0, false);
	ina_destroy(comm);
}

TEST(bad_arguments_are_named_and_leave_the_job_alone)
{
	EXPECT_TRUE(run_job(2, pass_bad_arguments));
}

static void read_info(int rank)
{
	struct ina_comm *comm = join();
	struct ina_info info[2];

	CHECK(!sum(comm));
	memset(info, 0xff, sizeof(info));
	CHECK(!ina_get_info(comm, info, offsetof(struct ina_info, size)));
	CHECK(info[0].rank == rank && info[0].size == 0xffff);
	CHECK(!ina_get_info(comm, info, sizeof(info)));
	CHECK(info[0].size == 2 && info[0].counters.bytes >= sizeof(values));
	CHECK(!info[1].size);
	ina_destroy(comm);
}

TEST(info_fits_an_older_or_newer_struct)
{
	EXPECT_TRUE(run_job(2, read_info));
}

/* Rank 1 stays away until rank 0's collective has returned. */
static int gate[2];

static void hold_back(struct ina_comm *comm)
{
	char byte;

	CHECK(read(gate[0], &byte, 1) == 1);
	CHECK_ERROR(comm, sum(comm), -ECONNABORTED, "rank 0");
	ina_destroy(comm);
}

static void open_gate(void)
{
	CHECK(write(gate[1], "", 1) == 1);
}

static bool run_gated(void (*body)(int rank))
{
	CHECK(!pipe(gate));
	return run_job(2, body);
}

static void await_collective(struct ina_comm *comm)
{
	struct ina_info info;

	do {
		usleep(1000);
		CHECK(!ina_get_info(comm, &info, sizeof(info)));
	} while (!info.awaited.word[0]);
}

static void *abort_collective(void *comm)
{
	await_collective(comm);
	CHECK_ERROR(comm, sum(comm), -EBUSY, "another thread");
	ina_abort(comm);
	return NULL;
}

static void *destroy_collective(void *comm)
{
	await_collective(comm);
	ina_destroy(comm);
	return NULL;
}

/* A collective that did not return promptly would end with ETIMEDOUT. */
static struct ina_comm *interrupt_by(void *(*other)(void *), const char *regex)
{
	struct ina_comm *comm = join();
	double start = seconds();
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, other, comm));
	CHECK_ERROR(comm, sum(comm), -ECONNABORTED, regex);
	CHECK(seconds() - start < 10);
	open_gate();
	pthread_join(thread, NULL);
	CHECK_ERROR(comm, sum(comm), -ECONNABORTED, regex);
	return comm;
}

static void abort_from_thread(int rank)
{
	if (rank)
		hold_back(join());
	else
		ina_destroy(interrupt_by(abort_collective, "ina_abort"));
}

TEST(abort_from_another_thread)
{
	EXPECT_TRUE(run_gated(abort_from_thread));
}

static void destroy_from_thread(int rank)
{
	if (rank)
		hold_back(join());
	else
		interrupt_by(destroy_collective, "ina_destroy");
}

TEST(destroy_from_another_thread)
{
	EXPECT_TRUE(run_gated(destroy_from_thread));
}

static volatile sig_atomic_t ticks;

static void tick(int signal)
{
	ticks++;
}

static void tick_every(int ms, int flags)
{
	struct sigaction action = { .sa_handler = tick, .sa_flags = flags };
	struct itimerval timer = { { 0, ms * 1000 }, { 0, ms * 1000 } };

	CHECK(!sigaction(SIGALRM, &action, NULL));
	CHECK(!setitimer(ITIMER_REAL, &timer, NULL));
}

static void take_signal(int rank)
{
	struct ina_comm *comm = join();

	if (rank) {
		hold_back(comm);
		return;
	}
	tick_every(100, 0);
	CHECK_ERROR(comm, sum(comm), -EINTR, "signal");
	tick_every(0, 0);
	open_gate();
	ina_destroy(comm);
}

TEST(a_signal_aborts_the_collective)
{
	EXPECT_TRUE(run_gated(take_signal));
}

static void be_profiled(int rank)
{
	struct ina_comm *comm;

	if (rank)
		usleep(100000);
	else
		tick_every(1, SA_RESTART);
	comm = join();
	if (rank)
		usleep(300000);
	reduce_and_judge(comm, gradients, 0, false);
	ina_destroy(comm);
	CHECK(rank || ticks);
	tick_every(0, SA_RESTART);
}

TEST(signals_with_sa_restart_disturb_nothing)
{
	EXPECT_TRUE(run_job(2, be_profiled));
}

static struct ina_comm *parent_comm;

static void be_child(int destroy)
{
	struct ina_info info;

	CHECK_ERROR(parent_comm, sum(parent_comm), -EBADF, "fork");
	CHECK(ina_get_info(parent_comm, &info, sizeof(info)) == -EBADF);
	ina_abort(parent_comm);
	if (destroy)
		ina_destroy(parent_comm);
}

static void fork_children(int rank)
{
	parent_comm = join();
	for (int destroy = 0; destroy < 2; destroy++) {
		CHECK(rank_succeeds(start_rank(destroy, be_child)));
		reduce_and_judge(parent_comm, gradients, 0, false);
	}
	ina_destroy(parent_comm);
}

TEST(a_child_gets_an_error_and_harms_nothing)
{
	EXPECT_TRUE(run_job(2, fork_children));
}

TEST_HARNESS_MAIN
