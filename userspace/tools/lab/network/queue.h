/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The queue in front of a shaped link. */
#ifndef INA_TOOLS_LAB_NETWORK_QUEUE_H
#define INA_TOOLS_LAB_NETWORK_QUEUE_H

#include "link.h"

/* A shaper's burst. It can catch up after a late timer only by this much. */
#define LAB_BURST_US 2500

/* A queue that is simulated: it holds no frames, only the time that they take. */
struct queue {
	uint64_t rate; /* bit/s */
	uint64_t idle_at; /* when it will have sent all that it holds */
};

void queue_add_qdisc(const struct lab_config *config, const struct link *link,
		     uint64_t rate);
/*
 * Returns the time at which the link will have sent @frame, or 0 if the queue is
 * full and drops it. Sets ECN CE if it waits too long. Its IP header must be
 * aligned.
 */
uint64_t queue_admit(const struct lab_config *config, struct queue *queue,
		     void *frame, unsigned int size, uint64_t now);

#endif /* INA_TOOLS_LAB_NETWORK_QUEUE_H */
