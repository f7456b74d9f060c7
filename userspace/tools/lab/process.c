// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <util/child.h>
#include <util/process.h>

#include "process.h"

#define KILL_BATCH 1024

static struct rlimit callers_files;
static volatile sig_atomic_t stop_signal;

void process_raise_file_limit(void)
{
	getrlimit(RLIMIT_NOFILE, &callers_files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ callers_files.rlim_max,
						   callers_files.rlim_max });
}

pid_t process_fork(int orphan_signal)
{
	pid_t parent = getpid(), pid = fork();
	sigset_t none;

	if (pid < 0)
		err(1, "cannot start a process");
	if (pid)
		return pid;
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, orphan_signal);
	if (getppid() != parent)
		_exit(1);
	return 0;
}

void process_redirect(int from, int to)
{
	if (from < 0 || dup2(from, to) < 0)
		err(1, "cannot redirect descriptor %d", to);
	if (from != to)
		close(from);
}

void process_exec(char *const *command)
{
	int error;

	if (callers_files.rlim_max)
		setrlimit(RLIMIT_NOFILE, &callers_files);
	execvp(command[0], command);
	error = errno;
	warn("cannot run %s", command[0]);
	_exit(error == ENOENT ? 127 : 126);
}

bool process_succeeds(char *const *command)
{
	static const int fds[] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO };
	pid_t pid = ina_child_start(command, fds);
	int status;

	if (pid < 0) {
		warn("cannot run %s", command[0]);
		return false;
	}
	return waitpid(pid, &status, 0) == pid && !status;
}

static bool is_child(pid_t pid, pid_t spared_session)
{
	struct ina_process process;

	return ina_process_read(pid, &process) && process.parent == getpid() &&
	       getsid(pid) != spared_session;
}

static unsigned int kill_generation(pid_t spared_session)
{
	DIR *proc = opendir("/proc");
	pid_t killed[KILL_BATCH];
	unsigned int count = 0;
	struct dirent *entry;

	while (proc && count < KILL_BATCH && (entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);

		if (pid > 0 && is_child(pid, spared_session) &&
		    !kill(pid, SIGKILL))
			killed[count++] = pid;
	}
	if (proc)
		closedir(proc);
	for (unsigned int i = 0; i < count; i++)
		TEMP_FAILURE_RETRY(waitpid(killed[i], NULL, 0));
	return count;
}

/* A subreaper adopts each killed child's children, so repeat until none is left. */
void process_kill_children(pid_t spared_session)
{
	while (kill_generation(spared_session))
		;
}

void process_report(const char *who, int status)
{
	if (WIFSIGNALED(status))
		warnx("%s was ended by signal %d (%s)", who, WTERMSIG(status),
		      strsignal(WTERMSIG(status)));
	else
		warnx("%s exited with status %d", who, WEXITSTATUS(status));
}

static void on_tick(int signal)
{
}

/*
 * After a stop signal, SIGALRM comes every 50 ms and interrupts any blocking
 * call, such as a write to a pipe that nobody reads.
 */
static void on_stop(int signal)
{
	static const struct itimerval ticks = { { 0, 50000 }, { 0, 50000 } };

	stop_signal = signal;
	setitimer(ITIMER_REAL, &ticks, NULL);
}

void process_catch_stop_signals(void)
{
	struct sigaction tick = { .sa_handler = on_tick };
	struct sigaction stop = { .sa_handler = on_stop };

	sigaction(SIGALRM, &tick, NULL);
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
}

int process_stop_signal(void)
{
	return stop_signal;
}
