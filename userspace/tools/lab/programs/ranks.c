// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <util/clock.h>
#include <util/must.h>

#include "daemon.h"
#include "environment.h"
#include "launcher.h"
#include "output.h"
#include "ranks.h"
#include "tools/lab/directory.h"
#include "tools/lab/lab.h"
#include "tools/lab/process.h"

/* How long ranks have to end after a signal. */
#define GRACE (2 * INA_SECOND)
/* How long the ranks' background processes have to finish their output. */
#define LINGER (300 * INA_SECOND / 1000)

struct ranks {
	struct lab *lab;
	unsigned int count, running;
	bool failed;
	int exits; /* a signalfd for SIGCHLD */
	pid_t pid[INA_RANKS_MAX];
	unsigned int host[INA_RANKS_MAX], rank[INA_RANKS_MAX];
	/* Each process's stdout, and then its stderr. */
	struct output_pipe output[2 * INA_RANKS_MAX];
};

/* How many processes the lab starts on a host. */
static unsigned int processes(const struct lab_config *config,
			      unsigned int host)
{
	unsigned int index = host % config->ranks;

	if (index >= lab_workers(config))
		return 1;
	if (config->launcher == LAB_LAUNCHER_MPIRUN)
		return !index;
	return config->launcher ? 1 : lab_ranks_on(config, index);
}

/* A dedicated reducer serves one job after another, until the lab ends. */
static _Noreturn void become_reducer(const struct node *node,
				     unsigned int index)
{
	char *script = "while \"$0\" reducer --index \"$1\"; do :; done";

	lab_exec(node->name, (char *[]){ "sh", "-c", script,
					 realpath("/proc/self/exe", NULL),
					 must_format("%u", index), NULL });
}

static void start_rank(struct ranks *ranks, unsigned int host,
		       unsigned int local_rank, char **command)
{
	const struct lab_config *config = ranks->lab->config;
	unsigned int index = host % config->ranks, i = ranks->count++;
	bool is_worker = index < lab_workers(config);
	int out = output_pipe_open(&ranks->output[2 * i], STDOUT_FILENO);
	int errors = output_pipe_open(&ranks->output[2 * i + 1], STDERR_FILENO);
	pid_t pid = process_fork(SIGKILL);

	ranks->host[i] = host;
	ranks->rank[i] = lab_ranks_before(config, index) + local_rank;
	/*
	 * In parent and child, so that the process group exists whichever runs
	 * first.
	 */
	setpgid(pid, pid);
	if (pid) {
		ranks->pid[i] = is_worker ? pid : 0;
		ranks->running += is_worker;
		close(out);
		close(errors);
		return;
	}
	if (i)
		process_redirect(open("/dev/null", O_RDONLY), STDIN_FILENO);
	process_redirect(out, STDOUT_FILENO);
	process_redirect(errors, STDERR_FILENO);
	setenv("INA_ENGINE", lab_rank_engine(config, index), 1);
	if (!is_worker)
		become_reducer(&ranks->lab->node[host],
			       index - lab_workers(config));
	environment_set("INA_RANK", must_format("%u", ranks->rank[i]));
	if (config->launcher)
		launcher_set_environment(ranks->lab, host);
	node_enter(ranks->lab->node[host].name);
	if (config->launch && !config->launcher)
		config->follow(config->launch, ranks->rank[i]);
	if (!config->launcher)
		environment_set_pytorch(ranks->lab, host, local_rank);
	process_exec(command);
}

static void note_exit(struct ranks *ranks, unsigned int i, int status)
{
	const struct lab_config *config = ranks->lab->config;
	char *who;

	ranks->pid[i] = 0;
	ranks->running--;
	if (!status || process_stop_signal())
		return;
	ranks->failed = true;
	output_pipe_forward(&ranks->output[2 * i + 1]);
	if (config->launcher)
		who = must_format("%s on host%u",
				  lab_launcher_names[config->launcher],
				  ranks->host[i]);
	else if (config->jobs > 1)
		who = must_format("rank %u of job %u", ranks->rank[i],
				  ranks->host[i] / config->ranks + 1);
	else
		who = must_format("rank %u", ranks->rank[i]);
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
		for (unsigned int i = 0; i < ranks->count; i++)
			if (ranks->pid[i] == pid)
				note_exit(ranks, i, status);
	}
}

/*
 * Forwards output and reaps children. Returns false once no rank runs and all
 * output pipes are closed.
 */
static bool poll_ranks(struct ranks *ranks, int timeout_ms)
{
	struct pollfd fds[2 * INA_RANKS_MAX + 1];
	unsigned int pipes = 2 * ranks->count;
	bool open = false;

	for (unsigned int i = 0; i < pipes; i++) {
		fds[i] = (struct pollfd){ ranks->output[i].from, POLLIN, 0 };
		open |= fds[i].fd >= 0;
	}
	if (!open && !ranks->running)
		return false;
	fds[pipes] = (struct pollfd){ ranks->exits, POLLIN, 0 };
	poll(fds, pipes + 1, timeout_ms);
	for (unsigned int i = 0; i < pipes; i++)
		if (fds[i].revents)
			output_pipe_forward(&ranks->output[i]);
	reap(ranks);
	return true;
}

static void finish(struct ranks *ranks)
{
	uint64_t deadline = ina_now_ns() + (ranks->running ? GRACE : LINGER);

	for (unsigned int i = 0; i < ranks->count; i++)
		if (ranks->pid[i])
			kill(-ranks->pid[i], process_stop_signal());
	while (ina_now_ns() < deadline && poll_ranks(ranks, 10))
		;
	process_kill_children(0);
	for (unsigned int i = 0; i < 2 * ranks->count; i++) {
		while (output_pipe_forward(&ranks->output[i]))
			;
		output_pipe_close(&ranks->output[i]);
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
	ranks.exits = signalfd(-1, &exits, SFD_NONBLOCK | SFD_CLOEXEC);
	if (ranks.exits < 0)
		err(1, "cannot watch the ranks");
	for (unsigned int host = 0; host < lab_hosts(lab->config); host++) {
		if (host % lab->config->ranks == 0)
			environment_set_job(lab, host / lab->config->ranks);
		for (unsigned int i = 0; i < processes(lab->config, host); i++)
			start_rank(&ranks, host, i, command);
	}
	while (ranks.running && !process_stop_signal())
		poll_ranks(&ranks, -1);
	finish(&ranks);
	return ranks.failed || process_stop_signal();
}
