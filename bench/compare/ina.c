// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include <util/clock.h>

#include "ina.h"
#include "launch.h"

/* In the range that a cluster's firewall opens for ina. */
#define ROOT_PORT 23999

static struct command on_node(const struct comparison *comparison,
			      const char *node)
{
	struct command command = {};

	command_add(&command, comparison->ina, "lab", "exec", node, "--", NULL);
	return command;
}

/* A stopped inad leaves its XDP programs attached, which would slow a baseline. */
static void remove_xdp(const struct comparison *comparison, const char *node)
{
	struct command command = on_node(comparison, node);
	FILE *output = output_open();
	char line[1024];

	command_add(&command, ina_child_beside("../bin/inad"), "--detach",
		    "--config", must_format(LAB_DIR "/%s/inad.conf", node),
		    NULL);
	command_run(&command, NULL, "inad --detach");
	command = on_node(comparison, node);

	command_add(&command, "ip", "link", NULL);
	command_run(&command, output, "ip link");
	output_rewind(output);
	while (fgets(line, sizeof(line), output))
		if (strstr(line, "xdp"))
			errx(1,
			     "%s still has an XDP program, which would slow the baseline",
			     node);
	fclose(output);
}

void set_daemons(const struct comparison *comparison, bool on_hosts,
		 const char *action)
{
	glob_t configs = {};

	if (comparison->hosts)
		return;
	glob(LAB_DIR "/*/inad.conf", 0, NULL, &configs);
	for (size_t i = 0; i < configs.gl_pathc; i++) {
		char *node = basename(dirname(configs.gl_pathv[i]));
		struct command command = {};

		if (on_hosts != !strncmp(node, "host", strlen("host")))
			continue;
		command_add(&command, comparison->ina, "lab", "daemon", node,
			    action, NULL);
		command_run(&command, NULL, "ina lab daemon");
		if (!strcmp(action, "stop"))
			remove_xdp(comparison, node);
	}
	globfree(&configs);
}

static void add_bench(struct command *command,
		      const struct comparison *comparison)
{
	command_add(command, comparison->ina, "bench", NULL);
	add_bench_options(command, comparison, comparison->size,
			  calls_to_time(comparison, comparison->size));
	if (comparison->warmup_time)
		command_add(command, "--warmup-time", comparison->warmup_time,
			    NULL);
	if (comparison->narrow)
		command_add(command, "-d", "bfloat16", NULL);
	if (comparison->precision)
		command_add(command, "--precision", comparison->precision,
			    NULL);
}

static json_t *run_in_lab(const struct comparison *comparison)
{
	FILE *output = output_open();
	pid_t pids[INA_RANKS_MAX];
	long most_kib = 0;
	json_t *report;

	for (unsigned int rank = 0; rank < comparison->lab.ranks; rank++) {
		struct command command =
			on_node(comparison, must_format("host%u", rank));

		command_add(
			&command, "env", must_format("INA_RANK=%u", rank),
			must_format("INA_ENGINE=%s",
				    lab_rank_engine(&comparison->lab, rank)),
			"timeout", "--verbose", "--foreground",
			must_format("%d", DEADLINE_SECONDS), NULL);
		add_bench(&command, comparison);
		pids[rank] = command_start(&command, rank ? NULL : output);
	}
	for (unsigned int rank = 0; rank < comparison->lab.ranks; rank++) {
		long kib = command_wait(pids[rank], "ina bench");

		most_kib = kib > most_kib ? kib : most_kib;
	}
	report = output_json(output);
	/* The largest rank's peak memory, less the benchmark's two buffers. */
	json_object_set_new(
		report, "memory_mib",
		json_real(((double)most_kib - (double)comparison->size / 512) /
			  1024));
	return report;
}

static json_t *run_on_hosts(const struct comparison *comparison)
{
	struct command command = mpirun_command(comparison, DEADLINE_SECONDS);
	const char *hosts = comparison->hosts;
	unsigned long long key[2];

	if (getrandom(key, sizeof(key), 0) != sizeof(key))
		err(1, "cannot make the job's key");
	setenv("INA_KEY", must_format("%llx%llx", key[0], key[1]), 1);
	setenv("INA_ROOT",
	       must_format("%.*s:%d", (int)strcspn(hosts, ","), hosts,
			   ROOT_PORT),
	       0);
	/* No shared memory, because the peers use TCP within a host too. */
	command_add(&command, "-x", "INA_KEY", "-x", "INA_ROOT", "-x",
		    "INA_SHM=off", NULL);
	add_bench(&command, comparison);
	return command_json(&command, "mpirun");
}

/* The CPU time of the lab's first switch in seconds, or 0 if it has no inad. */
static double switch_cpu(void)
{
	struct sockaddr_un name = { AF_UNIX, LAB_DIR "/switch0/inad.sock" };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(struct ucred);
	struct ucred inad;
	clockid_t clock;
	uint64_t ns = 0;

	if (fd < 0)
		err(1, "cannot open a socket");
	if (!connect(fd, (struct sockaddr *)&name, sizeof(name)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &inad, &size) &&
	    !clock_getcpuclockid(inad.pid, &clock))
		ns = ina_clock_ns(clock);
	close(fd);
	return (double)ns / INA_SECOND;
}

void measure_ina(const struct comparison *comparison, struct series *series)
{
	double before = switch_cpu(), seconds, bytes;

	series_add(series, comparison->hosts ? run_on_hosts(comparison) :
					       run_in_lab(comparison));
	seconds = switch_cpu() - before;
	bytes = number_of(json_object_get(series->last, "counters"), "bytes");
	if (seconds > 0 && comparison->lab.racks == 1)
		series->switch_gbps[series->count - 1] =
			8 * bytes * comparison->lab.ranks / seconds / 1e9;
}
