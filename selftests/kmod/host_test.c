// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Users, namespaces, limits and sysfs. */
#include <kselftest_harness.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "job.h"

#define CGROUP "/sys/fs/cgroup/ina-test"

FIXTURE(host)
{
	struct ina_tunables saved;
	struct job job;
};

FIXTURE_SETUP(host)
{
	tunables_save(&self->saved);
	job_init(&self->job, 2, "127.0.0.1");
}

FIXTURE_TEARDOWN_PARENT(host)
{
	tunables_restore(&self->saved);
}

TEST_F(host, needs_no_privilege_except_for_a_low_port)
{
	struct job *job = &self->job;
	int fd;

	become(USER);
	job_open(job);
	EXPECT_TRUE(job_sums(job, 1000));
	EXPECT_ERRNO(EACCES, tunable_write("window_max", "100"));
	job->job.root.port = htons(1023);
	fd = job_socket(job);
	EXPECT_ERRNO(EACCES, job_connect(job, fd, 0));
	EXPECT_TEXT("port 1023 needs privilege", text_of(fd, INA_ERROR));
	become(0);
	job_open(job);
	EXPECT_TRUE(job_sums(job, 1000));
}

TEST_F(host, memory_is_limited_for_each_user)
{
	struct job *job = &self->job, alone = *job;
	int fd;

	alone.job.size = 1;
	/* Two flows with the least ring, but not three. */
	ASSERT_EQ(0, tunable_write("user_memory_mib", "14"));
	become(OTHER_USER + 1);
	job_begin(job, 0);
	job_open(&alone);
	fd = job_socket(&alone);
	EXPECT_ERRNO(ENOBUFS, job_connect(&alone, fd, 0));
	EXPECT_TEXT("user_memory_mib", text_of(fd, INA_ERROR));
	become(OTHER_USER);
	EXPECT_ERRNO(0, job_connect(&alone, job_socket(&alone), 0));
	close(job->fd[0]);
	EXPECT_TRUE(eventually(!job_connect(&alone, fd, 0)));
}

/* With loopback down, no closing ping is answered. */
TEST_F(host, lingering_holds_memory_but_lets_a_restart_in)
{
	struct job *job = &self->job, alone = *job;
	int fd;

	alone.job.size = 1;
	ASSERT_EQ(0, tunable_write("linger_ms", "60000"));
	job_open(job);
	set_loopback_up(false);
	job_close(job);
	ASSERT_EQ(0, tunable_write("user_memory_mib", "14"));
	fd = job_socket(&alone);
	usleep(200000);
	EXPECT_ERRNO(ENOBUFS, job_connect(&alone, fd, 0));
	tunables_restore(&self->saved);

	job_begin(job, 0);
	set_loopback_up(true);
	job_begin(job, 1);
	job_await_all(job);
	EXPECT_TRUE(job_sums(job, 1000));
}

