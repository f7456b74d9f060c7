// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The ina command. cli/ only reads options and prints: the work is done in
 * operate/, plan/, lab/, sim/ and bench/. Each subfolder is a family of
 * commands, whose main header declares their entry points for the table below.
 * show.h prints reports that hold untrusted text. All of it runs in one thread.
 * May use: tools/console, tools/operate.
 */
#include <stdio.h>
#include <string.h>

#include <tools/cli/admin/admin.h>
#include <tools/cli/cluster/cluster.h>
#include <tools/cli/lab/lab.h>
#include <tools/cli/path/path.h>
#include <tools/cli/place/place.h>
#include <tools/cli/plan/plan.h>
#include <tools/cli/rank/rank.h>
#include <tools/cli/route/route.h>
#include <tools/cli/sim/sim.h>
#include <tools/console/args.h>

static const struct cli_command commands[] = {
	{ "bench", "measure allreduce, as one rank of a job", bench_main },
	{ "cluster", "show, convert or generate a cluster file", cluster_main },
	{ "doctor", "find what is wrong on this host or switch", doctor_main },
	{ "job", "list flows and jobs; make, change or delete a job",
	  job_main },
	{ "lab", "run a job on a private test network", lab_main },
	{ "path", "find the best rings through a PCIe host's GPUs", path_main },
	{ "place", "pick GPUs for a job, and keep whole hosts free",
	  place_main },
	{ "plan", "place a job, route it and find its rings, in one plan",
	  plan_main },
	{ "reducer", "serve a job as a dedicated reducer", reducer_main },
	{ "route", "plan where a job is merged, and by which paths",
	  route_main },
	{ "setup", "give this machine its key and config, and start inad",
	  setup_main },
	{ "sim", "simulate jobs that share a switch, to size it", sim_main },
	{ "switch", "show a switch's jobs, or a host's endpoints",
	  switch_main },
	{ "top", "watch the flows, and see who the straggler is", top_main },
	{ "tune", "list, read and set tunables", tune_main },
	{},
};

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--version")) {
		puts("ina " INA_VERSION);
		return cli_finish(0);
	}
	return cli_finish(cli_dispatch(commands, argc, argv));
}
