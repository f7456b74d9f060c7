// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Asking this machine's files and programs. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"

#define PATIENCE (20000 * INA_MS)

bool file_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, size, file);

	if (file)
		fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

bool file_has(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	while (file && !found && getline(&line, &size, file) > 0)
		found = strstr(line, text);
	if (file)
		fclose(file);
	free(line);
	return found;
}

static pid_t spawn(char *const *argv, int fd, int pipe_end)
{
	posix_spawn_file_actions_t actions;
	char in_sbin[PATH_MAX];
	pid_t pid;
	int err;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, pipe_end, fd);
	for (int other = 0; other <= STDERR_FILENO; other++)
		if (other != fd)
			posix_spawn_file_actions_addopen(
				&actions, other, "/dev/null", O_RDWR, 0);
	err = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	/* A PATH kept from an ordinary user lacks it. */
	snprintf(in_sbin, sizeof(in_sbin), "/sbin/%s", argv[0]);
	if (err == ENOENT)
		err = posix_spawn(&pid, in_sbin, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return err ? -1 : pid;
}

/* False if the end does not come in time. */
static bool drain(int fd, FILE *text)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	u64 deadline = ina_now_ns() + PATIENCE, now;
	char part[16384];
	ssize_t size;

	while ((now = ina_now_ns()) < deadline) {
		if (poll(&ready, 1, (deadline - now) / INA_MS + 1) != 1)
			continue;
		size = read(fd, part, sizeof(part));
		if (size <= 0)
			return !size;
		fwrite(part, 1, size, text);
	}
	return false;
}

char *program_output(char *const *argv, int fd, int *status)
{
	char *text = NULL;
	int ends[2], how = 0;
	bool whole = false;
	FILE *stream;
	size_t size;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	pid = spawn(argv, fd, ends[1]);
	close(ends[1]);
	stream = pid > 0 ? open_memstream(&text, &size) : NULL;
	if (stream) {
		whole = drain(ends[0], stream);
		fclose(stream);
	}
	close(ends[0]);
	if (pid > 0 && !whole)
		kill(pid, SIGKILL);
	if (pid > 0 && waitpid(pid, &how, 0) == pid && whole &&
	    WIFEXITED(how)) {
		*status = WEXITSTATUS(how);
		return text;
	}
	free(text);
	return NULL;
}
