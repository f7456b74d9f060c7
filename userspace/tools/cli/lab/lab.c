// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina lab */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>

#include "cluster.h"
#include "lab.h"

static const char run_help[] =
	"Usage: ina lab run --ranks N [OPTION...] -- COMMAND...\n"
	"       ina lab [run] --cluster FILE [OPTION...] -- COMMAND...\n"
	"\n"
	"Builds a private network of namespaces, runs COMMAND once for each rank and\n"
	"removes everything. Succeeds only if every rank does. Needs root.\n"
	"\n"
	"  --ranks N           1 to 256\n"
	"  --per-host K        ranks on each host (1)\n"
	"  --launcher auto|none|mpirun|torchrun\n"
	"                      COMMAND starts the ranks itself: mpirun runs once,\n"
	"                      torchrun on each host (auto: if COMMAND names one)\n"
	"  --jobs J            so many jobs, each on hosts of its own and with its\n"
	"                      INA_JOB, from 1; up to 256 ranks in all (1)\n"
	"  --rate RATE         of every link, each way, such as 100mbit (none)\n"
	"  --straggler HOST:FACTOR[:up|down]\n"
	"                      that host's link is so many times slower, such as\n"
	"                      host3:10; may be repeated\n"
	"  --ecn RATE|TIME     every link marks what exceeds this rate, or what it\n"
	"                      queues for longer than this (none)\n"
	"  --loss PERCENT      on every link, each way, such as 1% (0%)\n"
	"  --delay TIME        of every link, each way, such as 10ms (0)\n"
	"  --jitter TIME       the delay varies by so much either way, but packets\n"
	"                      keep their order (0)\n"
	"  --reorder PERCENT[:TIME]\n"
	"                      so many packets on every link, each way, are TIME\n"
	"                      late, and others overtake them (0%:20ms)\n"
	"  --queue PACKETS     what each link queues; needs --rate (512, or 10 ms)\n"
	"  --mtu BYTES         576 to 9216 (1500)\n"
	"  --offloads on|off   off: packets cross links as single frames, and the\n"
	"                      receiver has GRO, as with a NIC (on)\n"
	"  --ipv6              IPv6 instead of IPv4\n"
	"  --racks R           a switch for each rack, under a spine (1)\n"
	"  --one-armed K       merge in K endpoints on links like a host's, and not\n"
	"                      in the switches (up to 16)\n"
	"  --capacity X|none   what the hosts' configs state of each, in links (1)\n"
	"  --switch auto|xdp|user|none\n"
	"                      how the switch endpoints run (auto: inad's workers)\n"
	"  --slots S           in each switch endpoint (inad's default)\n"
	"  --fast-path auto|on|off\n"
	"                      XDP on the hosts (auto: where it is faster)\n"
	"  --napi softirq|threads\n"
	"                      where links take frames in: on the sender's core, or\n"
	"                      in threads spread over the cores (softirq)\n"
	"  --engine auto|module|user|mixed\n"
	"                      the owner of flows (auto); mixed gives odd ranks the\n"
	"                      module. Boots a guest if the module cannot be loaded\n"
	"\n"
	"A cluster's network, in place of --rate, --racks and --one-armed:\n" CLI_CLUSTER_HELP
	"  --workers LIST         the ranks' hosts (all that do not merge)\n"
	"  --reducers LIST        those that are no workers run `ina reducer`\n"
	"  --plan FILE            run the jobs of this plan, and apply it first;\n"
	"                         one of ina plan also places the ranks\n"
	"  --scale X              multiply all rates, so that links are the limit\n";

static const char exec_help[] =
	"Usage: ina lab exec NODE -- COMMAND...\n"
	"\n"
	"From inside a lab, runs COMMAND in the network namespace of NODE, with that\n"
	"node's INA_AGENT. Nodes: host0.., switch0.., spine, endpoint0.., wire;\n"
	"or those of the cluster.\n";

static const char daemon_help[] =
	"Usage: ina lab daemon NODE kill|stop|start\n"
	"\n"
	"From inside a lab, ends the inad of NODE with SIGKILL or SIGTERM and waits\n"
	"until it has gone, or starts it again and waits until it is ready.\n";

static const struct option no_options[] = { CLI_LAST_OPTIONS };

static int run_main(int argc, char **argv)
{
	static const struct option options[] = {
		LAB_OPTIONS,
		{ "jobs", required_argument, NULL, LAB_OPTION_JOBS },
		{ "per-host", required_argument, NULL, LAB_OPTION_PER_HOST },
		{ "launcher", required_argument, NULL, LAB_OPTION_LAUNCHER },
		{ "ecn", required_argument, NULL, LAB_OPTION_ECN },
		LAB_CLUSTER_OPTIONS,
		CLI_LAST_OPTIONS
	};
	struct lab_config config = lab_defaults;
	struct lab_cluster cluster = {};
	int option;

	config.launcher = LAB_LAUNCHER_AUTO;
	while ((option = cli_option(argc, argv, "+:", options, run_help)) >= 0)
		if (!lab_cluster_option(&cluster, option))
			lab_option_read(&config, option, optarg);
	if (config.ranks % config.per_host)
		cli_usage_error("--ranks %u is no multiple of --per-host %u",
				config.ranks, config.per_host);
	config.ranks /= config.per_host;
	lab_cluster_read(&cluster, &config);
	lab_options_check(&config);
	if (optind == argc)
		cli_usage_error("the command to run is missing");
	if (config.launcher == LAB_LAUNCHER_AUTO)
		config.launcher = lab_launcher_of(argv + optind);

	if ((config.engine == LAB_ENGINE_MODULE ||
	     config.engine == LAB_ENGINE_MIXED) &&
	    !lab_module_usable())
		lab_rerun_in_guest(argv);
	return lab_run(&config, argv + optind);
}

static void check_node(const char *node)
{
	if (!lab_inside())
		cli_usage_error("works only inside 'ina lab run'");
	if (!lab_has_node(node))
		cli_usage_error("this lab has no node '%s'; see ls " LAB_DIR,
				node);
}

static int exec_main(int argc, char **argv)
{
	const char *node;

	cli_option(argc, argv, "+:", no_options, exec_help);
	if (optind == argc)
		cli_usage_error("the node is missing");
	node = argv[optind++];
	if (optind < argc && !strcmp(argv[optind], "--"))
		optind++;
	if (optind == argc)
		cli_usage_error("the command to run is missing");
	check_node(node);
	lab_exec(node, argv + optind);
}

static int daemon_main(int argc, char **argv)
{
	static const char *const actions[] = { "kill", "stop", "start", NULL };
	static const int signals[] = { SIGKILL, SIGTERM, 0 };
	const char *node;
	int signal;

	cli_option(argc, argv, ":", no_options, daemon_help);
	if (argc - optind != 2)
		cli_usage_error("needs a node and one of kill, stop, start");
	node = argv[optind];
	signal = signals[cli_choice("the action", argv[optind + 1], actions)];
	check_node(node);
	if (!lab_has_daemon(node))
		cli_usage_error("%s has no daemon in this lab", node);

	if (signal)
		lab_daemon_end(node, signal);
	else
		lab_daemon_start(node);
	return 0;
}

int lab_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "run", "build a network and run a command on each host",
		  run_main },
		{ "exec", "run a command on a node of this lab", exec_main },
		{ "daemon", "kill, stop or start a node's inad", daemon_main },
		{},
	};

	if (argc > 1 && !strncmp(argv[1], "--cluster", strlen("--cluster"))) {
		argv[0] = "run";
		return run_main(argc, argv);
	}
	return cli_dispatch(commands, argc, argv);
}
