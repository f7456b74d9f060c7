// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>

#include <plan/path/profile.h>
#include <tools/console/args.h>

#include "options.h"

double path_read_budget(const char *text)
{
	return cli_seconds("--budget", text, 0, 1e7);
}

static struct path_meter *open_meter(const struct path_source *source,
				     enum path_method method)
{
	struct path_meter *meter = NULL;
	char error[PLAN_ERROR_BYTES];

	if (method == METHOD_MEMORY)
		meter = path_memory_open(source->host, PATH_TRANSFER_BYTES,
					 error);
	else if (method == METHOD_CUDA ||
		 (method == METHOD_UNCHOSEN && !source->topology))
		meter = path_cuda_open(source->host, PATH_TRANSFER_BYTES,
				       error);
	if (!meter && (method == METHOD_MEMORY || method == METHOD_CUDA))
		errx(1, "%s", error);
	if (!meter && method == METHOD_UNCHOSEN && !source->topology)
		warnx("nothing is measured: %s", error);
	if (method == METHOD_MODEL && source->profile)
		cli_usage_error(
			"a profile holds measurements, and the model makes none");
	if (!meter && !source->profile)
		return &path_model_open(source->host)->meter;
	meter = path_profile_open(source->host, meter, source->profile, error);
	if (!meter)
		errx(EXIT_USAGE, "%s", error);
	return meter;
}

struct path_member path_open_member(struct path_source *source,
				    enum path_method method)
{
	char error[PLAN_ERROR_BYTES];
	struct path_member member = {};

	source->host = source->topology ?
			       path_host_read(source->topology, error) :
			       path_host_discover(error);
	if (!source->host ||
	    path_choose_gpus(source->host, source->gpus, &member.gpus, error))
		errx(EXIT_USAGE, "%s", error);
	for (u32 i = 0; i < source->host->assumption_count; i++)
		warnx("assumed: %s", source->host->assumptions[i]);
	member.host = source->host;
	member.meter = open_meter(source, method);
	return member;
}
