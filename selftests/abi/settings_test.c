// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Every value of the sample inad.conf and scenario arrives where it did. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sodium.h>

#include <core/owner/spread/spread.h>
#include <control/config/config.h>
#include <tools/sim/front/scenario.h>

#define KEY "the cluster key of these tests\n"

static bool is_address(const struct ina_addr *addr, const char *text, u16 port)
{
	struct ina_addr wanted;

	return ina_ip_parse(text, &wanted) && ina_ip_equal(addr, &wanted) &&
	       addr->port == htons(port);
}

static bool gives(const struct rule *rule, enum rule_scope scope,
		  enum tenancy_key key, u32 value)
{
	return rule->scope == scope && rule->tenancy.given == 1U << key &&
	       rule->tenancy.value[key] == value;
}

/* The sample names a key file in the working directory. */
static int read_config(struct config *out, char *error)
{
	char folder[] = "/tmp/abi-test-XXXXXX";
	int fd, err;

	if (sodium_init() < 0 || !mkdtemp(folder) || chdir(folder))
		return -1;
	fd = open("key", O_WRONLY | O_CREAT, 0600);
	dprintf(fd, KEY);
	close(fd);
	err = config_read(SAMPLES "/inad.conf", out, error);
	unlink("key");
	rmdir(folder);
	return err;
}

TEST(inad_conf)
{
	char error[CONFIG_ERROR_BYTES] = "";
	const struct rule *rule;
	static struct config c;

	ASSERT_EQ(0, read_config(&c, error)) TH_LOG("%s", error);
	EXPECT_STREQ("key", c.key_file);
	EXPECT_STREQ("inad.sock", c.socket);
	EXPECT_STREQ("state", c.state_dir);
	EXPECT_TRUE(c.ports.first == 24000 && c.ports.last == 24099);
	EXPECT_TRUE(is_address(&c.metrics, "127.0.0.1", 9623));
	EXPECT_EQ(31, c.user_connections);

	EXPECT_TRUE(c.host.on && c.host.endpoints == 2);
	EXPECT_EQ(FAST_PATH_OFF, c.host.fast_path);
	EXPECT_TRUE(is_address(&c.host.endpoint[0].addr, "127.0.0.1", 24000));
	EXPECT_TRUE(is_address(&c.host.endpoint[1].addr, "fd00::201", 24000));
	EXPECT_EQ(INA_CAPACITY_IN_PATH, c.host.endpoint[0].capacity);
	EXPECT_EQ(5 * INA_CAPACITY_LINK / 2, c.host.endpoint[1].capacity);
	EXPECT_EQ(2, c.host.interfaces.count);
	EXPECT_STREQ("eth1", c.host.interfaces.name[1]);
	EXPECT_TRUE(c.host.user_flows == 17 && c.host.user_memory_mib == 300);

	EXPECT_TRUE(c.sw.on && c.sw.mode == MODE_USER && c.sw.slots == 96);
	EXPECT_STREQ("lo", c.sw.interfaces.name[0]);
	EXPECT_TRUE(is_address(&c.sw.parent, "fd00::9", 24000));
	EXPECT_EQ(200, c.sw.ps_per_byte);

	rule = c.rules.rule;
	ASSERT_EQ(3, c.rules.count);
	EXPECT_TRUE(gives(&rule[0], RULE_ALL, TENANCY_PRIORITY_MAX, 128));
	EXPECT_TRUE(gives(&rule[1], RULE_USER, TENANCY_QUOTA, 64));
	EXPECT_TRUE(gives(&rule[2], RULE_JOB, TENANCY_WEIGHT, 400));
	EXPECT_TRUE(!rule[1].uid && rule[2].uid == 1000 && rule[2].job == 7);
}

FIXTURE(scenario)
{
	struct study *study;
};

FIXTURE_SETUP(scenario)
{
	char error[SCENARIO_ERROR_BYTES] = "";

	self->study = scenario_read(SAMPLES "/scenario.conf", error);
	ASSERT_NE(NULL, self->study) TH_LOG("%s", error);
	ASSERT_TRUE(self->study->jobs == 3 && self->study->backgrounds == 1);
}

FIXTURE_TEARDOWN(scenario)
{
	study_free(self->study);
}

TEST_F(scenario, network)
{
	const struct study *study = self->study;
	const struct study_network *net = &study->network;
	const struct study_background *load = study->background;

	EXPECT_TRUE(study->policy == STUDY_A2TP && study->seed == 9);
	EXPECT_TRUE(study->duration == 1000000);
	EXPECT_EQ(100, study->tune.window_max);
	EXPECT_TRUE(net->slots == 96 && net->gbps == 25 && net->mtu == 9000);
	EXPECT_TRUE(net->round_trip == 20000);
	EXPECT_TRUE(net->racks == 2 && net->uplink_gbps == 50);
	EXPECT_TRUE(net->one_armed == 1 && net->one_armed_gbps == 40);
	EXPECT_TRUE(net->one_armed_share == 0.25);
	EXPECT_TRUE(net->queue == 500 && net->ecn_queue == 30);
	EXPECT_TRUE(load->from == 9 && load->to == 10 && load->gbps == 0.5);
	EXPECT_TRUE(load->start == 10000 && load->stop == 90000);
}

TEST_F(scenario, layered_job)
{
	const struct study_job *job = &self->study->job[1];

	EXPECT_STREQ("layered-2", job->name);
	EXPECT_TRUE(job->workers == 3 && job->reducers == 1);
	EXPECT_TRUE(job->iterations == 2 && job->start == 3000);
	EXPECT_TRUE(job->jitter == 400);
	ASSERT_EQ(2, job->layers);
	EXPECT_TRUE(job->layer[0].bytes == 20000);
	EXPECT_TRUE(job->layer[0].forward == 5000);
	EXPECT_TRUE(job->layer[0].backward == 7000);
	EXPECT_TRUE(job->layer[1].bytes == 16384);
	EXPECT_TRUE(job->stragglers == 1 && job->straggler->worker == 2);
	EXPECT_TRUE(job->straggler->rate == 0.8);
	EXPECT_TRUE(job->straggler->delay == 6000);
	EXPECT_TRUE(job->priorities == STUDY_PRIORITY_FIXED);
	EXPECT_TRUE(job->priority == 77 && job->tenancy.priority_max == 99);
	EXPECT_TRUE(job->tenancy.weight == 300 && job->tenancy.quota == 32);
}

TEST_F(scenario, profiled_job)
{
	const struct study_job *job = &self->study->job[2];

	EXPECT_TRUE(job->priorities == STUDY_PRIORITY_DSA);
	ASSERT_EQ(2, job->layers);
	EXPECT_TRUE(job->layer[1].bytes == 1056);
	EXPECT_TRUE(job->layer[1].forward == 20000);
	EXPECT_TRUE(job->layer[1].backward == 45000);
}

TEST_HARNESS_MAIN
