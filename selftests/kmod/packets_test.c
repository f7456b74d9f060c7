// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module's packets in the host's stack: their owner, DSCP and send buffer. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "genl.h"

#define CGROUP "ina-packets"
#define CGROUPS "/sys/fs/cgroup/"
#define WORDS (1 << 18)

_Static_assert(USER == 1001, "the rules name this user");

static u32 word[WORDS];

static bool succeeds(const char *command)
{
	return !system(command);
}

static void tune(const struct job *job, const char *name, u32 value)
{
	struct genl genl;

	genl_open(&genl);
	genl_begin(&genl, INA_CMD_JOB_SET, job->id);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, name, value);
	must(!genl_call(&genl));
}

FIXTURE(packets)
{
	struct ina_tunables saved;
	struct job job;
};

FIXTURE_SETUP(packets)
{
	tunables_save(&self->saved);
	job_init(&self->job, 2, "127.0.0.1");
	set_loopback_mtu(1500);
	self->job.ring = sizeof(word);
}

FIXTURE_TEARDOWN_PARENT(packets)
{
	must(eventually(module_unused()));
	tunables_restore(&self->saved);
	rmdir(CGROUPS CGROUP);
}

/* From the first hello to the closing pings, which follow close(). */
TEST_F(packets, have_their_user_and_cgroup_and_dscp)
{
	const char *const roots[] = { "127.0.0.1", "::1" };

	if (!succeeds("command -v nft >/dev/null"))
		SKIP(return, "needs nft");
	ASSERT_EQ(0, mkdir(CGROUPS CGROUP, 0755));
	write_file(CGROUPS CGROUP "/cgroup.procs", "0");
	ASSERT_EQ(0, tunable_write("dscp", "46"));
	ASSERT_TRUE(succeeds("nft -f - <<EOF\n"
			     "table inet t { chain out {\n"
			     "type filter hook output priority 0\n"
			     "meta l4proto != udp accept\n"
			     "meta skuid 1001 socket cgroupv2 level 1 \"" CGROUP
			     "\" jump owned\n"
			     "counter comment other\n"
			     "}\nchain owned {\n"
			     "ip dscp 46 ip ecn ect0 counter accept\n"
			     "ip6 dscp 46 ip6 ecn ect0 counter accept\n"
			     "}\n}\nEOF"));
	become(USER);
	for (int i = 0; i < 2; i++) {
		self->job.job.root = address(roots[i], ROOT_PORT);
		job_open(&self->job);
		ASSERT_TRUE(job_sums(&self->job, 10000));
		job_close(&self->job);
	}
	become(0);
	ASSERT_TRUE(eventually(module_unused()));
	EXPECT_TRUE(succeeds("rules=$(nft list table inet t); case $rules in\n"
			     "*'packets 0 bytes 0 accept'*) ;;\n"
			     "*'packets 0 bytes 0 comment'*) exit 0\n"
			     "esac; echo \"$rules\" | sed 's/^/# /'; exit 1"));
}

/* The windows allow the whole message, and no timer is shorter than a second. */
static int open_with_send_buffer(struct job *job, int bytes)
{
	must(!tunable_write("window_init", "1024"));
	must(!tunable_write("window_min", "1024"));
	must(!tunable_write("rto_min_us", "1000000"));
	must(!tunable_write("linger_ms", "100"));
	job_open(job);
	must(!setsockopt(job->fd[0], SOL_SOCKET, SO_SNDBUF, &bytes,
			 sizeof(bytes)));
	memset(word, 1, sizeof(word));
	return job->fd[0];
}

TEST_F(packets, stop_at_a_full_queue_and_time_goes_on)
{
	int fd = open_with_send_buffer(&self->job, 16 << 10);
	struct ina_info info;

	if (!succeeds("command -v tc >/dev/null"))
		SKIP(return, "needs tc");
	ASSERT_TRUE(succeeds(
		"tc qdisc add dev lo root tbf rate 8bit burst 1600 limit 10mb"));
	tune(&self->job, "timeout_ms", 500);
	ASSERT_EQ(sizeof(word), send(fd, word, sizeof(word), 0));
	EXPECT_ERRNO(ETIMEDOUT, recv(fd, word, sizeof(word), 0));
	/* Twice SO_SNDBUF, and one batch. A first burst is three times that. */
	info = info_of(fd);
	EXPECT_LT(0, info.counters.sent);
	EXPECT_GE((32 + 64) << 10, info.counters.sent * info.payload_bytes);
	EXPECT_TRUE(succeeds("tc qdisc del dev lo root"));
}

/* Rank 1 is silent, so only packets that are freed can make rank 0 go on. */
TEST_F(packets, go_on_when_the_queue_drains)
{
	int fd = open_with_send_buffer(&self->job, 0);

	ASSERT_EQ(sizeof(word), send(fd, word, sizeof(word), 0));
	EXPECT_TRUE(eventually(info_of(fd).counters.sent >=
			       sizeof(word) / info_of(fd).payload_bytes / 2));
}

TEST_HARNESS_MAIN
