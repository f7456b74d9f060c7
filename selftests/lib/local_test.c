// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Ranks that share a host, on one host and on several. */
#include <errno.h>
#include <linux/ina.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "kselftest_harness.h"
#include "exchange.h"

#define LARGE 300000

static const char *layout;
static bool by_environment;
static u64 *hashes; /* by rank, of the run with and the run without */

static struct ina_comm *join_host(int rank)
{
	if (strchr(layout, 'b'))
		move_to_host(layout, rank);
	return by_environment ? join() : join_with(rank);
}

static bool prepare(const char *hosts, bool environment)
{
	layout = hosts;
	by_environment = environment;
	prepare_exchange(strlen(hosts));
	CHECK(!environment || describe_job("127.0.0.1", strlen(hosts)));
	unsetenv("INA_SHM");
	return !strchr(hosts, 'b') || can_make_hosts();
}

static u64 run_and_hash(struct ina_comm *comm, struct ina_collective call,
			size_t count)
{
	struct tensor t = { call.type, call.op, count * ina_size(comm),
			    .flavor = SPECIALS, .ranks = ina_size(comm) };
	u8 *send = malloc(tensor_bytes(&t)), *recv = malloc(tensor_bytes(&t));
	u64 hash;

	tensor_fill(&t, ina_rank(comm), send);
	tensor_fill(&t, ina_rank(comm), recv);
	call.send = send;
	call.recv = recv;
	call.count = count;
	CHECK_ERROR(comm, ina_run(comm, &call, sizeof(call)), 0, "");
	hash = hash_bytes(recv, tensor_bytes(&t));
	free(send);
	free(recv);
	return hash;
}

static void run_all_kinds(int rank)
{
	struct ina_comm *comm = join_host(rank);
	bool shared = !getenv("INA_SHM");
	u64 hash = 0;

	for (int i = 0; i < 24; i++) {
		struct ina_collective call = { .kind = i % 6,
					       .type = (i + i / 6) % 6,
					       .op = i / 6,
					       .root = i / 6 % ina_size(comm) };

		hash = scramble(hash) +
		       run_and_hash(comm, call, i / 6 % 2 ? 3 + i : 5003);
	}
	/* More messages than have slots, and more bytes than the ring. */
	for (int i = 0; i < INA_MESSAGES_MAX; i++)
		CHECK(!ina_barrier(comm));
	if (shared)
		reduce_and_judge(
			comm, (struct tensor){ INA_INT64, .count = 2 * LARGE },
			0, true);
	hashes[2 * rank + shared] = hash;
	ina_destroy(comm);
}

static bool same_bits_as_apart(void)
{
	int ranks = strlen(layout);
	bool same;

	hashes = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	/* The bits of native floats follow the hosts: see native_test.c. */
	if (strchr(layout, 'b'))
		setenv("INA_FLOATS", "fixed", 1);
	same = run_ranks(ranks, run_all_kinds);
	setenv("INA_SHM", "off", 1);
	same &= run_ranks(ranks, run_all_kinds);
	for (int rank = 0; rank < ranks; rank++)
		same &= hashes[2 * rank] == hashes[2 * rank + 1];
	return same;
}

TEST(one_host_has_the_bits_of_ranks_apart)
{
	prepare("aaa", false);
	ASSERT_TRUE(same_bits_as_apart());
}

TEST(in_fixed_point_so_have_hosts_whose_ranks_are_not_adjacent)
{
	if (!prepare("abba", false))
		SKIP(return, "needs user namespaces");
	ASSERT_TRUE(same_bits_as_apart());
}

TEST(in_fixed_point_so_have_uneven_hosts)
{
	if (!prepare("abcbb", true))
		SKIP(return, "needs user namespaces");
	ASSERT_TRUE(same_bits_as_apart());
}

static int sum(struct ina_comm *comm, size_t count)
{
	static float values[LARGE];

	return ina_allreduce(comm, values, values, count, INA_FLOAT32, INA_SUM);
}

/* Hosts "abab": 2 and 3 follow, and 0 and 1 lead. */
static const struct mishap {
	int victim, signal; /* or one of these: */
	bool aborts, leaves, miscounts;
	int err;
	const char *reason;
} *mishap, mishaps[] = {
	{ 3, SIGKILL, .err = -EPIPE, .reason = "^rank 3 ended without" },
	{ 3, SIGSTOP, .err = -ETIMEDOUT, .reason = "rank 3" },
	{ 1, SIGKILL, .err = -EPIPE, .reason = "^rank 1 ended without" },
	{ 1, SIGSTOP, .err = -ETIMEDOUT, .reason = "^rank 1 " },
	{ 2, .aborts = true, .err = -ECONNABORTED, .reason = "^rank 2 abort" },
	{ 1, .aborts = true, .err = -ECONNABORTED, .reason = "^rank 1 abort" },
	{ 3, .leaves = true, .err = -EPIPE, .reason = "^rank 3 left" },
	{ 3, .miscounts = true, .err = -EBADMSG,
	  .reason = "rank 1 .*count 300000.* rank 3 .*count 7" },
};

