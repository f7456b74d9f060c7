// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What may happen to a job in mid-transfer. It may fail, but not sum wrongly. */
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <core/transfer/flow.h>

#include "genl.h"
#include "traffic.h"

#define RANKS 3
#define LONG 3000

FIXTURE(race)
{
	struct ina_tunables saved;
	struct traffic traffic;
	u64 random;
};

FIXTURE_SETUP(race)
{
	tunables_save(&self->saved);
	must(!tunable_write("linger_ms", "100"));
	job_init(&self->traffic.job, RANKS, "127.0.0.1");
	self->random = seed_of(0);
}

FIXTURE_TEARDOWN_PARENT(race)
{
	must(eventually(module_unused()));
	tunables_restore(&self->saved);
}

static void start(struct traffic *traffic, u64 *random)
{
	traffic->job.job.root =
		address(draw(random, 2) ? "::1" : "127.0.0.1", ROOT_PORT);
	job_open(&traffic->job);
	traffic_start(traffic);
	must(traffic_advances(traffic, 1));
	usleep(draw(random, 5000));
}

/* A closed descriptor's number could be given to another socket. */
static void end_rank(int fd, u32 how)
{
	struct ina_fault fault = { .cause = INA_CAUSE_LATE };
	int null = open("/dev/null", O_RDWR);

	if (how == 0)
		must(dup2(null, fd) == fd);
	else if (how == 1)
		must(!setsockopt(fd, SOL_INA, INA_FAULT, &fault,
				 sizeof(fault)));
	else
		must(!shutdown(fd, how == 2 ? SHUT_WR : SHUT_RDWR));
	close(null);
}

TEST_F_TIMEOUT(race, a_rank_is_ended_under_its_thread, LONG)
{
	struct traffic *traffic = &self->traffic;

	for (u32 i = 0; i < rounds(4); i++) {
		start(traffic, &self->random);
		end_rank(traffic->job.fd[draw(&self->random, RANKS)], i % 4);
		ASSERT_TRUE(eventually(traffic->failed == RANKS));
		traffic_stop(traffic);
		ASSERT_EQ(0, (u32)traffic->wrong);
		job_close(&traffic->job);
	}
}

static void put_table(struct genl *genl, u16 type, u32 below, u64 *random)
{
	u8 table[INA_COLUMNS_MAX];

	for (u32 i = 0; i < sizeof(table); i++)
		table[i] = draw(random, below);
	mnl_attr_put(genl->request, type, sizeof(table), table);
}

/* Nothing listens at the endpoints. race_test.sh has some that merge. */
static void change_job(struct genl *genl, u32 id, u32 what, u64 *random)
{
	struct ina_addr endpoint[] = { address("127.0.0.1", 23000),
				       address("::1", 23000) };
	u32 endpoints = draw(random, 3);

	genl_begin(genl, INA_CMD_JOB_SET, id);
	if (what == 0) {
		mnl_attr_put(genl->request, INA_A_JOB_ENDPOINTS,
			     endpoints * sizeof(*endpoint), endpoint);
		put_table(genl, INA_A_JOB_ROUTE, endpoints + 1, random);
	} else if (what == 1) {
		put_table(genl, INA_A_JOB_REDUCERS, 1 + draw(random, RANKS),
			  random);
	} else {
		genl_put_tunable(genl, INA_A_JOB_TUNABLE, "window_min", 1);
		genl_put_tunable(genl, INA_A_JOB_TUNABLE, "window_max",
				 1 + draw(random, 300));
	}
	must(!genl_call(genl));
	must(!genl_dump(genl, INA_CMD_FLOW_GET) && genl->replies == RANKS);
}

TEST_F_TIMEOUT(race, netlink_changes_cost_no_sum, LONG)
{
	struct traffic *traffic = &self->traffic;
	struct genl genl;

	genl_open(&genl);
	/* New shares take effect a window later, so make fragments many. */
	set_loopback_mtu(1280);
	start(traffic, &self->random);
	for (u32 i = 0; i < rounds(30) ||
			!info_of(traffic->job.fd[1]).counters.share_changes;
	     i++) {
		change_job(&genl, traffic->job.id, i % 3, &self->random);
		ASSERT_TRUE(traffic_advances(traffic, 1));
	}
	traffic_stop(traffic);
	EXPECT_EQ(0, (u32)traffic->wrong);
	EXPECT_EQ(0, (u32)traffic->failed);
}

