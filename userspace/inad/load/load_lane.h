/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One thread of a measurement. */
#ifndef INA_INAD_LOAD_LOAD_LANE_H
#define INA_INAD_LOAD_LOAD_LANE_H

#include <stdatomic.h>

#include <core/packet.h>

/* The fewest ranks whose floats a switch adds. */
#define LOAD_RANKS 2

enum load_kind {
	LOAD_SUMS, /* sends contributions to a switch, and takes the results */
	LOAD_ECHOES, /* sends them to a host, and takes them back */
	LOAD_REFLECT, /* echoes them back to a LOAD_ECHOES sender */
};

struct load_lane {
	/* Set before the thread starts. */
	enum load_kind kind;
	int fd[LOAD_RANKS]; /* a socket for each rank; only sums use the second */
	struct ina_addr to;
	u64 token;
	u32 payload;
	u64 count_ns; /* how long to count */

	atomic_bool stop, done;

	/* Only the thread may touch these until it sets @done. */
	u64 frames, ns; /* what came back while it counted */
	u64 sent, answered, passed, wrong; /* fragments, in the whole run */
};

/* The thread, for a struct load_lane. It ends by itself, or soon after @stop. */
void *load_lane_run(void *lane);

#endif /* INA_INAD_LOAD_LOAD_LANE_H */
