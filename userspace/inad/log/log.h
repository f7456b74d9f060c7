/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The log. Users and strangers can cause lines, so each kind has a ration, and
 * none can crowd out another.
 */
#ifndef INAD_LOG_H
#define INAD_LOG_H

#include <core/types.h>

struct ration {
	u32 lines, seconds;
	u32 used;
	u64 until;
};

extern struct ration own_lines, job_lines;

void say_within(struct ration *ration, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define say(...) say_within(&own_lines, __VA_ARGS__)
/* Of flows and jobs, as they come and go. */
#define say_of_job(...) say_within(&job_lines, __VA_ARGS__)
/* Of a refusal. Each place that calls it has a ration of its own. */
#define complain(...)                                                        \
	do {                                                                 \
		static struct ration ration = { .lines = 5, .seconds = 60 }; \
		say_within(&ration, __VA_ARGS__);                            \
	} while (0)

#endif /* INAD_LOG_H */
