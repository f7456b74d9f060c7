/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the benchmark shares with the programs that stand in for the ranks. */
#ifndef INA_BENCH_LOAD_H
#define INA_BENCH_LOAD_H

#include <core/packet.h>

#define LOAD_RANKS 8
#define LOAD_SENDERS (LOAD_RANKS - 1)
/* A rank sends so many fragments before the next has its turn. */
#define LOAD_RUN 16
#define LOAD_ROUND (LOAD_SENDERS * LOAD_RUN)
#define LOAD_FRAGMENTS (1000 * LOAD_RUN) /* in one measurement */
#define LOAD_HEADERS 42 /* Ethernet, IPv4 and UDP */

struct load {
	/* Every rank contributes this, under its own rank and number. */
	u8 frame[LOAD_HEADERS + sizeof(struct ina_hdr) + INA_XDP_PART];
	u32 len, digest, digest_of_sum;
	u32 sent;
	/* Of one measurement. */
	u32 taken, returned, sums;
	u64 began_at, ended_at;
	u64 total; /* keeps the reading from being optimised away */
};

#endif /* INA_BENCH_LOAD_H */
