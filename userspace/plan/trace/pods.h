/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading Kubernetes' pods as a trace. */
#ifndef INA_PLAN_TRACE_PODS_H
#define INA_PLAN_TRACE_PODS_H

#include "jobs.h"

/* Adds the pods of the JSON @text, which came from @path. */
int trace_add_pods(struct trace *trace, const char *path, const char *text,
		   char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_TRACE_PODS_H */
