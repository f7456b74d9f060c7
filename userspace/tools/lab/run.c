// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The lab's top two processes: the caller of lab_run(), and the supervisor. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <plan/route/network.h>

#include "directory.h"
#include "lab.h"
#include "process.h"
#include "tools/lab/network/network.h"
#include "tools/lab/programs/daemon.h"
#include "tools/lab/programs/launcher.h"
#include "tools/lab/programs/ranks.h"
#include "tools/lab/topology/topology.h"

static void write_cluster(const struct lab *lab)
{
	FILE *file = directory_create(".", "cluster.json", 0644);
	json_t *document = cluster_to_json(lab->config->cluster);

	json_dumpf(document, file, JSON_INDENT(1));
	json_decref(document);
	directory_close(file);
}

/* Runs `ina route apply` on the first host, as an operator would. */
static void apply_plan(const struct lab *lab)
{
	char *script = "exec \"$0\" lab exec \"$1\" -- \"$0\" route apply"
		       " --cluster " LAB_DIR
		       "/cluster.json --plan \"$2\" >/dev/null";
	char *program = realpath("/proc/self/exe", NULL);

	setenv("INA_LAB", LAB_DIR, 1);
	if (!process_succeeds((char *[]){ "sh", "-c", script, program,
					  lab->node->name, lab->config->plan,
					  NULL }))
		errx(1, "cannot apply the plan %s", lab->config->plan);
	free(program);
}

static _Noreturn void supervise(const struct lab_config *config, char **command)
{
	static struct lab lab;

	/* A signal to the caller's whole process group must not hit the supervisor. */
	setsid();
	prctl(PR_SET_NAME, "ina-lab-super");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	process_raise_file_limit();

	topology_plan(&lab, config);
	directory_mount();
	network_build(&lab);
	daemons_start(&lab);
	if (config->cluster)
		write_cluster(&lab);
	if (config->plan)
		apply_plan(&lab);
	if (config->launcher)
		launcher_prepare(&lab);
	exit(ranks_run(&lab, command));
}

/* If 0, 1 or 2 were closed, a namespace's descriptor would take that number. */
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
	pid_t supervisor;

	if (geteuid())
		errx(1,
		     "needs root, to make network namespaces; run it with sudo");
	open_standard_files();
	block_signals(&signals);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	supervisor = process_fork(SIGTERM);
	if (!supervisor)
		supervise(config, command);

	while (waitpid(supervisor, &status, WNOHANG) != supervisor) {
		int received = sigwaitinfo(&signals, NULL);

		if (received > 0 && received != SIGCHLD) {
			stop = received;
			kill(supervisor, stop == SIGINT ? SIGINT : SIGTERM);
		}
	}
	/* Spare children in this session: the process inherited them from its shell. */
	if (status)
		process_kill_children(getsid(0));
	if (stop) {
		signal(stop, SIG_DFL);
		sigprocmask(SIG_UNBLOCK, &signals, NULL);
		raise(stop);
	}
	if (WIFSIGNALED(status))
		process_report("the lab's supervisor", status);
	return !!status;
}
