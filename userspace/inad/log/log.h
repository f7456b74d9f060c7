/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * inad's log, on standard error. Users and remote peers can cause lines, so each
 * kind of line has its own rate limit, and none can crowd out another. Main thread
 * only.
 *
 * May use: nothing else.
 */
#ifndef INA_INAD_LOG_LOG_H
#define INA_INAD_LOG_LOG_H

#include <core/types.h>

struct log_limit {
	u32 lines, seconds;
	u32 used;
	u64 until;
};

extern struct log_limit log_info_limit, log_job_limit;

/**
 * log_write() - write one line, unless its rate limit is used up
 * @limit: allows @lines in each period of @seconds
 * @format: as for printf(), without a newline
 * @...: its arguments
 */
void log_write(struct log_limit *limit, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define log_info(...) log_write(&log_info_limit, __VA_ARGS__)
/* For flows and jobs that start and end. */
#define log_job(...) log_write(&log_job_limit, __VA_ARGS__)
/* For refusals and errors that can repeat. Each call site has its own rate limit. */
#define log_warn(...)                                                        \
	do {                                                                 \
		static struct log_limit limit = { .lines = 5, .seconds = 60 }; \
		log_write(&limit, __VA_ARGS__);                            \
	} while (0)

#endif /* INA_INAD_LOG_LOG_H */
