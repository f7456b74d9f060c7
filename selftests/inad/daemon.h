/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The fixture: an inad of the test's own, on loopback. */
#ifndef SELFTESTS_INAD_DAEMON_H
#define SELFTESTS_INAD_DAEMON_H

#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/prctl.h>

#undef ARRAY_SIZE
#include <inad/client.h>
#include <inad/join.h>

#define KEY "a key for this test alone"
#define PORT 24200

static char folder[PATH_MAX];
static u8 key[KEY_BYTES];

static void write_file(const char *name, const char *text)
{
	int fd = open(name, O_WRONLY | O_CREAT, 0600);

	dprintf(fd, "%s", text);
	close(fd);
}

static json_t *ask(const char *command)
{
	char error[INA_ERROR_BYTES];

	return inad_request("sock", json_pack("{ss}", "command", command),
			    error);
}

/* A number, or the length of a list, in the reply to @command. */
static long look(const char *command, const char *outer, const char *inner)
{
	json_t *reply = ask(command), *value = json_object_get(reply, outer);
	long number =
		inner ? json_integer_value(json_object_get(value, inner)) :
			(long)json_array_size(value);

	json_decref(reply);
	return value ? number : -1;
}

static bool comes_to(const char *command, const char *list, long length)
{
	for (u32 i = 0; i < 400; i++, usleep(20000))
		if (look(command, list, NULL) == length)
			return true;
	return false;
}

static pid_t start_inad(void)
{
	pid_t pid = fork();
	char path[PATH_MAX];

	if (pid)
		return comes_to("flows", "flows", 0) ? pid : -1;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	snprintf(path, sizeof(path), "%s/selftests/inad/inad",
		 getenv("INA_BUILD"));
	dup2(open("log", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
	execl(path, "inad", "--config", "conf", NULL);
	_exit(1);
}

static bool stop_inad(pid_t pid)
{
	int status;

	return pid > 0 && !kill(pid, SIGTERM) &&
	       waitpid(pid, &status, 0) == pid && !status;
}

FIXTURE(inad)
{
	pid_t pid;
};

FIXTURE_SETUP(inad)
{
	strcpy(folder, "/tmp/inad-test-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(folder));
	ASSERT_EQ(0, chdir(folder));
	ASSERT_LE(0, sodium_init());
	crypto_generichash(key, sizeof(key), (u8 *)KEY, strlen(KEY), NULL, 0);
	write_file("key", KEY);
	write_file("conf", "version = 1\nkey_file = key\nsocket = sock\n"
			   "ports = 24200-24299\nuser_connections = 5\n"
			   "[host]\nendpoint = 127.0.0.1\nfast_path = off\n"
			   "user_flows = 2\n[switch]\nmode = user\n");
	self->pid = start_inad();
	ASSERT_LT(0, self->pid);
}

FIXTURE_TEARDOWN(inad)
{
	EXPECT_TRUE(stop_inad(self->pid));
	unlink("key");
	unlink("conf");
	unlink("log");
	EXPECT_EQ(0, rmdir(folder));
}

#endif /* SELFTESTS_INAD_DAEMON_H */
