// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Starting and ending processes, and small things that all of the lab needs. */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"

#define KILL_BATCH 1024

static struct rlimit callers_files;
static volatile sig_atomic_t stop_signal;

void lab_random(char *text, size_t size)
{
	if (getentropy(text, size))
		err(1, "cannot get random bytes");
	for (size_t i = 0; i < size - 1; i++)
		text[i] = "0123456789abcdef"[text[i] & 15];
	text[size - 1] = '\0';
}

char *lab_beside_program(const char *name)
{
	char *program = realpath("/proc/self/exe", NULL), *path;

	if (!program)
		err(1, "cannot find this program's file");
	path = must_format("%s/%s", dirname(program), name);
	free(program);
	return path;
}

/* The keeper needs several descriptors for each of up to 500 nodes. */
void process_raise_file_limit(void)
{
	getrlimit(RLIMIT_NOFILE, &callers_files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ callers_files.rlim_max,
						   callers_files.rlim_max });
}

/* The child gets @orphan_signal, unless that is 0, when the caller dies. */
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

/* Runs an administrator's tool, which the caller's PATH may not reach. */
bool process_succeeds(char *const *command)
{
	pid_t pid = process_fork(SIGKILL);
	int status;

	if (!pid) {
		setenv("PATH",
		       must_format("%s:/usr/sbin:/sbin",
				   getenv("PATH") ?: "/usr/bin"),
		       1);
		process_exec(command);
	}
	return waitpid(pid, &status, 0) == pid && !status;
}

static bool is_child(pid_t pid, pid_t spared_session)
{
	char *path = must_format("/proc/%d/stat", pid), line[256] = "", *rest;
	FILE *file = fopen(path, "re");
	int parent, session;

	free(path);
	if (!file)
		return false;
	/* The name before the last ")" may hold anything. */
	rest = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') :
							NULL;
	fclose(file);
	return rest &&
	       sscanf(rest, ") %*c %d %*d %d", &parent, &session) == 2 &&
	       parent == getpid() && session != spared_session;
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

/* The caller is a subreaper, so each generation's orphans are its next. */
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

/* From now on no call blocks for long, not even a write that nobody reads. */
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
