// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The life of a lab. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"

static _Noreturn void keep(const struct lab_config *config, char **command)
{
	static struct lab lab;

	/* Out of reach of whatever kills the caller's whole process group. */
	setsid();
	prctl(PR_SET_NAME, "ina-lab-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	process_raise_file_limit();

	topology_plan(&lab, config);
	directory_mount();
	network_build(&lab);
	daemons_start(&lab);
	if (config->cluster)
		fabric_describe(&lab);
	if (config->plan)
		fabric_apply(&lab);
	if (config->launcher)
		launcher_prepare(&lab);
	exit(ranks_run(&lab, command));
}

/* Else a namespace's descriptor would stand in for one that was closed. */
static void open_standard_files(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			err(1, "cannot open /dev/null");
}

static void block_signals(sigset_t *set)
{
	struct sigaction hangup;

	sigemptyset(set);
	sigaddset(set, SIGCHLD);
	sigaddset(set, SIGINT);
	sigaddset(set, SIGTERM);
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN) /* nohup */
		sigaddset(set, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, set, NULL);
}

int lab_run(const struct lab_config *config, char **command)
{
	int status, stop = 0;
	sigset_t signals;
	pid_t keeper;

	if (geteuid())
		errx(1,
		     "needs root, to make network namespaces; run it with sudo");
	open_standard_files();
	block_signals(&signals);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	keeper = process_fork(SIGTERM);
	if (!keeper)
		keep(config, command);

	while (waitpid(keeper, &status, WNOHANG) != keeper) {
		int received = sigwaitinfo(&signals, NULL);

		if (received > 0 && received != SIGCHLD) {
			stop = received;
			kill(keeper, stop == SIGINT ? SIGINT : SIGTERM);
		}
	}
	/* Children in this session came with the process, from its shell. */
	if (status)
		process_kill_children(getsid(0));
	if (stop) {
		signal(stop, SIG_DFL);
		sigprocmask(SIG_UNBLOCK, &signals, NULL);
		raise(stop);
	}
	if (WIFSIGNALED(status))
		process_report("the lab's keeper", status);
	return !!status;
}