/*
 * The flows are then all that holds the namespace, and their closing pings get
 * nowhere.
 */
static void die_in_a_namespace(struct traffic *traffic, u64 random)
{
	enter_namespace();
	start(traffic, &random);
	if (draw(&random, 2))
		set_loopback_up(false);
	must(!traffic->wrong);
	raise(SIGKILL);
}

TEST_F_TIMEOUT(race, namespaces_go_with_their_jobs, LONG)
{
	struct traffic *bystander = &self->traffic, victim = *bystander;
	int status;

	for (u32 i = 0; i < rounds(2); i++) {
		pid_t child = fork();

		if (!child)
			die_in_a_namespace(&victim, self->random + 100 * i);
		start(bystander, &self->random);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(SIGKILL, status);
		ASSERT_TRUE(traffic_advances(bystander, 1));
		traffic_stop(bystander);
		ASSERT_EQ(0, bystander->wrong + bystander->failed);
		job_close(&bystander->job);
	}
}

/* All that reaches the module. Each call may find it absent, coming or going. */
static void knock(struct job *job, u64 *random)
{
	int fd = open("/sys/kernel/ina/counters/sent", O_RDONLY);
	static u32 words[2000];
	struct genl genl;

	if (read(fd, words, sizeof(words)) > 0 && genl_try_open(&genl)) {
		genl_dump(&genl, INA_CMD_FLOW_GET);
		genl_dump(&genl, INA_CMD_JOB_GET);
		mnl_socket_close(genl.socket);
	}
	close(fd);
	for (u32 rank = 0; rank < RANKS; rank++) {
		fd = socket(AF_INA, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
		must(fd >= 0 || errno == EAFNOSUPPORT);
		setsockopt(fd, SOL_INA, INA_JOB, &job->job, sizeof(job->job));
		set_number(fd, INA_RING, INA_RING_MIN);
		job_connect(job, fd, rank);
		job->fd[rank] = fd;
	}
	usleep(draw(random, 20000));
	for (u32 rank = 0; rank < RANKS; rank++)
		send(job->fd[rank], words, sizeof(words), 0);
	for (u32 rank = 0; rank < RANKS; rank++)
		close(job->fd[rank]);
}

/* It is unloaded the moment that the last flow lets go of it. */
TEST_F_TIMEOUT(race, the_module_goes_as_soon_as_it_may, LONG)
{
	_Atomic bool *stop = mmap(NULL, 1, PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct job *job = &self->traffic.job;
	int status;

	if (!getenv("INA_MODULE"))
		SKIP(return,
			   "INA_MODULE does not name the module to load again");
	if (!fork()) {
		for (u32 pause = 0; !*stop; pause += 5000) {
			knock(job, &self->random);
			while (!*stop && !module_unused())
				usleep(1000);
			usleep(draw(&self->random, 20000 + pause));
		}
		_exit(0);
	}
	for (u32 i = 0; i < rounds(1); i++) {
		usleep(draw(&self->random, 100000));
		while (module_unload())
			ASSERT_TRUE(errno == EAGAIN || errno == EBUSY);
		ASSERT_EQ(0, module_load());
		tunable_write("linger_ms", "20");
	}
	*stop = true;
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(0, status);
	job_open(job);
	EXPECT_TRUE(job_sums(job, 1000));
}

TEST_F_TIMEOUT(race, scribbling_spoils_only_what_it_hits, LONG)
{
	struct traffic *spoiled = &self->traffic, bystander = *spoiled;
	struct scribbler scribbler[2];

	bystander.job.job.root.port = htons(ROOT_PORT + 1);
	job_open(&bystander.job);
	traffic_start(&bystander);
	start(spoiled, &self->random);
	for (u32 i = 0; i < 2; i++)
		scribbler_start(&scribbler[i], spoiled->job.fd[i], seed_of(i));
	ASSERT_TRUE(traffic_advances(spoiled, rounds(10)));
	EXPECT_TRUE(eventually(spoiled->wrong));
	for (u32 i = 0; i < 2; i++)
		scribbler_stop(&scribbler[i]);
	traffic_stop(spoiled);
	traffic_stop(&bystander);
	EXPECT_EQ(0, (u32)spoiled->failed);
	EXPECT_TRUE(job_sums(&spoiled->job, 10000));
	EXPECT_LT(0, (u32)bystander.sums);
	EXPECT_EQ(0, bystander.wrong + bystander.failed);
}

TEST_HARNESS_MAIN
