// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What libina and inad read of a machine's CPUs and links. */
#include <stdlib.h>
#include <sys/stat.h>
#include <util/capacity.h>
#include <util/cgroup.h>

#include "kselftest_harness.h"
#include "exchange.h"

static void put(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	CHECK(file && fputs(text, file) >= 0 && !fclose(file));
}

TEST(the_lowest_quota_above_a_cgroup_counts_in_both_versions)
{
	char folder[] = "/tmp/ina-cgroup-XXXXXX", command[64];

	ASSERT_TRUE(mkdtemp(folder) && !chdir(folder));
	ASSERT_FALSE(mkdir("a", 0700) || mkdir("a/b", 0700) ||
		     mkdir("cpu", 0700));
	EXPECT_EQ(~0U, ina_cgroup_cpus("list", "."));
	put("list", "junk\n0::/a/b\n");
	put("a/b/cpu.max", "max 100000\n");
	EXPECT_EQ(~0U, ina_cgroup_cpus("list", "."));
	put("a/cpu.max", "250000 100000\n");
	EXPECT_EQ(3, ina_cgroup_cpus("list", "."));

	put("cpu/cpu.cfs_quota_us", "-1\n");
	put("cpu/cpu.cfs_period_us", "50000\n");
	put("list", "3:cpu,cpuacct:/unseen\n");
	EXPECT_EQ(~0U, ina_cgroup_cpus("list", "."));
	put("cpu/cpu.cfs_quota_us", "100000\n");
	EXPECT_EQ(2, ina_cgroup_cpus("list", "."));
	put("list", "3:cpuset:/unseen\n");
	EXPECT_EQ(~0U, ina_cgroup_cpus("list", "."));
	snprintf(command, sizeof(command), "rm -r %s", folder);
	EXPECT_EQ(0, system(command));
}

TEST(a_cpu_that_a_process_keeps_busy_is_not_idle)
{
	cpu_set_t one = {}, found = {};
	pid_t busy;

	CPU_SET(sched_getcpu(), &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	EXPECT_EQ(1, ina_cpus_allowed(&found));
	EXPECT_TRUE(CPU_EQUAL(&one, &found));
	busy = fork();
	ASSERT_LE(0, busy);
	if (!busy)
		for (alarm(5);;)
			;
	EXPECT_EQ(0, ina_cpus_idle(&one));
	kill(busy, SIGKILL);
	waitpid(busy, NULL, 0);
}

TEST(the_speed_that_a_veth_claims_is_not_believed)
{
	if (unshare(CLONE_NEWNET) ||
	    system("ip link add v0 up type veth peer v1 && ip link set v1 up"))
		SKIP(return, "needs root and ip");
	EXPECT_EQ(0, ina_link_mbps("v0"));
	EXPECT_EQ(0, ina_link_mbps("none"));
	/* A bridge passes its port's speed on, which shows that one is read. */
	ASSERT_EQ(
		0,
		system("ip link add br0 up type bridge && ip link set v0 master br0 && ip addr add 10.0.0.1/24 dev br0"));
	for (int i = 0; i < 300 && !ina_link_mbps("br0"); i++)
		usleep(10000);
	EXPECT_EQ(10000, ina_link_mbps_at(NULL));
	EXPECT_EQ(0, ina_link_mbps_at(&(struct ina_addr){ .ip = { 1 } }));
}

TEST_HARNESS_MAIN
