// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Ranks that die, stop or lag, and ina_shrink(). The module owns the flows where
 * it is loaded. INA_KILLS is the number of seeded jobs, from INA_SEED on.
 */
#include <errno.h>
#include <kselftest_harness.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "lib/api/comm.h"
#include "lib/members/monitor.h"
#include "exchange.h"
#include "util/net/udp.h"

#define COUNT 40000
#define NAMED(rank) "^rank " #rank " "

static const char *layout;
static pid_t pids[RANKS_MOST];

/* For each job of each rank: its size, and its members as bits if it summed. */
static struct {
	_Atomic int joined;
	u64 jobs[RANKS_MOST][RANKS_MOST];
} *seen;

static bool prepare(const char *hosts)
{
	layout = hosts;
	prepare_exchange(strlen(hosts));
	CHECK(describe_job("127.0.0.1", strlen(hosts)));
	unsetenv("INA_SHM");
	unsetenv("INA_ENGINE");
	setenv("INA_TIMEOUT", "600", 1);
	seen = mmap(NULL, sizeof(*seen), PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	return can_make_hosts();
}

static struct ina_comm *join_host(int rank)
{
	move_to_host(layout, rank);
	return join();
}

/* Sums bit @first_rank, times a number for each value. Sets all @members' bits. */
static int sum(struct ina_comm *comm, int first_rank, u64 *members)
{
	static s64 values[COUNT];
	int err;

	for (s64 i = 0; i < COUNT; i++)
		values[i] = (i + 1) << first_rank;
	err = ina_allreduce(comm, values, values, COUNT, INA_INT64, INA_SUM);
	if (err)
		return err;
	*members = values[0];
	for (s64 i = 0; i < COUNT; i++)
		CHECK(values[i] == (i + 1) * values[0]);
	CHECK(__builtin_popcountll(*members) == ina_size(comm));
	CHECK(__builtin_popcountll(*members & ((1ULL << first_rank) - 1)) ==
	      ina_rank(comm));
	return 0;
}

static void expect_members(struct ina_comm *comm, int rank, u64 want)
{
	u64 members;

	CHECK_ERROR(comm, sum(comm, rank, &members), 0, "");
	CHECK(members == want);
}

static struct ina_comm *shrink(struct ina_comm *comm)
{
	struct ina_comm *survivors;

	CHECK_ERROR(comm, ina_shrink(comm, &survivors), 0, "");
	ina_destroy(comm);
	return survivors;
}

static u64 all_ranks(void)
{
	return (1ULL << strlen(layout)) - 1;
}

/* All but the @victims must succeed, and those must be killed. */
static bool finish(u64 victims)
{
	bool ok = true;
	int status;

	for (int rank = 0; layout[rank]; rank++)
		ok &= waitpid(pids[rank], &status, 0) > 0 &&
		      status == (victims >> rank & 1 ? SIGKILL : 0);
	return ok;
}

static void start(void (*body)(int rank))
{
	for (int rank = 0; layout[rank]; rank++)
		pids[rank] = start_rank(rank, body);
}

static bool run(void (*body)(int rank), u64 victims)
{
	start(body);
	return finish(victims);
}

FIXTURE(killed){};

FIXTURE_VARIANT(killed)
{
	const char *layout;
	int victim;
	const char *named, *lanes;
};

FIXTURE_VARIANT_ADD(killed, rank_0_of_two){ "ab", 0, NAMED(0), "1" };
FIXTURE_VARIANT_ADD(killed, a_rank_with_lanes){ "abc", 1, NAMED(1), "2" };
FIXTURE_VARIANT_ADD(killed, a_leader){ "abab", 1, NAMED(1), "1" };
FIXTURE_VARIANT_ADD(killed, a_follower){ "abab", 2, NAMED(2), "1" };
FIXTURE_VARIANT_ADD(killed, rank_0_of_one_host){ "aaa", 0, NAMED(0), "1" };

static const FIXTURE_VARIANT(killed) * death;

FIXTURE_SETUP(killed)
{
	death = variant;
	if (!prepare(variant->layout))
		SKIP(return, "needs user namespaces");
	setenv("INA_LANES", variant->lanes, 1);
}

FIXTURE_TEARDOWN(killed)
{
}

static void outlive(int rank)
{
	struct ina_comm *comm = join_host(rank);
	u64 members;
	int err;

	expect_members(comm, rank, all_ranks());
	await_ranks();
	if (rank == death->victim)
		raise(SIGKILL);
	err = sum(comm, rank, &members);
	CHECK_ERROR(comm, err, -EPIPE, death->named);
	comm = shrink(comm);
	expect_members(comm, rank, all_ranks() & ~(1 << death->victim));
	ina_destroy(comm);
}

TEST_F(killed, is_named_and_the_others_go_on)
{
	EXPECT_TRUE(run(outlive, 1 << variant->victim));
}

/* Ranks 1 and 2 are late for the shrink, and rank 1 then dies instead. */
static void lose_another(int rank)
{
	struct ina_comm *comm = join_host(rank);

	await_ranks();
	if (rank == 1 || rank == 2)
		usleep(rank * 250000);
	if (rank < 2)
		raise(SIGKILL);
	comm = shrink(comm);
	expect_members(comm, rank, 0xc);
	ina_destroy(comm);
}

TEST(a_late_rank_is_waited_for_and_a_second_death_is_not)
{
	if (!prepare("abcd"))
		SKIP(return, "needs user namespaces");
	EXPECT_TRUE(run(lose_another, 0x3));
}

static void stop_a_while(int rank)
{
	struct ina_comm *comm = join_host(rank);

	if (rank == 1)
		raise(SIGSTOP);
	if (rank == 2)
		usleep(500000);
	expect_members(comm, rank, all_ranks());
	ina_destroy(comm);
}

static void await_stop(int rank)
{
	int status;

	CHECK(waitpid(pids[rank], &status, WUNTRACED) > 0 &&
	      WIFSTOPPED(status));
}

TEST(without_a_responder_silence_is_no_death)
{
	if (!prepare("abc"))
		SKIP(return, "needs user namespaces");
	setenv("INA_ENGINE", "user", 1);
	setenv("INA_HOST_TIMEOUT", "0.1", 1);
	start(stop_a_while);
	await_stop(1);
	usleep(800000);
	kill(pids[1], SIGCONT);
	EXPECT_TRUE(finish(0));
}

/* Rank 2 is stopped until the others have a new job, and have destroyed the old. */
static void be_given_up(int rank)
{
	struct ina_comm *comm = join_host(rank), *survivors;

	await_ranks();
	if (rank == 2) {
		raise(SIGSTOP);
		CHECK_ERROR(comm, ina_shrink(comm, &survivors), -ENOTCONN,
			    "given up rank 2|no quorum");
		CHECK(!survivors);
		await_ranks();
		return;
	}
	while (!seen->joined)
		usleep(1000);
	/* The time-out is short only for as long as nobody else can be late. */
	CHECK(!ina_set_timeout(comm, 2000));
	comm = shrink(comm);
	CHECK(!ina_set_timeout(comm, 600000));
	expect_members(comm, rank, 0x3);
	seen->joined++;
	await_ranks();
	ina_destroy(comm);
}

TEST(a_rank_that_was_given_up_gets_no_job_of_its_own)
{
	if (!prepare("abc"))
		SKIP(return, "needs user namespaces");
	start(be_given_up);
	await_stop(2);
	seen->joined = 1;
	while (seen->joined < 3 && !waitpid(-1, NULL, WNOHANG))
		usleep(1000);
	kill(pids[2], SIGCONT);
	EXPECT_TRUE(finish(0));
}

static void *destroy_soon(void *comm)
{
	while (!*ina_last_error(comm))
		usleep(1000);
	ina_destroy(comm);
	return NULL;
}

static void misuse(int rank)
{
	struct ina_comm *comm = join_host(rank), *next, *other;
	pthread_t thread;

	CHECK_ERROR(NULL, ina_shrink(NULL, &next), -EINVAL, "comm is NULL");
	CHECK_ERROR(comm, ina_shrink(comm, NULL), -EINVAL, "survivors is NULL");
	expect_members(comm, rank, 0x3);
	await_ranks();
	CHECK_ERROR(comm, ina_shrink(comm, &next), 0, "");
	CHECK_ERROR(comm, ina_shrink(comm, &other), -EINVAL, "before");
	ina_destroy(comm);
	expect_members(next, rank, 0x3);
	await_ranks();
	if (!rank) {
		CHECK(!pthread_create(&thread, NULL, destroy_soon, next));
		CHECK_ERROR(next, ina_shrink(next, &other), -ECONNABORTED,
			    "ina_destroy");
		pthread_join(thread, NULL);
	}
	await_ranks();
	if (!rank)
		return;
	next = shrink(shrink(next));
	expect_members(next, rank, 0x2);
	ina_destroy(next);
}

TEST(a_whole_job_can_shrink_and_bad_calls_are_named)
{
	if (!prepare("ab"))
		SKIP(return, "needs user namespaces");
	EXPECT_TRUE(run(misuse, 0));
}

static void send_to_self(struct ina_membership *ms, int fd,
			 const struct ina_members_msg *msg)
{
	union ina_sockaddr name;
	socklen_t size = ina_addr_to_socket(&ms->contact[0].addr, &name);

	CHECK(sendto(fd, msg, sizeof(*msg), 0, &name.any, size) > 0);
}

/* Forges rank 1's leave and a probe's bounce, from all that travels in clear. */
static void forge_notices(struct ina_membership *ms)
{
	struct ina_members_msg leave = { INA_MEMBERS_MAGIC, .from = 1,
					 .from_id = ms->contact[1].id,
					 .to_id = ms->id, .dead = { { 0x2 } } };
	struct ina_members_msg bounce = {
		INA_MEMBERS_MAGIC, INA_BOUNCE_ENDED,  INA_MEMBERS_F_ASKS,
		.to = 1,	   .from_id = ms->id, .to_id = ms->contact[1].id
	};
	struct ina_members_msg stale = { INA_MEMBERS_MAGIC,
					 .flags = INA_MEMBERS_F_ASKS };
	int fd = ina_udp_open(true, "");

	send_to_self(ms, fd, &leave);
	send_to_self(ms, fd, &bounce);
	/* A probe for another job comes back, once the forgeries have been read. */
	send_to_self(ms, fd, &stale);
	CHECK(recv(fd, &stale, sizeof(stale), 0) == sizeof(stale) &&
	      stale.bounce == INA_BOUNCE_ENDED);
	CHECK(ms->members.view.word[0] == 0x3);
}

static void ignore_forgeries(int rank)
{
	struct ina_comm *comm = join_host(rank);

	if (!rank)
		forge_notices(comm->membership);
	expect_members(comm, rank, 0x3);
	ina_destroy(comm);
}

TEST(a_notice_without_the_key_counts_for_nothing)
{
	if (!prepare("ab"))
		SKIP(return, "needs user namespaces");
	EXPECT_TRUE(run(ignore_forgeries, 0));
}

static u64 victims;
/* For a victim that dies in its first shrink; else 0. */
static int fatal_step[RANKS_MOST];

static void *die_at_step(void *arg)
{
	const struct ina_members *members = arg;

	while (__atomic_load_n(&members->step, __ATOMIC_RELAXED) <
	       fatal_step[members->rank])
		usleep(50);
	raise(SIGKILL);
	return NULL;
}

/* Until a job has no victim left. */
static void outlive_all(int rank)
{
	struct ina_comm *comm = join_host(rank);
	u64 members = victims, *job = seen->jobs[rank];
	pthread_t thread;

	if (fatal_step[rank])
		CHECK(!pthread_create(&thread, NULL, die_at_step,
				      &comm->membership->members));
	seen->joined++;
	for (;;) {
		while (members & victims && !sum(comm, rank, &members))
			job[1] = members;
		job[0] = ina_size(comm);
		if (!(members & victims))
			break;
		comm = shrink(comm);
		job += 2;
	}
	ina_destroy(comm);
}

static bool survivors_agree(void)
{
	u64 survivors = all_ranks() & ~victims;
	const u64 *first = seen->jobs[__builtin_ctzll(survivors)];
	bool ok = true;

	for (int rank = 0; layout[rank]; rank++) {
		const u64 *job = seen->jobs[rank];
		int i;

		if (!(survivors >> rank & 1))
			continue;
		for (i = 0; job[i]; i += 2)
			ok &= job[i] == first[i] &&
			      (!job[i + 1] || !first[i + 1] ||
			       job[i + 1] == first[i + 1]);
		ok &= i && !first[i] && job[i - 1] == survivors;
	}
	return ok;
}

/* The first kill comes among the sums. Others come at any time, or at a step. */
static bool survive_seed(unsigned int seed)
{
	static const char *const layouts[] = { "ab",	"abc",	 "abcd",
					       "aaa",	"aabb",	 "abbab",
					       "abcde", "abcabc" };
	int ranks, kills;

	srandom(seed);
	CHECK(prepare(layouts[random() % ARRAY_SIZE(layouts)]));
	ranks = strlen(layout);
	kills = 1 + random() % ina_min(ranks - 1, 3);
	memset(fatal_step, 0, sizeof(fatal_step));
	for (victims = 0; __builtin_popcountll(victims) < kills;) {
		int rank = random() % ranks, step = 1 + random() % 12;

		if (victims >> rank & 1)
			continue;
		if (victims && random() % 4)
			fatal_step[rank] = step > 9 ? INA_STEP_BUILT : step;
		victims |= 1 << rank;
	}
	setenv("INA_LANES", random() % 4 ? "1" : "2", 1);
	alarm(60);
	start(outlive_all);
	while (seen->joined < ranks)
		CHECK(!usleep(1000) && !waitpid(-1, NULL, WNOHANG));
	for (int rank = 0, us = 20000; rank < ranks; rank++) {
		if (!(victims >> rank & 1) || fatal_step[rank])
			continue;
		usleep(random() % us);
		kill(pids[rank], SIGKILL);
		us = 600000;
	}
	return finish(victims) && survivors_agree();
}

FIXTURE(seeded){};

FIXTURE_SETUP(seeded)
{
}

FIXTURE_TEARDOWN(seeded)
{
}

TEST_F_TIMEOUT(seeded, kills_leave_survivors_that_agree, 86400)
{
	int first = atoi(getenv("INA_SEED") ?: "1");
	int count = atoi(getenv("INA_KILLS") ?: "3"), kills = 0;

	if (!can_make_hosts())
		SKIP(return, "needs user namespaces");
	for (int seed = first; seed < first + count; seed++) {
		ASSERT_TRUE(survive_seed(seed))
		TH_LOG("seed %d: hosts %s, victims %#llx", seed, layout,
		       victims);
		kills += __builtin_popcountll(victims);
	}
	printf("# %d kills in %d jobs\n", kills, count);
}

TEST_HARNESS_MAIN
