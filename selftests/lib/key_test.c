// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Where a job's key comes from. Nothing here sends a packet. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <kselftest_harness.h>
#include <lib/bootstrap/launcher/launcher.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "exchange.h"

#define KEY_FILE ".config/ina/job-key"
#define PAIR "INA_RANK=1 INA_WORLD_SIZE=2 INA_ROOT=127.0.0.1 "
#define JOB PAIR "INA_JOB=7 "
#define MPIRUN \
	"OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 INA_ROOT=::1 PMIX_NAMESPACE=9 "
#define SECRET "OMPI_MCA_orte_precondition_transports="
#define TORCHRUN "RANK=1 WORLD_SIZE=2 INA_ROOT=127.0.0.1:5000 "
#define STATIC \
	TORCHRUN "TORCHELASTIC_RUN_ID=none TORCHELASTIC_USE_AGENT_STORE=True "
#define ELASTIC TORCHRUN "TORCHELASTIC_RUN_ID=mine "
#define RESTARTED "TORCHELASTIC_RESTART_COUNT=1 "

static char home[32], error[INA_ERROR_BYTES];
static struct ina_env env;

FIXTURE(user){};

FIXTURE_SETUP(user)
{
	strcpy(home, "/tmp/ina-home-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(home));
	ASSERT_EQ(0, chdir(home));
}

static int remove_one(const char *path, const struct stat *status, int type,
		      struct FTW *walk)
{
	return remove(path);
}

FIXTURE_TEARDOWN(user)
{
	nftw(home, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static int read_env(const char *settings)
{
	clearenv();
	setenv("HOME", home, 1);
	set_variables(settings);
	return ina_env_read(&env, error);
}

static bool same_key(const char *one, const char *other)
{
	u8 key[INA_KEY_BYTES];

	CHECK(!read_env(one));
	memcpy(key, env.config.job.key, sizeof(key));
	CHECK(!read_env(other));
	return !memcmp(key, env.config.job.key, sizeof(key));
}

static void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	CHECK(dprintf(fd, "%s", text) >= 0 && !close(fd));
}

static u8 (*keys)[INA_KEY_BYTES];

static void race(int rank)
{
	await_ranks();
	CHECK(!read_env(JOB));
	memcpy(keys[rank], env.config.job.key, INA_KEY_BYTES);
}

TEST_F(user, ranks_that_race_make_one_private_file)
{
	u8 last[INA_KEY_BYTES] = {};
	struct stat status;
	glob_t files;

	keys = mmap(NULL, 8 * sizeof(*keys), PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	umask(0);
	for (int round = 0; round < 3; round++) {
		prepare_exchange(8);
		ASSERT_TRUE(run_ranks(8, race));
		for (int rank = 1; rank < 8; rank++)
			EXPECT_EQ(0, memcmp(keys[0], keys[rank], sizeof(last)));
		EXPECT_NE(0, memcmp(keys[0], last, sizeof(last)));
		memcpy(last, keys[0], sizeof(last));
		ASSERT_EQ(0, glob(KEY_FILE "*", 0, NULL, &files));
		EXPECT_EQ(1, files.gl_pathc);
		globfree(&files);
		ASSERT_EQ(0, stat(KEY_FILE, &status));
		EXPECT_EQ(0600, status.st_mode & 0777);
		unlink(KEY_FILE);
	}
}

TEST_F(user, a_bad_file_is_refused_and_named)
{
	static const mode_t open_modes[] = { 0640, 0604, 0620 };

	ASSERT_EQ(0, read_env(JOB));
	for (size_t i = 0; i < ARRAY_SIZE(open_modes); i++) {
		chmod(KEY_FILE, open_modes[i]);
		EXPECT_EQ(-EACCES, read_env(JOB));
		EXPECT_TRUE(matches(error, "others have access.*" KEY_FILE));
	}
	EXPECT_EQ(0, read_env(JOB "INA_KEY=given"));
	chmod(KEY_FILE, 0600);
	write_file(KEY_FILE, "\n");
	EXPECT_EQ(-EINVAL, read_env(JOB));
	EXPECT_TRUE(matches(error, KEY_FILE " is too short"));
	ASSERT_EQ(0, truncate(KEY_FILE, 1 << 20));
	EXPECT_EQ(-EINVAL, read_env(JOB));
	EXPECT_TRUE(matches(error, KEY_FILE ": .*more than"));
	unlink(KEY_FILE);
	mkfifo(KEY_FILE, 0600);
	EXPECT_EQ(-EACCES, read_env(JOB));
	EXPECT_TRUE(matches(error, "no plain file"));
}

TEST_F(user, a_copy_that_an_editor_saved_is_the_same_key)
{
	u8 key[INA_KEY_BYTES];

	ASSERT_EQ(0, read_env(JOB));
	write_file(KEY_FILE, "0123456789abcdef");
	ASSERT_EQ(0, read_env(JOB));
	memcpy(key, env.config.job.key, sizeof(key));
	write_file(KEY_FILE, "\xef\xbb\xbf 0123456789abcdef\r\n\r\n");
	ASSERT_EQ(0, read_env(JOB));
	EXPECT_EQ(0, memcmp(key, env.config.job.key, sizeof(key)));
}

/* As in a container: a /tmp of its own, and a user whom no one knows. */
static void live_in_a_container(int rank)
{
	const char *file = "/tmp/ina-54321-job-key";

	CHECK(!unshare(CLONE_NEWNS) &&
	      !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) &&
	      !mount("none", "/tmp", "tmpfs", 0, NULL));
	CHECK(!seteuid(54321) && !mkdir("/tmp/read-only", 0500));
	CHECK(same_key(JOB "HOME=", JOB "HOME=/tmp/read-only"));
	CHECK(same_key(JOB "HOME=/", JOB "HOME=/absent"));
	CHECK(matches(env.key_advice, file) && !rename(file, "/tmp/other"));

	CHECK(!symlink("/tmp/other", file) && read_env(JOB "HOME=") == -EACCES);
	CHECK(!unlink(file) && !seteuid(0));
	write_file(file, "planted by another user");
	CHECK(!seteuid(54321) && read_env(JOB "HOME=") == -EACCES);

	CHECK(!seteuid(0) && !unlink(file) && !chmod("/tmp", 0555));
	CHECK(!seteuid(54321) && read_env(JOB "HOME=") == -EACCES);
	CHECK(matches(error, "cannot keep a key.*INA_KEY"));
	_exit(0);
}

TEST_F(user, without_a_home_the_file_is_in_tmp)
{
	if (geteuid())
		SKIP(return, "needs root");
	EXPECT_TRUE(rank_succeeds(start_rank(0, live_in_a_container)));
}

TEST_F(user, a_given_key_or_a_launchers_needs_no_file)
{
	EXPECT_TRUE(same_key(MPIRUN SECRET "a", MPIRUN SECRET "a"));
	EXPECT_FALSE(same_key(MPIRUN SECRET "a", MPIRUN SECRET "b"));
	ASSERT_EQ(0, read_env(MPIRUN SECRET "a INA_KEY=given"));
	EXPECT_STREQ("given", (char *)env.config.job.key);
	ASSERT_EQ(0, read_env("INA_RANK=0 INA_WORLD_SIZE=1"));
	EXPECT_NE(0, access(".config", F_OK));
}

TEST_F(user, each_job_and_each_attempt_has_a_key_of_its_own)
{
	EXPECT_TRUE(same_key(JOB, JOB "INA_RANK=0"));
	EXPECT_FALSE(same_key(JOB, JOB "INA_JOB=506"));
	EXPECT_FALSE(same_key(JOB, JOB "INA_ROOT=127.0.0.1:5000"));
	EXPECT_FALSE(same_key(PAIR, PAIR "INA_JOB=0"));
	EXPECT_FALSE(same_key(STATIC, STATIC RESTARTED));
	EXPECT_FALSE(
		same_key(STATIC "INA_KEY=k", STATIC RESTARTED "INA_KEY=k"));
	EXPECT_FALSE(same_key(ELASTIC, ELASTIC RESTARTED "GROUP_WORLD_SIZE=1"));
	/* These nodes need not have counted alike. */
	EXPECT_TRUE(same_key(ELASTIC, ELASTIC RESTARTED "GROUP_WORLD_SIZE=2"));
}

TEST_F(user, every_byte_of_a_long_key_counts)
{
	char one[256] = JOB "INA_KEY=", other[256];
	size_t start = strlen(one);

	memset(one + start, 'k', 100);
	for (size_t i = start + 1; one[i]; i++)
		for (int cut = 0; cut < 2; cut++) {
			strcpy(other, one)[i] = cut ? '\0' : 'j';
			ASSERT_FALSE(same_key(one, other));
		}
}

TEST_HARNESS_MAIN
