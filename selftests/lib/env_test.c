// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reading a job from the environment. Nothing here sends a packet. */
#include <errno.h>
#include <kselftest_harness.h>
#include <lib/bootstrap/launcher/launcher.h>
#include <util/net/resolve.h>
#include <util/net/netns.h>
#include <control/rank/tune.h>

#include "ranks.h"

#define PAIR "INA_RANK=1 INA_WORLD_SIZE=2 "
#define JOB PAIR "INA_ROOT=127.0.0.1:5000 "
#define SRUN "SLURM_PROCID=3 SLURM_NTASKS=4 SLURM_JOB_ID=7 "
#define MPIRUN "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=5 PMIX_NAMESPACE=9 "
#define TORCHRUN "RANK=4 WORLD_SIZE=6 MASTER_ADDR=127.0.0.4 MASTER_PORT=29500 "
#define PARTS \
	SRUN "SLURM_JOB_NODELIST_HET_GROUP_0=127.0.0.[7,8-9],127.0.1.1 " \
	     "SLURM_JOB_NODELIST_PACK_GROUP_1=127.0.0.[1-3] "

static char error[INA_ERROR_BYTES];

static int read_env(const char *settings, struct ina_env *env)
{
	clearenv();
	setenv("INA_KEY", "selftest", 1);
	set_variables(settings);
	return ina_env_read(env, error);
}

