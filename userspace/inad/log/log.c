// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>

#include <util/clock.h>

#include "log.h"

struct ration own_lines = { .lines = 300, .seconds = 10 };
struct ration job_lines = { .lines = 300, .seconds = 10 };

void say_within(struct ration *ration, const char *format, ...)
{
	char line[1024];
	va_list args;

	if (ina_now_ns() >= ration->until) {
		ration->until = ina_now_ns() + ration->seconds * INA_SECOND;
		ration->used = 0;
	}
	if (ration->used == ration->lines)
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fprintf(stderr, "inad: %s%s\n", line,
		++ration->used < ration->lines ?
			"" :
			" (too many such lines; dropping the next)");
}
