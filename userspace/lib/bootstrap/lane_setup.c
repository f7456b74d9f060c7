// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "flow.h"
#include "lane_setup.h"
#include "root.h"
#include "lib/transport/lanes.h"
#include "util/private_fd.h"
#include "util/text.h"

/*
 * The exchange runs over the first lane: the ranks learn the new port by it,
 * and each other's failures.
 */
static int add_lane(const struct ina_env *env, struct ina_owner_config config,
		    struct ina_exchange *ex, struct ina_owner *lanes)
{
	struct ina_owner *lane = NULL;
	int claim = -1;
	int err = ina_root_choose_port(env, ex, &config.job.root, &claim);

	err = err ?: ina_transport_open(env, &config, &lane, ex->error);
	ina_fd_close(&claim);
	if (err)
		return err;
	ina_lanes_add(lanes, lane);
	return ina_exchange(ex, ina_transport_check(env, lane, ex->error), NULL,
			    0);
}

static int add_lanes(const struct ina_env *env,
		     const struct ina_owner_config *config,
		     struct ina_exchange *ex, u32 count,
		     struct ina_owner **flow)
{
	struct ina_owner *lanes = ina_lanes_create(*flow);
	int err = 0;

	if (!lanes)
		return ina_explain(ex->error, -ENOMEM, "out of memory");
	while (!err && lanes->lanes < count)
		err = add_lane(env, *config, ex, lanes);
	if (err)
		ina_lanes_discard(lanes);
	else
		*flow = lanes;
	return err;
}

int ina_lanes_open(const struct ina_env *env,
		   const struct ina_owner_config *config,
		   struct ina_lane_count count, u32 ranks,
		   struct ina_owner **flow, char error[INA_ERROR_BYTES])
{
	struct ina_exchange *ex;
	int err;

	strcpy((*flow)->why_lanes, count.why);
	if (count.lanes == 1)
		return 0;
	ex = calloc(1, sizeof(*ex));
	if (!ex)
		return ina_explain(error, -ENOMEM, "out of memory");
	ex->rank = config->rank;
	ex->size = config->job.size;
	ex->flow = *flow;
	err = count.final ? 0 : ina_lanes_agree(env, ex, ranks, &count);
	strcpy((*flow)->why_lanes, count.why);
	if (!err && count.lanes > 1)
		err = add_lanes(env, config, ex, count.lanes, flow);
	if (err)
		strcpy(error, ex->error);
	free(ex);
	return err;
}
