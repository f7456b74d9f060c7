// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What one user may hold. Another user's job runs through every refusal. */
#include <kselftest_harness.h>
#include <sched.h>
#include <sys/wait.h>

#include "traffic.h"

#define GREEDY 1010
#define SUBORDINATE 100000

FIXTURE(limit)
{
	u32 saved_limit;
	struct job job, alone;
};

/* Each allows two sockets, each with a job of its own and the least ring. */
FIXTURE_VARIANT(limit)
{
	const char *folder, *name, *value;
};

FIXTURE_VARIANT_ADD(limit, sockets){ "limits", "user_sockets", "2" };
FIXTURE_VARIANT_ADD(limit, jobs){ "limits", "user_jobs", "2" };
FIXTURE_VARIANT_ADD(limit, memory){ "tunables", "user_memory_mib", "14" };

FIXTURE_SETUP(limit)
{
	self->saved_limit = sysfs_read(variant->folder, variant->name);
	must(eventually(module_unused()));
	job_init(&self->job, 2, "127.0.0.1");
	self->alone = self->job;
	self->alone.job.size = 1;
	must(!sysfs_write(variant->folder, variant->name, variant->value));
}

FIXTURE_TEARDOWN_PARENT(limit)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", self->saved_limit);
	must(!sysfs_write(variant->folder, variant->name, text));
}

/* Opens a new job. Returns its socket, or -1 if the limit @name refuses it. */
static int take(struct job *alone, const char *name)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);

	if (fd < 0) {
		must(errno == ENOBUFS && !strcmp(name, "user_sockets"));
		return -1;
	}
	close(fd);
	fd = job_socket(alone);
	alone->id++;
	if (!job_connect(alone, fd, 0))
		return fd;
	must(errno == ENOBUFS && strstr(text_of(fd, INA_ERROR), name));
	close(fd);
	return -1;
}

TEST_F(limit, refuses_one_user_until_something_is_closed)
{
	struct traffic other = { .job = self->job };
	int first;

	become(OTHER_USER);
	job_open(&other.job);
	become(GREEDY);
	traffic_start(&other);
	first = take(&self->alone, variant->name);
	ASSERT_LE(0, first);
	ASSERT_LE(0, take(&self->alone, variant->name));
	for (int i = 0; i < 10; i++)
		ASSERT_EQ(-1, take(&self->alone, variant->name));
	EXPECT_TRUE(traffic_advances(&other, 1));
	close(first);
	EXPECT_TRUE(eventually(take(&self->alone, variant->name) >= 0));
	traffic_stop(&other);
	EXPECT_EQ(0, other.wrong + other.failed);
}

/* As newuidmap would: the child's user namespace gets ids of its own. */
static void map_ids(pid_t child)
{
	char path[64], map[64];

	snprintf(path, sizeof(path), "/proc/%d/uid_map", child);
	snprintf(map, sizeof(map), "0 %d 10", SUBORDINATE);
	write_file(path, map);
}

/* How many of four jobs open, each under another id in another namespace. */
static int taken_in_namespaces(uid_t maker, struct job *alone, const char *name)
{
	pid_t child = fork();
	int status, taken = 0;

	if (!child) {
		must(!setresuid(maker, maker, maker));
		must(!unshare(CLONE_NEWUSER));
		raise(SIGSTOP);
		must(!setresuid(0, 0, 0));
		for (uid_t uid = 1; uid <= 4; uid++) {
			become(0);
			must(!unshare(CLONE_NEWNET));
			become(uid);
			taken += take(alone, name) >= 0;
		}
		_exit(taken);
	}
	must(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	map_ids(child);
	kill(child, SIGCONT);
	must(waitpid(child, &status, 0) == child && WIFEXITED(status));
	return WEXITSTATUS(status);
}

TEST_F(limit, counts_a_users_namespaces_as_that_user)
{
	become(GREEDY);
	ASSERT_LE(0, take(&self->alone, variant->name));
	become(0);
	EXPECT_EQ(1, taken_in_namespaces(GREEDY, &self->alone, variant->name));
	EXPECT_EQ(4, taken_in_namespaces(0, &self->alone, variant->name));
}

TEST_F(limit, counts_a_job_once_for_all_its_ranks)
{
	int fd;

	if (!strcmp(variant->name, "user_jobs"))
		self->job.job.size = 5;
	become(GREEDY);
	job_open(&self->job);
	EXPECT_TRUE(job_sums(&self->job, 100));
	fd = take(&self->alone, variant->name);
	EXPECT_EQ(self->job.job.size == 5, fd >= 0);
	EXPECT_EQ(-1, take(&self->alone, variant->name));
}

TEST_F(limit, is_roots_to_set_and_never_zero)
{
	EXPECT_ERRNO(EINVAL, sysfs_write(variant->folder, variant->name, "0"));
	EXPECT_ERRNO(EINVAL, sysfs_write(variant->folder, variant->name, "-1"));
	become(GREEDY);
	EXPECT_ERRNO(EACCES, sysfs_write(variant->folder, variant->name, "9"));
}

TEST_HARNESS_MAIN
