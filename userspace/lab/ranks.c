// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs the command on every host, and waits for all of them. */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"

/* How long ranks have to end after a signal. */
#define GRACE (2000 * LAB_MS)
/* How long what the ranks left running has to finish its output. */
#define LINGER (300 * LAB_MS)

struct ranks {
	struct lab *lab;
	unsigned int count, running;
	bool failed;
	int exits; /* a signalfd for SIGCHLD */
	pid_t pid[INA_RANKS_MAX];
	struct relay relay[2 * INA_RANKS_MAX]; /* stdout, stderr, stdout ... */
};

static void set_variable(const char *name, char *value)
{
	setenv(name, value, 1);
	free(value);
}

static void set_job_environment(const struct lab *lab, unsigned int job)
{
	const char *root = lab->node[job * lab->config->ranks].address;
	char key[INA_KEY_BYTES + 1];

	lab_random(key, sizeof(key));
	setenv("INA_KEY", key, 1);
	if (lab->config->jobs > 1)
		set_variable("INA_JOB", lab_format("%u", job + 1));
	setenv("INA_LAB", LAB_DIR, 1);
	set_variable("INA_WORLD_SIZE", lab_format("%u", lab->config->ranks));
	set_variable("INA_ROOT",
		     lab_format(lab->config->ipv6 ? "[%s]:%d" : "%s:%d", root,
				LAB_ROOT_PORT));
}

static void start_rank(struct ranks *ranks, unsigned int host, char **command)
{
	unsigned int rank = host % ranks->lab->config->ranks;
	int out = relay_open(&ranks->relay[2 * host], STDOUT_FILENO);
	int errors = relay_open(&ranks->relay[2 * host + 1], STDERR_FILENO);
	pid_t pid = process_fork(SIGKILL);

	/* By both sides, so that the group is there whichever runs first. */
	setpgid(pid, pid);
	if (pid) {
		ranks->pid[host] = pid;
		ranks->running++;
		close(out);
		close(errors);
		return;
	}
	if (host)
		process_redirect(open("/dev/null", O_RDONLY), STDIN_FILENO);
	process_redirect(out, STDOUT_FILENO);
	process_redirect(errors, STDERR_FILENO);
	set_variable("INA_RANK", lab_format("%u", rank));
	setenv("INA_ENGINE", lab_rank_engine(ranks->lab->config, rank), 1);
	lab_exec(ranks->lab->node[host].name, command);
}

static void note_exit(struct ranks *ranks, unsigned int host, int status)
{
	const struct lab_config *config = ranks->lab->config;
	char *who;

	ranks->pid[host] = 0;
	ranks->running--;
	if (!status || process_stop_signal())
		return;
	ranks->failed = true;
	relay_pump(&ranks->relay[2 * host + 1]);
	if (config->jobs > 1)
		who = lab_format("rank %u of job %u", host % config->ranks,
				 host / config->ranks + 1);
	else
		who = lab_format("rank %u", host);
	process_report(who, status);
	free(who);
}

static void reap(struct ranks *ranks)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(ranks->exits, &info, sizeof(info)) < 0)
		return;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		daemon_note_exit(ranks->lab, pid, status);
		for (unsigned int host = 0; host < ranks->count; host++)
			if (ranks->pid[host] == pid)
				note_exit(ranks, host, status);
	}
}

/* Returns whether a rank runs, or any output is still open. */
static bool serve(struct ranks *ranks, int timeout_ms)
{
	struct pollfd fds[2 * INA_RANKS_MAX + 1];
	unsigned int relays = 2 * ranks->count;
	bool open = false;

	for (unsigned int i = 0; i < relays; i++) {
		fds[i] = (struct pollfd){ ranks->relay[i].from, POLLIN, 0 };
		open |= fds[i].fd >= 0;
	}
	if (!open && !ranks->running)
		return false;
	fds[relays] = (struct pollfd){ ranks->exits, POLLIN, 0 };
	poll(fds, relays + 1, timeout_ms);
	for (unsigned int i = 0; i < relays; i++)
		if (fds[i].revents)
			relay_pump(&ranks->relay[i]);
	reap(ranks);
	return true;
}

static void finish(struct ranks *ranks)
{
	uint64_t deadline = lab_now() + (ranks->running ? GRACE : LINGER);

	for (unsigned int host = 0; host < ranks->count; host++)
		if (ranks->pid[host])
			kill(-ranks->pid[host], process_stop_signal());
	while (lab_now() < deadline && serve(ranks, 10))
		;
	process_kill_children(0);
	for (unsigned int i = 0; i < 2 * ranks->count; i++) {
		while (relay_pump(&ranks->relay[i]))
			;
		relay_close(&ranks->relay[i]);
	}
}

int ranks_run(struct lab *lab, char **command)
{
	static struct ranks ranks;
	sigset_t exits;

	sigemptyset(&exits);
	sigaddset(&exits, SIGCHLD);
	sigprocmask(SIG_BLOCK, &exits, NULL);
	signal(SIGPIPE, SIG_IGN);
	process_catch_stop_signals();

	ranks.lab = lab;
	ranks.count = lab_hosts(lab->config);
	ranks.exits = signalfd(-1, &exits, SFD_NONBLOCK | SFD_CLOEXEC);
	if (ranks.exits < 0)
		err(1, "cannot watch the ranks");
	for (unsigned int host = 0; host < ranks.count; host++) {
		if (host % lab->config->ranks == 0)
			set_job_environment(lab, host / lab->config->ranks);
		start_rank(&ranks, host, command);
	}
	while (ranks.running && !process_stop_signal())
		serve(&ranks, -1);
	finish(&ranks);
	return ranks.failed || process_stop_signal();
}
