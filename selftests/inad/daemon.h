/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The fixture: an inad of the test's own, on loopback. */
#ifndef SELFTESTS_INAD_DAEMON_H
#define SELFTESTS_INAD_DAEMON_H

#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <control/client.h>
#include <inad/joins/join.h>

#define KEY "a key for this test alone"
#define PORTS 8
#ifndef LIMITS
#define LIMITS "user_connections = 5\n[host]\nuser_flows = 2\n"
#endif
#ifndef SWITCH_LIMITS
#define SWITCH_LIMITS ""
#endif
#ifdef ONLY_HOST
#define SWITCH_SECTION ""
#else
#define SWITCH_SECTION "[switch]\nmode = user\n" SWITCH_LIMITS
#endif

static char folder[PATH_MAX];
static u8 key[KEY_BYTES];
static u16 first_port, metrics_port;
/* For inad's descriptors; 0: the test's own. */
static rlim_t file_limit;

static void write_file(const char *name, const char *text)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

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
static long query(const char *command, const char *outer, const char *inner)
{
	json_t *reply = ask(command), *value = json_object_get(reply, outer);
	long number =
		inner ? json_integer_value(json_object_get(value, inner)) :
			(long)json_array_size(value);

	json_decref(reply);
	return value ? number : -1;
}

static bool wait_for_length(const char *command, const char *list, long length)
{
	for (u32 i = 0; i < 400; i++, usleep(20000))
		if (query(command, list, NULL) == length)
			return true;
	return false;
}

static inline int lines_with(const char *words)
{
	FILE *log = fopen("log", "r");
	char line[1024];
	int count = 0;

	while (fgets(line, sizeof(line), log))
		count += !!strstr(line, words);
	fclose(log);
	return count;
}

static pid_t start_inad(void)
{
	pid_t pid = fork();
	char path[PATH_MAX];

	if (pid)
		return wait_for_length("flows", "flows", 0) ? pid : -1;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	snprintf(path, sizeof(path), "%s/selftests/inad/inad",
		 getenv("INA_BUILD"));
	dup2(open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
	if (file_limit)
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){ file_limit, file_limit });
	execl(path, "inad", "--config", "conf", NULL);
	_exit(1);
}

static bool stop_inad(pid_t pid)
{
	int status;

	return pid > 0 && !kill(pid, SIGTERM) &&
	       waitpid(pid, &status, 0) == pid && !status;
}

static bool port_is_free(int type, u16 port)
{
	struct sockaddr_in name = { .sin_family = AF_INET,
				    .sin_port = htons(port) };
	int fd = socket(AF_INET, type, 0);
	bool is_free = !bind(fd, (void *)&name, sizeof(name));

	close(fd);
	return is_free;
}

static bool ports_are_free(void)
{
	return port_is_free(SOCK_DGRAM, first_port + INA_PORT_SWITCH) &&
	       port_is_free(SOCK_DGRAM, first_port + INA_PORT_JOIN) &&
	       port_is_free(SOCK_STREAM, first_port + INA_PORT_JOIN) &&
	       port_is_free(SOCK_STREAM, metrics_port);
}

/* Below those that the kernel hands out, and above ina's own. */
static void choose_ports(void)
{
	do {
		first_port = 26000 + randombytes_uniform(6000);
		metrics_port = first_port + PORTS;
	} while (!ports_are_free());
}

static void write_config(void)
{
	char text[512];

	choose_ports();
	snprintf(text, sizeof(text),
		 "version = 1\nkey_file = key\nsocket = sock\n"
		 "ports = %u-%u\nmetrics = 127.0.0.1:%u\n" LIMITS
		 "endpoint = 127.0.0.1\nfast_path = off\n" SWITCH_SECTION,
		 first_port, first_port + PORTS - 1, metrics_port);
	write_file("conf", text);
}

FIXTURE(inad)
{
	pid_t pid;
};

FIXTURE_SETUP(inad)
{
	strcpy(folder, "/tmp/inad-test-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(folder));
	ASSERT_EQ(0, chmod(folder, 0711));
	ASSERT_EQ(0, chdir(folder));
	ASSERT_LE(0, sodium_init());
	crypto_generichash(key, sizeof(key), (u8 *)KEY, strlen(KEY), NULL, 0);
	write_file("key", KEY);
	write_config();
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
