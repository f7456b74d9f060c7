// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Traces of jobs, laid over each other. */
#include <math.h>
#include <plan/trace/trace.h>

#include "files.h"

static void check_trace(const struct trace *trace)
{
	MUST(trace->rows == trace->count + trace->steps + trace->without_gpus +
				    trace->never_started);
	for (u32 i = 0; i < trace->count; i++) {
		const struct trace_job *job = &trace->jobs[i];

		MUST(job->name && job->gpus <= TRACE_GPUS_MAX);
		MUST(job->gpus || job->one_host);
		MUST(!job->milli || (job->gpus == 1 && job->milli < 1000));
		MUST(isfinite(job->submit) && job->duration >= 0);
		MUST(isfinite(job->cpus) && isfinite(job->memory_mib));
		MUST(!i || job[-1].submit <= job->submit);
	}
}

bool fuzz(struct input *input)
{
	char error[PLAN_ERROR_BYTES] = "";
	struct trace trace;

	if (trace_read(&trace, file_names, files_mount(input), false, error))
		MUST_EXPLAIN(error);
	else
		check_trace(&trace);
	files_unmount();
	trace_free(&trace);
	return true;
}
