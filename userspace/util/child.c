// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <core/types.h>

#include "child.h"
#include "clock.h"
#include "macros.h"
#include "must.h"

/* A PATH that was kept from an ordinary user lacks the administrator's tools. */
static int spawn(pid_t *pid, char *const *argv,
		 const posix_spawn_file_actions_t *files,
		 const posix_spawnattr_t *attr)
{
	static const char *const folders[] = { "/usr/sbin", "/sbin" };
	int err = posix_spawnp(pid, argv[0], files, attr, argv, environ);
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		if (err != ENOENT || strchr(argv[0], '/'))
			break;
		snprintf(path, sizeof(path), "%s/%s", folders[i], argv[0]);
		err = posix_spawn(pid, path, files, attr, argv, environ);
	}
	return err;
}

pid_t ina_child_start(char *const *argv, const int fds[3])
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attr;
	sigset_t signals;
	pid_t pid;
	int err;

	posix_spawn_file_actions_init(&files);
	for (int i = 0; i < 3; i++)
		if (fds[i] == INA_CHILD_NULL)
			posix_spawn_file_actions_addopen(&files, i, "/dev/null",
							 O_RDWR, 0);
		else if (fds[i] != i)
			posix_spawn_file_actions_adddup2(&files, fds[i], i);
	posix_spawnattr_init(&attr);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attr, &signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGPIPE);
	posix_spawnattr_setsigdefault(&attr, &signals);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK |
						POSIX_SPAWN_SETSIGDEF);

	err = spawn(&pid, argv, &files, &attr);
	posix_spawnattr_destroy(&attr);
	posix_spawn_file_actions_destroy(&files);
	errno = err;
	return err ? -1 : pid;
}

/* Copies @fd to @text. Returns false if its end does not come by @deadline. */
static bool drain(int fd, FILE *text, u64 deadline)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	char part[16384];
	ssize_t size;
	u64 now;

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

char *ina_child_output(char *const *argv, int fd, unsigned int seconds,
		       int *status)
{
	int fds[3] = { INA_CHILD_NULL, INA_CHILD_NULL, INA_CHILD_NULL };
	int ends[2], how = 0;
	bool whole = false;
	char *text = NULL;
	FILE *stream;
	size_t size;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	fds[fd] = ends[1];
	pid = ina_child_start(argv, fds);
	close(ends[1]);
	stream = pid > 0 ? open_memstream(&text, &size) : NULL;
	if (stream) {
		whole = drain(ends[0], stream,
			      ina_now_ns() + seconds * INA_SECOND);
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

char *ina_child_beside(const char *name)
{
	char *program = realpath("/proc/self/exe", NULL), *path;

	if (!program)
		err(1, "cannot find this program's file");
	path = must_format("%s/%s", dirname(program), name);
	free(program);
	return path;
}
