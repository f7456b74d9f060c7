// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A plan file: its trees, which are then checked, and its ranks. */
#include <plan/launch.h>
#include <plan/route/check/check.h>
#include <stdlib.h>

#include "files.h"
#include "racks.h"

static void check_rewriting(const struct cluster *cluster,
			    const struct route_plan *plan)
{
	json_t *document = route_plan_to_json(cluster, plan);
	char error[PLAN_ERROR_BYTES];
	struct route_plan *again =
		route_plan_from_json(cluster, "rewritten", document, error);

	MUST(again && !route_check(cluster, again, NULL, error));
	route_plan_free(again);
	json_decref(document);
}

static void read_trees(const struct cluster *cluster)
{
	char error[PLAN_ERROR_BYTES] = "";
	struct route_plan *plan = route_plan_read(cluster, "0", error);
	struct route_loads loads = {};

	if (!plan || route_check(cluster, plan, &loads, error))
		MUST_EXPLAIN(error);
	else
		check_rewriting(cluster, plan);
	free(loads.limits);
	if (plan)
		route_plan_free(plan);
}

static void read_ranks(void)
{
	char error[PLAN_ERROR_BYTES] = "";
	static struct launch launch;

	if (launch_read(&launch, "0", error))
		MUST_EXPLAIN(error);
	else
		MUST(launch.hosts &&
		     launch.first[launch.hosts] == launch.count);
	json_decref(launch.document);
}

bool fuzz(struct input *input)
{
	const struct cluster *cluster = two_racks();

	files_mount(input);
	read_trees(cluster);
	read_ranks();
	files_unmount();
	return true;
}
