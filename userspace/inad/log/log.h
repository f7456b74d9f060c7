/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The log. Users and strangers can cause lines, so each kind has a ration, and
 * none can crowd out another.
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

void log_write(struct log_limit *limit, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define log_info(...) log_write(&log_info_limit, __VA_ARGS__)
/* Of flows and jobs, as they come and go. */
#define log_job(...) log_write(&log_job_limit, __VA_ARGS__)
/* Of a refusal. Each place that calls it has a ration of its own. */
#define log_warn(...)                                                        \
	do {                                                                 \
		static struct log_limit limit = { .lines = 5, .seconds = 60 }; \
		log_write(&limit, __VA_ARGS__);                            \
	} while (0)

#endif /* INA_INAD_LOG_LOG_H */