static int test_alive[2];

/* It lasts as long as the test, and must not hide its parent's end. */
static void leave_a_child(void)
{
	char byte;

	if (fork())
		return;
	close(test_alive[1]);
	_exit(read(test_alive[0], &byte, 1));
}

static void suffer(int rank)
{
	struct ina_comm *comm = join_host(rank);
	bool victim = rank == mishap->victim;
	int err;

	CHECK_ERROR(comm, sum(comm, LARGE), 0, "");
	await_ranks();
	if (victim && mishap->signal) {
		if (mishap->signal == SIGKILL)
			leave_a_child();
		raise(mishap->signal);
	}
	if (victim && mishap->aborts)
		ina_abort(comm);
	if (!victim || mishap->miscounts) {
		err = sum(comm, victim ? 7 : LARGE);
		CHECK_ERROR(comm, err, mishap->err, mishap->reason);
	}
	ina_destroy(comm);
}

static bool all_learn(const struct mishap *which)
{
	pid_t pids[4];
	bool ok = true;

	mishap = which;
	CHECK(!pipe(test_alive));
	setenv("INA_TIMEOUT", which->signal == SIGSTOP ? "3" : "600", 1);
	setenv("INA_TUNE", "linger_ms=300", 1);
	for (int rank = 0; rank < 4; rank++)
		pids[rank] = start_rank(rank, suffer);
	for (int rank = 0; rank < 4; rank++)
		if (rank != which->victim || !which->signal)
			ok &= rank_succeeds(pids[rank]);
	if (which->signal)
		kill(pids[which->victim], SIGKILL);
	return ok;
}

FIXTURE(all_hosts){};

FIXTURE_VARIANT(all_hosts)
{
	int mishap;
};

FIXTURE_VARIANT_ADD(all_hosts, a_killed_follower){ 0 };
FIXTURE_VARIANT_ADD(all_hosts, a_stopped_follower){ 1 };
FIXTURE_VARIANT_ADD(all_hosts, a_killed_leader){ 2 };
FIXTURE_VARIANT_ADD(all_hosts, a_stopped_leader){ 3 };
FIXTURE_VARIANT_ADD(all_hosts, a_followers_abort){ 4 };
FIXTURE_VARIANT_ADD(all_hosts, a_leaders_abort){ 5 };
FIXTURE_VARIANT_ADD(all_hosts, a_follower_that_left){ 6 };
FIXTURE_VARIANT_ADD(all_hosts, a_mismatch_within_one){ 7 };

FIXTURE_SETUP(all_hosts)
{
}

FIXTURE_TEARDOWN(all_hosts)
{
}

TEST_F(all_hosts, learn_of_it)
{
	if (!prepare("abab", false))
		SKIP(return, "needs user namespaces");
	ASSERT_TRUE(all_learn(&mishaps[variant->mishap]));
}

static long context_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

/* A tick that went on would wake two threads ten times a second. */
static void rest(int rank)
{
	struct ina_comm *comm = join_host(rank);
	long before;
	int tries = 0;

	CHECK(!sum(comm, LARGE));
	do {
		CHECK(tries++ < 20);
		before = context_switches();
		usleep(400000);
	} while (context_switches() - before > 1);
	await_ranks();
	ina_destroy(comm);
}

TEST(an_idle_job_never_wakes)
{
	prepare("aaa", true);
	ASSERT_TRUE(run_ranks(3, rest));
}

static volatile sig_atomic_t alarms;

static void on_alarm(int signal)
{
	alarms++;
}

static void wait_under_signals(int rank)
{
	struct sigaction action = { .sa_handler = on_alarm,
				    .sa_flags = SA_RESTART };
	struct itimerval often = { { 0, 10000 }, { 0, 10000 } };
	struct ina_comm *comm = join_host(rank);

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	while (!rank && alarms < 20)
		pause();
	CHECK_ERROR(comm, sum(comm, 1), 0, "");
	await_ranks();
	action.sa_flags = 0;
	sigaction(SIGALRM, &action, NULL);
	if (rank)
		CHECK_ERROR(comm, sum(comm, 1), -EINTR, "signal");
	await_ranks();
	if (!rank)
		CHECK_ERROR(comm, sum(comm, 1), -ECONNABORTED, "^rank 1 abort");
	ina_destroy(comm);
}

TEST(only_a_handler_without_sa_restart_ends_a_wait)
{
	prepare("aa", false);
	ASSERT_TRUE(run_ranks(2, wait_under_signals));
}

static _Atomic bool *leader_leaves;

static void leave_before_the_leader(int rank)
{
	struct ina_comm *comm = join_host(rank);

	await_ranks();
	if (!rank) {
		usleep(20000);
		*leader_leaves = true;
	}
	ina_destroy(comm);
	CHECK(*leader_leaves);
}

TEST(a_close_waits_for_the_leaders)
{
	leader_leaves = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	prepare("aa", false);
	ASSERT_TRUE(run_ranks(2, leave_before_the_leader));
}

TEST_HARNESS_MAIN
