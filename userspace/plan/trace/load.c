// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A trace's jobs in random order, up to a load: the experiment of FGD's paper. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "trace.h"

#define JOBS_MAX (1 << 22)

static double demand_of(const struct trace_job *job)
{
	return job->milli ? job->milli / 1000.0 : job->gpus;
}

int trace_sample(const struct trace *trace, double gpus, u32 seed,
		 struct trace *drawn, char error[PLAN_ERROR_BYTES])
{
	unsigned short random[3] = { 0x330e, seed, seed >> 16 };
	u32 *order = must_alloc(trace->count, sizeof(*order));

	*drawn = (struct trace){ .timeless = true };
	for (u32 i = 0; i < trace->count; i++) {
		u32 other = erand48(random) * (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (u32 i = 0; (!i || gpus > 1e-6) && i < JOBS_MAX; i++) {
		struct trace_job *job = plan_append(drawn->jobs, drawn->count);

		*job = trace->jobs[i < trace->count ? order[i] :
						      (u32)(erand48(random) *
							    trace->count)];
		job->submit = i;
		job->duration = INFINITY;
		gpus -= demand_of(job);
	}
	free(order);
	if (gpus > 1e-6)
		return plan_explain(
			error, -EINVAL,
			"that load takes more than the limit of %d jobs",
			JOBS_MAX);
	return 0;
}
