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

#include <plan/launch.h>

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
	unsigned int host[INA_RANKS_MAX], rank[INA_RANKS_MAX];
	struct relay relay[2 * INA_RANKS_MAX]; /* stdout, stderr, stdout ... */
};

static void set_variable(const char *name, char *value)
{
	setenv(name, value, 1);
	free(value);
}

unsigned int lab_ranks_before(const struct lab_config *config,
			      unsigned int index)
{
	return config->launch ? config->launch->first[index] :
				index * config->per_host;
}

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

static unsigned int job_size(const struct lab_config *config)
{
	return lab_ranks_before(config, lab_workers(config));
}

static void set_job_environment(const struct lab *lab, unsigned int job)
{
	const char *root = lab->node[job * lab->config->ranks].address;
	char key[INA_KEY_BYTES + 1];

	lab_random(key, sizeof(key));
	setenv("INA_KEY", key, 1);
	if (lab->config->jobs > 1)
		set_variable("INA_JOB", must_format("%u", job + 1));
	setenv("INA_LAB", LAB_DIR, 1);
	set_variable("INA_WORLD_SIZE",
		     must_format("%u", job_size(lab->config)));
	if (lab->config->dedicated)
		set_variable("INA_REDUCERS",
			     must_format("%u", lab->config->dedicated));
	set_variable("INA_ROOT",
		     must_format(lab->config->ipv6 ? "[%s]:%d" : "%s:%d", root,
				 LAB_ROOT_PORT));
}

/* What torchrun would give the rank, so that a PyTorch program needs none. */
static void set_pytorch_environment(const struct lab *lab, unsigned int host,
				    unsigned int local_rank)
{
	const struct lab_config *config = lab->config;
	unsigned int index = host % config->ranks;
	unsigned int rank = lab_ranks_before(config, index) + local_rank;

	/* It is taken for the rank's GPU, and a plan hides all the others. */
	if (config->launch && config->launch->ranks[rank].gpu >= 0)
		local_rank = 0;
	set_variable("RANK", must_format("%u", rank));
	set_variable("WORLD_SIZE", must_format("%u", job_size(config)));
	set_variable("LOCAL_RANK", must_format("%u", local_rank));
	set_variable("LOCAL_WORLD_SIZE",
		     must_format("%u", lab_ranks_on(config, index)));
	setenv("MASTER_ADDR", lab->node[host - index].address, 1);
	setenv("MASTER_PORT", "29500", 1);
	/* Gloo would go by the host name, which is the machine's. */
	setenv("GLOO_SOCKET_IFNAME", "eth0", 1);
}

/* It serves one job after another, until the lab ends. */
static _Noreturn void become_reducer(const struct node *node,
				     unsigned int index)
{
	char *script = "while \"$0\" reducer --index \"$1\"; do :; done";

	lab_exec(node->name, (char *[]){ "sh", "-c", script,
					 realpath("/proc/self/exe", NULL),
					 must_format("%u", index), NULL });
}

static void start_rank(struct ranks *ranks, unsigned int host,
		       unsigned int seat, char **command)
{
	const struct lab_config *config = ranks->lab->config;
	unsigned int index = host % config->ranks, i = ranks->count++;
	bool works = index < lab_workers(config);
	int out = relay_open(&ranks->relay[2 * i], STDOUT_FILENO);
	int errors = relay_open(&ranks->relay[2 * i + 1], STDERR_FILENO);
	pid_t pid = process_fork(SIGKILL);

	ranks->host[i] = host;
	ranks->rank[i] = lab_ranks_before(config, index) + seat;
	/* By both sides, so that the group is there whichever runs first. */
	setpgid(pid, pid);
	if (pid) {
		ranks->pid[i] = works ? pid : 0;
		ranks->running += works;
		close(out);
		close(errors);
		return;
	}
	if (i)
		process_redirect(open("/dev/null", O_RDONLY), STDIN_FILENO);
	process_redirect(out, STDOUT_FILENO);
	process_redirect(errors, STDERR_FILENO);
	setenv("INA_ENGINE", lab_rank_engine(config, index), 1);
	if (!works)
		become_reducer(&ranks->lab->node[host],
			       index - lab_workers(config));
	set_variable("INA_RANK", must_format("%u", ranks->rank[i]));
	if (config->launcher)
		launcher_set_environment(ranks->lab, host);
	node_enter(ranks->lab->node[host].name);
	if (config->launch && !config->launcher)
		config->follow(config->launch, ranks->rank[i]);
	if (!config->launcher)
		set_pytorch_environment(ranks->lab, host, seat);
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
	relay_pump(&ranks->relay[2 * i + 1]);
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
	uint64_t deadline = ina_now_ns() + (ranks->running ? GRACE : LINGER);

	for (unsigned int i = 0; i < ranks->count; i++)
		if (ranks->pid[i])
			kill(-ranks->pid[i], process_stop_signal());
	while (ina_now_ns() < deadline && serve(ranks, 10))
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
	ranks.exits = signalfd(-1, &exits, SFD_NONBLOCK | SFD_CLOEXEC);
	if (ranks.exits < 0)
		err(1, "cannot watch the ranks");
	for (unsigned int host = 0; host < lab_hosts(lab->config); host++) {
		if (host % lab->config->ranks == 0)
			set_job_environment(lab, host / lab->config->ranks);
		for (unsigned int i = 0; i < processes(lab->config, host); i++)
			start_rank(&ranks, host, i, command);
	}
	while (ranks.running && !process_stop_signal())
		serve(&ranks, -1);
	finish(&ranks);
	return ranks.failed || process_stop_signal();
}
