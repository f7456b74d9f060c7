/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job that keeps summing, with a thread for each rank, while a test injects
 * faults.
 */
#ifndef INA_SELFTESTS_KMOD_TRAFFIC_H
#define INA_SELFTESTS_KMOD_TRAFFIC_H

#include <pthread.h>

#include "job.h"

struct traffic {
	struct job job;
	pthread_mutex_t lock;
	u32 begun,
		last; /* messages: that any rank has begun, and to end with */
	_Atomic u32 sums, wrong, failed; /* over all ranks */
	struct traffic_rank {
		struct traffic *traffic;
		pthread_t thread;
		u32 rank;
	} rank[JOB_RANKS];
};

struct scribbler {
	pthread_t thread;
	u8 *ring;
	u32 bytes;
	u64 random;
	_Atomic bool stop;
};

/* Of $INA_SEED, which it prints, and @salt. */
u64 seed_of(u64 salt);
u32 draw(u64 *random, u32 below);
/* @few, times $INA_STRESS. */
u32 rounds(u32 few);

/* The job is open. A rank stops at its first error, and counts as failed. */
void traffic_start(struct traffic *traffic);
/* Whether all ranks go on to finish about so many more messages. */
bool traffic_advances(struct traffic *traffic, u32 messages);
void traffic_stop(struct traffic *traffic);

/* Maps the ring, and writes all over it until stopped. */
void scribbler_start(struct scribbler *scribbler, int fd, u64 seed);
void scribbler_stop(struct scribbler *scribbler);

#endif /* INA_SELFTESTS_KMOD_TRAFFIC_H */