TEST(launchers_and_roots)
{
	static const struct {
		const char *settings, *job;
	} cases[] = {
		{ JOB, "1 of 2, job 5000 at 127.0.0.1:5000" },
		{ JOB "INA_JOB=8", "1 of 2, job 8 at 127.0.0.1:5000" },
		{ PAIR "INA_ROOT=127.0.0.1", "job 0 at 127.0.0.1:23002" },
		{ PAIR "INA_ROOT=localhost:7 ", "at 127.0.0.1:7" },
		{ PAIR "INA_ROOT=[::1]:7", "at \\[::1]:7" },
		{ PAIR "INA_ROOT=[::1]", "at \\[::1]:23002" },
		{ PAIR "INA_ROOT=::1 INA_JOB=5", "job 5 at \\[::1]:23007" },
		{ PAIR "INA_ROOT=::1 INA_TUNE=port_min=4000,port_max=4100",
		  "at \\[::1]:4002" },
		{ TORCHRUN, "4 of 6, job 29500 at 127.0.0.4:23061" },
		{ TORCHRUN "TORCHELASTIC_RESTART_COUNT=1",
		  "job 95036 at 127.0.0.4:23228" },
		{ PAIR "INA_ROOT=[fe80::1%lo]:7", "at \\[fe80::1]:7" },
		{ MPIRUN "OMPI_COMM_WORLD_LOCAL_SIZE=5",
		  "2 of 5, job 279 at 127.0.0.1:23281" },
		{ MPIRUN "INA_ROOT=127.0.0.2", "2 of 5.* at 127.0.0.2:23281" },
		{ SRUN "SLURM_STEP_ID=1 SLURM_STEP_NODELIST=127.0.0.[5-7,9] "
		       "SLURM_JOB_NODELIST=127.0.0.[1-9]",
		  "3 of 4, job 218 at 127.0.0.5:23220" },
		{ SRUN MPIRUN "SLURM_NODELIST=127.0.0.8",
		  "2 of 5.* at 127.0.0.8:23281" },
		{ SRUN MPIRUN "SLURM_STEP_NODELIST=127.0.0.[2-3] "
			      "SLURM_JOB_NODELIST=127.0.0.[1-3]",
		  "2 of 5.* at 127.0.0.1:23281" },
		{ PARTS "SLURM_STEP_NODELIST=127.0.0.[1-3,7-9],127.0.1.1",
		  "at 127.0.0.7:[0-9]+" },
		{ PARTS "SLURM_STEP_NODELIST=127.0.0.[2,9]",
		  "at 127.0.0.9:[0-9]+" },
		{ PARTS "SLURM_STEP_NODELIST=127.0.0.3,127.0.1.1",
		  "at 127.0.1.1:[0-9]+" },
		{ PARTS "SLURM_STEP_NODELIST=127.0.0.[2-3]",
		  "at 127.0.0.2:[0-9]+" },
		{ SRUN MPIRUN TORCHRUN, "4 of 6.* at 127.0.0.4:23061" },
		{ SRUN MPIRUN TORCHRUN JOB, "1 of 2.* at 127.0.0.1:5000" },
		{ SRUN "RANK=9 INA_RANK= INA_ROOT=::1", "^3 of 4.*" },
		{ "INA_RANK=0 INA_WORLD_SIZE=1", "^0 of 1.*" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char job[512], regex[128];
		struct ina_env env;

		ASSERT_EQ(0, read_env(cases[i].settings, &env))
		TH_LOG("%s: %s", cases[i].settings, error);
		snprintf(job, sizeof(job), "%u of %u, job %u at %s",
			 env.config.rank, env.config.job.size, env.config.id,
			 ina_addr_text(&env.config.job.root));
		snprintf(regex, sizeof(regex), "%s$", cases[i].job);
		EXPECT_TRUE(matches(job, regex));
	}
}

TEST(the_engine_is_chosen_where_inad_cannot_serve_the_module)
{
	char folder[] = "/tmp/ina-env-XXXXXX";
	struct ina_env env;

	ASSERT_NE(NULL, mkdtemp(folder));
	ASSERT_EQ(0, chdir(folder));
	ina_netns_mark("sock", true);
	ASSERT_EQ(0, read_env(JOB "INA_AGENT=sock", &env));
	EXPECT_EQ(INA_CHOOSE_AUTO, env.owner);
	ASSERT_EQ(0, unlink("sock.netns"));
	ASSERT_EQ(0, symlink("net:[1]", "sock.netns"));
	ASSERT_EQ(0, read_env(JOB "INA_AGENT=sock", &env));
	EXPECT_EQ(INA_CHOOSE_USER, env.owner);
	ASSERT_EQ(0, read_env(JOB "INA_AGENT=sock INA_REQUIRE=module", &env));
	EXPECT_EQ(INA_CHOOSE_AUTO, env.owner);
	ina_netns_mark("sock", false);
	EXPECT_EQ(0, rmdir(folder));
}

TEST(bad_settings_are_named)
{
	static const struct {
		const char *settings, *error;
	} cases[] = {
		{ "", "no job.*INA_RANK" },
		{ TORCHRUN "INA_RANK=0", "INA_RANK is set but not INA_WORLD" },
		{ PAIR, "INA_ROOT is not set" },
		{ MPIRUN "OMPI_COMM_WORLD_LOCAL_SIZE=4", "-x INA_ROOT" },
		{ SRUN "SLURM_NODELIST=n[1-", "SLURM_NODELIST.*no list" },
		{ JOB "INA_RANK=2", "INA_RANK is \"2\".* 0 to 1$" },
		{ JOB "INA_RANK=-1", "INA_RANK is \"-1\"" },
		{ JOB "INA_RANK=18446744073709551617", "INA_RANK" },
		{ JOB "INA_WORLD_SIZE=0", "INA_WORLD_SIZE.* 1 to 256" },
		{ JOB "INA_WORLD_SIZE=257", "INA_WORLD_SIZE.* 1 to 256" },
		{ JOB "INA_WORLD_SIZE=2%s", "\"2%s\"" },
		{ JOB "INA_ROOT=:5", "HOST:PORT" },
		{ JOB "INA_ROOT=[::1", "HOST:PORT" },
		{ JOB "INA_ROOT=[::1]5", "HOST:PORT" },
		{ JOB "INA_ROOT=127.0.0.1:", "port in INA_ROOT" },
		{ JOB "INA_ROOT=127.0.0.1:65536", "port in INA_ROOT" },
		{ JOB "INA_ROOT=0.0.0.0:5", "not one host" },
		{ JOB "INA_ROOT=fe80::1", "link-local.*%eth0.*INA_IFNAME" },
		{ JOB "INA_ROOT=fe80::1%absent0", "no such interface" },
		{ PAIR "INA_ROOT=192.0.2.1 INA_KEY=",
		  "nothing tells this job.*export INA_JOB=[0-9]+$" },
		{ TORCHRUN "TORCHELASTIC_RESTART_COUNT=x", "RESTART_COUNT" },
		{ JOB "INA_TIMEOUT=0", "INA_TIMEOUT.*seconds" },
		{ JOB "INA_TIMEOUT=5m", "INA_TIMEOUT.*seconds" },
		{ JOB "INA_TIMEOUT=99999999999999999999", "INA_TIMEOUT" },
		{ JOB "INA_ENDPOINTS=,", "INA_ENDPOINTS names no host" },
		{ JOB "INA_ENDPOINTS=n[1-2]", "scontrol show hostnames" },
		{ JOB "INA_ENDPOINTS=a,10.0.0.256",
		  "\"10.0.0.256\"; give HOST" },
		{ JOB "INA_ENDPOINTS=[fe80::1]:2000", "unicast address" },
		{ JOB "INA_ENDPOINTS=a:65535", "port in INA_ENDPOINTS" },
		{ JOB "INA_ENDPOINTS=a,capacity=0",
		  "capacity in INA_ENDPOINTS" },
		{ JOB "INA_ENDPOINTS=a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q",
		  "more than 16" },
		{ JOB "INA_MTU=100", "INA_MTU" },
		{ JOB "INA_LANES=3", "INA_LANES.*1, 2, 4" },
		{ JOB "INA_LANES=2 INA_REDUCERS=1", "serves one lane" },
		{ JOB "INA_JOB=4294967296", "INA_JOB" },
		{ JOB "INA_IFNAME=sixteen-letters!", "INA_IFNAME.* 15" },
		{ JOB "INA_ENGINE=fast", "INA_ENGINE.*auto, module, user" },
		{ JOB "INA_LOG=loud", "INA_LOG.*info" },
		{ JOB "INA_REQUIRE=switch,x", "\"x\".*fast-path" },
		{ JOB "INA_REQUIRE=module INA_ENGINE=user", "change one" },
		{ JOB "INA_TUNE=window_max", "name=value" },
		{ JOB "INA_TUNE=window=3", "\"window\".*window_max" },
		{ JOB "INA_TUNE=window_max=0", "window_max.* 1 to" },
		{ JOB "INA_TUNE=port_max=2000", "port_max 2000" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct ina_env env;

		EXPECT_EQ(-EINVAL, read_env(cases[i].settings, &env))
		TH_LOG("%s", cases[i].settings);
		EXPECT_TRUE(matches(error, cases[i].error));
	}
}

TEST(settings_reach_the_owner)
{
	struct ina_env env;

	ASSERT_EQ(0, read_env(JOB, &env));
	EXPECT_EQ(600000, env.config.timeout_ms);
	EXPECT_EQ(INA_CHOOSE_AUTO, env.owner);
	EXPECT_FALSE(env.log || env.required || env.config.job.mtu);

	ASSERT_EQ(0, read_env(JOB "INA_TUNE=timeout_ms=7", &env));
	EXPECT_EQ(7, env.config.timeout_ms);

	ASSERT_EQ(0, read_env(JOB "INA_TIMEOUT=2.5009 INA_MTU=1400\r "
				  "INA_IFNAME=eth1 INA_ENGINE=user INA_KEY=k "
				  "INA_LOG=info INA_REQUIRE=fast-path,switch",
			      &env));
	EXPECT_EQ(2500, env.config.timeout_ms);
	EXPECT_EQ(1400, env.config.job.mtu);
	EXPECT_STREQ("eth1", env.config.ifname);
	EXPECT_STREQ("k", (char *)env.config.job.key);
	EXPECT_EQ(INA_CHOOSE_USER, env.owner);
	EXPECT_TRUE(env.log);
	EXPECT_EQ(1 << INA_REQUIRE_SWITCH | 1 << INA_REQUIRE_FAST_PATH,
		  env.required);
}

TEST(the_first_host_of_a_slurm_list)
{
	static const char *const lists[][2] = {
		{ "a", "a" },
		{ "a,b", "a" },
		{ "n[001-010,015]", "n001" },
		{ "a[3,1],b[3-4]", "a3" },
		{ "r[2-3]n[08-09]-ib,x", "r2n08-ib" },
		{ "" },
		{ "n[]" },
		{ "n[1" },
		{ "n]" },
	};
	char host[INA_HOSTNAME_BYTES], huge[2 * INA_HOSTNAME_BYTES] = {};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		ASSERT_EQ(!!lists[i][1], ina_hostlist_first(lists[i][0], host));
		if (lists[i][1])
			ASSERT_STREQ(lists[i][1], host);
	}
	memset(huge, 'n', sizeof(huge) - 1);
	EXPECT_FALSE(ina_hostlist_first(huge, host));
}

TEST_HARNESS_MAIN
