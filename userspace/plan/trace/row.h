/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One row of a trace. A format is no more than the columns that it has. */
#ifndef INA_PLAN_TRACE_ROW_H
#define INA_PLAN_TRACE_ROW_H

#include "jobs.h"

enum trace_column {
	TRACE_NAME,
	TRACE_STEP, /* a name in which a dot marks a step */
	TRACE_SUBMIT,
	TRACE_START,
	TRACE_END,
	TRACE_DURATION,
	TRACE_GPUS,
	TRACE_TRES,
	TRACE_GPU_MILLI,
	TRACE_GPU_TYPES,
	TRACE_CPU_MILLI,
	TRACE_MEMORY_MIB,
	TRACE_COLUMNS
};

struct trace_row {
	const char *path;
	u32 line;
	/* Both are NULL for a column that the file lacks. */
	const char *titles[TRACE_COLUMNS], *cells[TRACE_COLUMNS];
	char *error;
};

/* Writes an error that begins with the row's file and line. Returns -EINVAL. */
int trace_fail(const struct trace_row *row, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
int trace_add_row(struct trace *trace, const struct trace_row *row);

#endif /* INA_PLAN_TRACE_ROW_H */
