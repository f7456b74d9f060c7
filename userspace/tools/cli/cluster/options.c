// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <plan/file.h>
#include <tools/console/args.h>

#include "options.h"

double cli_gbps(const char *name, const char *text)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double gbps = strtod(text, &end);

	if (!digits || end != text + digits || *end || gbps > 1e9)
		cli_usage_error(
			"%s must be a rate in Gbit/s, such as 100, not '%s'",
			name, text);
	if (!gbps)
		cli_usage_error("%s is a rate of zero; give one above 0", name);
	return gbps;
}

void cli_cluster_add(struct cli_cluster *options, const char *path,
		     const char *text)
{
	*plan_append(options->sources, options->count) =
		(struct cluster_source){ path, text };
}

json_t *cli_cluster_add_plan(struct cli_cluster *options, const char *path)
{
	char error[PLAN_ERROR_BYTES];
	json_t *document = plan_read_json(path, error);
	json_t *cluster = json_object_get(document, "cluster");

	if (!document)
		errx(EXIT_USAGE, "%s", error);
	options->from_plan = !options->count;
	if (json_is_object(cluster) &&
	    (!options->count ||
	     json_is_object(json_object_get(document, "measured"))))
		cli_cluster_add(options, path, must(json_dumps(cluster, 0)));
	return document;
}

bool cli_cluster_option(struct cli_cluster *options, int option)
{
	struct cluster_extras *extras = &options->extras;

	if (option == CLI_CLUSTER)
		cli_cluster_add(options, optarg, NULL);
	else if (option == CLI_HOST_GBPS)
		extras->host_gbps = cli_gbps("--host-gbps", optarg);
	else if (option == CLI_UPLINK_GBPS)
		extras->uplink_gbps = cli_gbps("--uplink-gbps", optarg);
	else if (option == CLI_AGGREGATE)
		*plan_append(extras->aggregate, extras->aggregate_count) =
			optarg;
	else if (option == CLI_GPUS_PER_HOST)
		extras->gpus = cli_number("--gpus-per-host", optarg, 1,
					  CLUSTER_GPUS_MAX);
	else
		return false;
	return true;
}

struct cluster *cli_cluster_read(struct cli_cluster *options)
{
	char error[PLAN_ERROR_BYTES];
	struct cluster *cluster;

	if (!options->count)
		cli_usage_error("the cluster's file is missing");
	cluster = cluster_read(options->sources, options->count,
			       &options->extras, error);
	if (!cluster)
		errx(EXIT_USAGE, "%s", error);
	for (u32 i = 0; !options->from_plan && i < cluster->assumption_count;
	     i++)
		warnx("assumed: %s", cluster->assumptions[i]);
	return cluster;
}
