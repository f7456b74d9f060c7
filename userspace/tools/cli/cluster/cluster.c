// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina cluster: shows, converts and generates the planners' clusters. */
#include <err.h>
#include <stdlib.h>

#include <plan/cluster/generate.h>
#include <plan/cluster/summary.h>
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/draw/summary.h>

#include "cluster.h"
#include "options.h"

#define FILES_HELP                                                                \
	"Each FILE is ina's JSON, Slurm's topology.conf or slurm.conf, the output\n" \
	"of scontrol, or a table of nodes; its content tells which.\n"            \
	"\n" CLI_CLUSTER_HELP

static const char show_help[] =
	"Usage: ina cluster show FILE... [OPTION...]\n"
	"\n"
	"Summarises a cluster as the planners read it, and says what it assumed.\n" FILES_HELP
	"  --svg FILE             draw it\n"
	"  --json                 print one JSON document\n";

static const char export_help[] =
	"Usage: ina cluster export FILE... [OPTION...]\n"
	"\n"
	"Prints a cluster in ina's JSON, to edit or to keep.\n" FILES_HELP;

static const char generate_help[] =
	"Usage: ina cluster generate fat-tree --k K [OPTION...]\n"
	"       ina cluster generate leaf-spine --leaves N --hosts N [OPTION...]\n"
	"\n"
	"Prints a regular cluster in ina's JSON. Its hosts are h1, h2 and so on.\n"
	"A rate that is not given is no limit.\n"
	"\n"
	"  --k K               ports on each switch of a fat tree of K^3/4 hosts\n"
	"  --leaves N          racks\n"
	"  --hosts N           in each rack\n"
	"  --spines N          switches above the racks (1)\n"
	"  --gpus-per-host N   (8)\n"
	"  --host-gbps X       the rate of a host's link\n"
	"  --uplink-gbps X     of a link between switches\n"
	"  --ingress-gbps X    what a host can take in as a reducer\n"
	"  --aggregate-gbps X  what each switch can merge (nothing)\n";

static struct cluster *read_operands(struct cli_cluster *options, int argc,
				     char **argv)
{
	while (optind < argc)
		cli_cluster_add(options, argv[optind++], NULL);
	return cli_cluster_read(options);
}

static int show_main(int argc, char **argv)
{
	static const struct option options[] = {
		CLI_CLUSTER_OPTIONS,
		{ "svg", required_argument, NULL, 'g' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	static struct cli_cluster files;
	const char *path = NULL;
	struct cluster *cluster;
	bool json = false;
	int option;

	while ((option = cli_option(argc, argv, ":", options, show_help)) !=
	       -1) {
		if (option == 'g')
			path = optarg;
		else if (!cli_cluster_option(&files, option))
			json = true;
	}
	cluster = read_operands(&files, argc, argv);
	if (path) {
		FILE *svg = cli_create(path);

		cluster_summary_draw(svg, cluster);
		cli_close(svg, path);
	}
	if (json)
		cli_print_json(cluster_summary_json(cluster));
	else
		cluster_summary_print(stdout, cluster);
	cluster_free(cluster);
	return 0;
}

static int print_native(struct cluster *cluster)
{
	cli_print_json(cluster_to_json(cluster));
	cluster_free(cluster);
	return 0;
}

static int export_main(int argc, char **argv)
{
	static const struct option options[] = {
		CLI_CLUSTER_OPTIONS,
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	static struct cli_cluster files;
	int option;

	while ((option = cli_option(argc, argv, ":", options, export_help)) !=
	       -1)
		cli_cluster_option(&files, option);
	return print_native(read_operands(&files, argc, argv));
}

struct network_size {
	u32 k, leaves, hosts, spines;
	struct cluster_parts parts;
};

static void read_size(struct network_size *size, int argc, char **argv)
{
	static const struct option options[] = {
		{ "k", required_argument, NULL, 'k' },
		{ "leaves", required_argument, NULL, 'l' },
		{ "hosts", required_argument, NULL, 'n' },
		{ "spines", required_argument, NULL, 's' },
		{ "gpus-per-host", required_argument, NULL, 'g' },
		{ "host-gbps", required_argument, NULL, 'H' },
		{ "uplink-gbps", required_argument, NULL, 'U' },
		{ "ingress-gbps", required_argument, NULL, 'I' },
		{ "aggregate-gbps", required_argument, NULL, 'A' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	struct cluster_parts *parts = &size->parts;
	int option;

	while ((option = cli_option(argc, argv, ":", options, generate_help)) !=
	       -1) {
		if (option == 'k')
			size->k = cli_number("--k", optarg, 2, 1024);
		else if (option == 'l')
			size->leaves = cli_number("--leaves", optarg, 1,
						  CLUSTER_NODES_MAX);
		else if (option == 'n')
			size->hosts = cli_number("--hosts", optarg, 1,
						 CLUSTER_NODES_MAX);
		else if (option == 's')
			size->spines = cli_number("--spines", optarg, 1,
						  CLUSTER_NODES_MAX);
		else if (option == 'g')
			parts->gpus = cli_number("--gpus-per-host", optarg, 0,
						 CLUSTER_GPUS_MAX);
		else if (option == 'H')
			parts->host_gbps = cli_gbps("--host-gbps", optarg);
		else if (option == 'U')
			parts->uplink_gbps = cli_gbps("--uplink-gbps", optarg);
		else if (option == 'I')
			parts->ingress_gbps =
				cli_gbps("--ingress-gbps", optarg);
		else if (option == 'A')
			parts->aggregate_gbps =
				cli_gbps("--aggregate-gbps", optarg);
	}
}

static int generate_main(int argc, char **argv)
{
	static const char *const kinds[] = { "fat-tree", "leaf-spine", NULL };
	struct network_size size = { .parts.gpus = 8 };
	char error[PLAN_ERROR_BYTES];
	struct cluster *cluster;
	bool fat;

	read_size(&size, argc, argv);
	if (optind == argc)
		cli_usage_error("say fat-tree or leaf-spine");
	fat = !cli_choice("the kind", argv[optind++], kinds);
	cli_no_operands(argc, argv);
	if (fat && (!size.k || size.leaves || size.hosts || size.spines))
		cli_usage_error("a fat tree's size is given by --k alone");
	if (!fat && (size.k || !size.leaves || !size.hosts))
		cli_usage_error(
			"leaf-spine needs --leaves and --hosts, and no --k");
	cluster = fat ? cluster_fat_tree(size.k, &size.parts, error) :
			cluster_leaf_spine(size.leaves, size.spines ?: 1,
					   size.hosts, &size.parts, error);
	if (!cluster)
		errx(EXIT_USAGE, "%s", error);
	return print_native(cluster);
}

int cluster_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "show", "summarise and draw a cluster", show_main },
		{ "export", "print it in ina's JSON", export_main },
		{ "generate", "print a fat tree or leaf-spine network",
		  generate_main },
		{},
	};

	return cli_dispatch(commands, argc, argv);
}
