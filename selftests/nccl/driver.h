/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver stands in for NCCL's proxy. See driver.c. */
#ifndef INA_SELFTESTS_NCCL_DRIVER_H
#define INA_SELFTESTS_NCCL_DRIVER_H

#include <util/must.h>
#include <stdbool.h>

#include "loader.h"
#include "ranks.h"

#define STEPS 8 /* the calls that NCCL keeps in flight, each with its own buffers */
#define STATUS_NCCL 10 /* plus the enum nccl_result, as an exit status */

struct options {
	int dev;
	size_t bytes;
	double seconds;
};

#define check(call) check_result(call, #call)
void check_result(int result, const char *call);

/* Whether a stream goes on: for the time given, or else until the file "stop" exists. */
bool goes_on(const struct options *options, uint64_t began_ns);

/* Returns false if CollNet cannot be had, as all ranks then do. */
bool collnet_open(const struct options *options);
void collnet_every_call(const struct options *options);
void collnet_stream(const struct options *options);
void collnet_close(void);

void ring_every_size(const struct options *options);
void pair_stream(const struct options *options);

#endif /* INA_SELFTESTS_NCCL_DRIVER_H */
