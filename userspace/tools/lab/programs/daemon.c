// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The lab's inads. Each holds a record lock on its node's inad.lock, so that
 * any process in the lab can tell whether it runs, and under which id.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <util/child.h>
#include <util/clock.h>
#include <util/must.h>

#include "daemon.h"
#include "daemon_config.h"
#include "tools/lab/directory.h"
#include "tools/lab/lab.h"
#include "tools/lab/process.h"

/* Long enough for the BPF verifier in an emulated guest. */
#define READY_SECONDS 120
#define END_SECONDS 30

static int open_file(const char *node, const char *name, int flags)
{
	char *path = must_format(LAB_DIR "/%s/%s", node, name);
	int fd = open(path, flags | O_CREAT, 0644);

	if (fd < 0)
		err(1, "cannot open %s", path);
	free(path);
	return fd;
}

static pid_t spawn(const char *node, int orphan_signal)
{
	struct flock lock = { .l_type = F_WRLCK };
	pid_t pid = process_fork(orphan_signal);
	char *program, *config;

	if (pid)
		return pid;
	setsid();
	process_redirect(open("/dev/null", O_RDONLY), STDIN_FILENO);
	process_redirect(open_file(node, "inad.log", O_WRONLY | O_APPEND),
			 STDERR_FILENO);
	process_redirect(dup(STDERR_FILENO), STDOUT_FILENO);
	if (fcntl(open_file(node, "inad.lock", O_RDWR), F_SETLK, &lock))
		err(1, "another inad runs on %s", node);
	node_enter(node);

	program = ina_child_beside("inad");
	config = must_format(LAB_DIR "/%s/inad.conf", node);
	process_exec((char *[]){ access(program, X_OK) ? "inad" : program,
				 "--config", config, NULL });
}

static FILE *open_log(const char *node, off_t from)
{
	FILE *log = fdopen(open_file(node, "inad.log", O_RDONLY), "r");

	if (!log || fseeko(log, from, SEEK_SET))
		err(1, "cannot read the log of %s", node);
	return log;
}

static void show_log(const char *node, off_t from)
{
	FILE *log = open_log(node, from);
	char line[1024];

	while (fgets(line, sizeof(line), log))
		fprintf(stderr, "  %s: %.*s\n", node, (int)strcspn(line, "\n"),
			line);
	fclose(log);
}

static bool logged_ready(const char *node, off_t from)
{
	FILE *log = open_log(node, from);
	bool ready = false;
	char line[1024];
	regex_t word;

	if (regcomp(&word, "\\bready\\b", REG_NOSUB))
		errx(1, "out of memory");
	while (!ready && fgets(line, sizeof(line), log))
		ready = !regexec(&word, line, 0, NULL, 0);
	regfree(&word);
	fclose(log);
	return ready;
}

static void report_exit(const char *node, off_t from, int status)
{
	char *who = must_format("inad on %s", node);

	process_report(who, status);
	show_log(node, from);
	free(who);
}

static void wait_ready(const char *node, pid_t pid, off_t from)
{
	uint64_t deadline = ina_now_ns() + READY_SECONDS * INA_SECOND;
	int status;

	while (!logged_ready(node, from)) {
		if (waitpid(pid, &status, WNOHANG) == pid) {
			report_exit(node, from, status);
			exit(1);
		}
		if (ina_now_ns() > deadline) {
			warnx("inad on %s is not ready after %d s", node,
			      READY_SECONDS);
			show_log(node, from);
			kill(pid, SIGKILL);
			exit(1);
		}
		usleep(10000);
	}
}

void daemons_start(struct lab *lab)
{
	daemon_write_key();
	for_each_node(node, lab) {
		if (!daemon_needed(lab, node))
			continue;
		daemon_write_config(lab, node);
		node->daemon = spawn(node->name, SIGKILL);
	}
	for_each_node(node, lab)
		if (node->daemon)
			wait_ready(node->name, node->daemon, 0);
}

/* Reports a daemon that crashed, but not one that SIGTERM or SIGKILL ended. */
void daemon_note_exit(struct lab *lab, pid_t pid, int status)
{
	bool stopped = WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL ||
					       WTERMSIG(status) == SIGTERM);

	for_each_node(node, lab) {
		if (node->daemon != pid)
			continue;
		node->daemon = 0;
		if (status && !stopped)
			report_exit(node->name, 0, status);
	}
}

bool lab_has_daemon(const char *node)
{
	char *path = must_format(LAB_DIR "/%s/inad.conf", node);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static pid_t running_pid(const char *node)
{
	int fd = open_file(node, "inad.lock", O_RDWR);
	struct flock lock = { .l_type = F_WRLCK };

	if (fcntl(fd, F_GETLK, &lock))
		err(1, "cannot tell whether inad runs on %s", node);
	close(fd);
	return lock.l_type == F_UNLCK ? 0 : lock.l_pid;
}

/* The supervisor adopts this daemon when the caller exits. */
void lab_daemon_start(const char *node)
{
	int log = open_file(node, "inad.log", O_RDONLY);
	off_t from = lseek(log, 0, SEEK_END);

	close(log);
	if (running_pid(node))
		errx(1, "inad already runs on %s", node);
	wait_ready(node, spawn(node, 0), from);
}

void lab_daemon_end(const char *node, int signal)
{
	struct pollfd gone = { .events = POLLIN };
	pid_t pid = running_pid(node);

	if (pid <= 0)
		errx(1, "inad does not run on %s", node);
	gone.fd = syscall(SYS_pidfd_open, pid, 0);
	if (gone.fd < 0 || kill(pid, signal))
		err(1, "cannot signal inad on %s", node);
	if (poll(&gone, 1, END_SECONDS * 1000) != 1)
		errx(1, "inad on %s still runs after %d s", node, END_SECONDS);
	close(gone.fd);
}
