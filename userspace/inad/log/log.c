// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>

#include <util/clock.h>

#include "log.h"

struct log_limit log_info_limit = { .lines = 300, .seconds = 10 };
struct log_limit log_job_limit = { .lines = 300, .seconds = 10 };

void log_write(struct log_limit *limit, const char *format, ...)
{
	char line[1024];
	va_list args;

	if (ina_now_ns() >= limit->until) {
		limit->until = ina_now_ns() + limit->seconds * INA_SECOND;
		limit->used = 0;
	}
	if (limit->used == limit->lines)
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fprintf(stderr, "inad: %s%s\n", line,
		++limit->used < limit->lines ?
			"" :
			" (too many such lines; dropping the next)");
}
