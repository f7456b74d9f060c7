// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>

#include "bench.h"

struct route_answer solve(struct route_case *problem,
			  const struct settings *settings)
{
	char error[PLAN_ERROR_BYTES];
	struct route_answer answer;

	if (settings)
		problem->request.routing = settings->routing;
	if (route_solve(problem->cluster, &problem->request, &answer, error))
		errx(1, "%s", error);
	route_plan_free(answer.plan);
	return answer;
}
