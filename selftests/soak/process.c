// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Starting, asking and reading the soak's processes. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "soak.h"

#define WORDS_MAX 32
#define SHOWN_BYTES 3000

const char *folder, *lab;

void show_file(const char *path)
{
	char text[SHOWN_BYTES];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t from = lseek(fd, 0, SEEK_END) - SHOWN_BYTES;
	ssize_t size = pread(fd, text, sizeof(text), from < 0 ? 0 : from);

	if (size > 0)
		fprintf(stderr, "--- %s\n%.*s", path, (int)size, text);
	close(fd);
}

/* The lab ends whatever still runs. */
void fail(const char *format, ...)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
	char reason[1024];
	va_list args;

	pthread_mutex_lock(&first);
	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	for (u32 i = 0; i < NODES; i++)
		show_file(text_of("%s/%s/inad.log", lab, nodes[i].name));
	for (u32 i = 0; i < steady.ranks; i++)
		show_file(text_of("%s/job%u.%u", folder, steady.number, i));
	fprintf(stderr, "soak: %s\n", reason);
	_exit(1);
}

const char *text_of(const char *format, ...)
{
	static __thread char texts[8][PATH_MAX];
	static __thread u32 turn;
	char *text = texts[turn++ % ARRAY_SIZE(texts)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, PATH_MAX, format, args);
	va_end(args);
	return text;
}

u64 now_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

pid_t ina_start_words(const char *log, const char *words)
{
	char *argv[WORDS_MAX] = { "./ina" }, *rest = strdupa(words);
	posix_spawn_file_actions_t files;
	pid_t pid;
	int error;

	for (u32 i = 1; rest && i < WORDS_MAX - 1; i++)
		argv[i] = strsep(&rest, " ");
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addchdir_np(&files, folder);
	if (log) {
		posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log,
						 O_WRONLY | O_CREAT, 0600);
		posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO,
						 STDERR_FILENO);
	}
	error = posix_spawn(&pid, argv[0], &files, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&files);
	if (error)
		fail("cannot run ina %s: %s", words, strerror(error));
	return pid;
}

int await_end(pid_t pid, u64 ms)
{
	struct pollfd ended = { syscall(SYS_pidfd_open, pid, 0), POLLIN, 0 };
	int status = -1;

	if (TEMP_FAILURE_RETRY(poll(&ended, 1, ms)) == 1)
		waitpid(pid, &status, 0);
	close(ended.fd);
	return status;
}

void ina_must(const char *words)
{
	if (await_end(ina_start_words(NULL, words), PATIENCE_MS))
		fail("ina %s failed or hangs", words);
}

long number_in(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	const char *found = NULL;
	char line[1024];

	while (file && !found && fgets(line, sizeof(line), file))
		found = strstr(line, key);
	if (file)
		fclose(file);
	return found ? strtol(found + strlen(key), NULL, 10) : -1;
}

void expect_no_report(const char *log)
{
	if (number_in(log, "Sanitizer") < 0 &&
	    number_in(log, "runtime error") < 0)
		return;
	show_file(log);
	fail("a sanitizer reports in %s", log);
}

json_t *ask(const struct node *node, const char *command)
{
	char error[INA_ERROR_BYTES];
	json_t *reply =
		inad_request(text_of("%s/%s/inad.sock", lab, node->name),
			     json_pack("{ss}", "command", command), error);

	if (!reply)
		fail("inad on %s: %s", node->name, error);
	return reply;
}

pid_t daemon_of(const struct node *node)
{
	json_t *status = ask(node, "status");
	pid_t pid = json_integer_value(json_object_get(status, "pid"));

	json_decref(status);
	if (pid <= 0)
		fail("inad on %s gives no process id", node->name);
	return pid;
}

long probe(pid_t pid, int signal)
{
	const char *path = text_of("%s/heap.%d", folder, pid);
	u64 deadline = now_ms() + PATIENCE_MS;
	char text[32] = "";

	kill(pid, signal);
	while (readlink(path, text, sizeof(text) - 1) < 0) {
		if (now_ms() > deadline)
			fail("process %d does not tell its heap", pid);
		usleep(2000);
	}
	unlink(path);
	return strtol(text, NULL, 10);
}