static long long cgroup_bytes(void)
{
	int fd = open(CGROUP "/memory.current", O_RDONLY);
	char text[32] = "";

	must(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return strtoll(text, NULL, 10);
}

TEST_F(host, memory_is_charged_to_the_cgroup)
{
	int fd = job_socket(&self->job);

	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	ASSERT_TRUE(!mkdir(CGROUP, 0755) || errno == EEXIST);
	write_file(CGROUP "/cgroup.procs", "0");
	self->job.ring = INA_RING_MAX;
	job_open(&self->job);
	EXPECT_LE(2 * INA_RING_MAX, cgroup_bytes());
	job_close(&self->job);
	EXPECT_TRUE(eventually(cgroup_bytes() < INA_RING_MAX / 2));
	/* At the cgroup's limit the call fails, and nobody is killed. */
	write_file(CGROUP "/memory.max", "6M");
	ASSERT_EQ(0, set_number(fd, INA_RING, INA_RING_MAX));
	EXPECT_ERRNO(ENOMEM, job_connect(&self->job, fd, 0));
	write_file("/sys/fs/cgroup/cgroup.procs", "0");
	rmdir(CGROUP);
}

TEST_F(host, namespaces_are_apart)
{
	struct job *job = &self->job, twin;

	job_begin(job, 0);
	job_init(&twin, 2, "127.0.0.1");
	job_open(&twin);
	EXPECT_TRUE(job_sums(&twin, 1000));
	EXPECT_EQ(INA_STATE_CONNECTING, info_of(job->fd[0]).state);
	EXPECT_EQ(0, info_of(job->fd[0]).counters.foreign);
}

TEST_F(host, tunables_are_checked)
{
	const char *const bad[][2] = {
		{ "window_max", "1025" },      { "window_min", "0" },
		{ "window_min", "1025" },      { "window_max", "3" },
		{ "port_min", "23995" },       { "port_max", "23005" },
		{ "linger_ms", "-1" },	       { "linger_ms", "soon" },
		{ "linger_ms", "4294967296" },
	};
	struct ina_tunables after;

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_ERRNO(EINVAL, tunable_write(bad[i][0], bad[i][1]));
	tunables_save(&after);
	EXPECT_EQ(0, memcmp(&after, &self->saved, sizeof(after)));
	ASSERT_EQ(0, tunable_write("window_max", "200"));
	EXPECT_ERRNO(EINVAL, tunable_write("window_min", "201"));
}

TEST_F(host, tunables_rule_new_sockets)
{
	struct job *job = &self->job;
	struct ina_info info;

	job->ring = 0;
	job_begin(job, 0);
	ASSERT_EQ(0, tunable_write("window_max", "9\n"));
	ASSERT_EQ(0, tunable_write("ring_bytes", "131072"));
	job_begin(job, 1);
	job_await_all(job);
	ASSERT_TRUE(job_sums(job, 30000));
	info = info_of(job->fd[1]);
	EXPECT_GE(9, info.link_window);
	EXPECT_EQ(131072, info.ring_bytes);
	EXPECT_EQ(self->saved.ring_bytes, info_of(job->fd[0]).ring_bytes);
}

TEST_F(host, ports_come_from_the_range)
{
	struct job *job = &self->job;
	struct ina_tunables tune;
	int fd;

	ASSERT_EQ(0, tunable_write("port_min", "2000"));
	ASSERT_EQ(0, tunable_write("port_max", "2007"));
	tunables_save(&tune);
	job->job.root.port = 0;
	job->job.size = 1 + tune.port_max + 1 - ina_first_rank_port(&tune);
	job_open(job);
	EXPECT_EQ(ina_root_port(&tune, job->id),
		  ntohs(info_of(job->fd[0]).local.port));
	for (u32 rank = 1; rank < job->job.size; rank++) {
		u32 port = ntohs(info_of(job->fd[rank]).local.port);

		EXPECT_TRUE(port >= ina_first_rank_port(&tune) &&
			    port <= tune.port_max);
	}
	fd = job_socket(job);
	EXPECT_ERRNO(EADDRNOTAVAIL, job_connect(job, fd, 1));
	EXPECT_TEXT("raise port_max", text_of(fd, INA_ERROR));
}

TEST_F(host, counters_total_live_and_ended_flows)
{
	u64 before = sysfs_read("counters", "messages");
	struct job *job = &self->job;

	job_open(job);
	ASSERT_TRUE(job_sums(job, 10));
	EXPECT_EQ(before + 2, sysfs_read("counters", "messages"));
	job_close(job);
	/* The next rank 0 gets the port when this one's flow has ended. */
	job_open(job);
	ASSERT_TRUE(job_sums(job, 10));
	EXPECT_EQ(before + 4, sysfs_read("counters", "messages"));
}

/* Closes race with handshakes, timers and transfers on the other CPU. */
static void churn(u32 seed)
{
	static u32 words[10000];
	struct job job;

	srandom(seed);
	job_init(&job, 3, seed % 2 ? "::1" : "127.0.0.1");
	for (int run = 0; run < 15; run++) {
		job.job.root.port = htons(ROOT_PORT + run);
		job_begin_all(&job);
		usleep(random() % 20000);
		for (u32 rank = 0; rank < 3; rank++)
			send(job.fd[rank], words, sizeof(words), MSG_DONTWAIT);
		if (random() % 2)
			shutdown(job.fd[random() % 3], SHUT_RDWR);
		job_close(&job);
	}
	_exit(0);
}

TEST_F(host, sockets_closed_at_any_moment_all_end)
{
	int status;

	ASSERT_EQ(0, tunable_write("linger_ms", "100"));
	for (u32 seed = 0; seed < 2; seed++)
		if (!fork())
			churn(seed);
	for (u32 seed = 0; seed < 2; seed++) {
		ASSERT_LT(0, wait(&status));
		EXPECT_EQ(0, status);
	}
	EXPECT_TRUE(eventually(module_unused()));
}

TEST_HARNESS_MAIN
