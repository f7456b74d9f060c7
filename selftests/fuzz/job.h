/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job of real hosts and a switch endpoint, whose datagrams wait in one queue.
 * It checks every result, until a packet has been forged with the token.
 */
#ifndef INA_FUZZ_JOB_H
#define INA_FUZZ_JOB_H

#include <core/owner/explain.h>

#include "fuzz.h"

#define JOB_HOSTS_MAX 3
#define JOB_SWITCH INA_RANKS_MAX /* its node; a host's is its rank */
#define JOB_STRANGER (JOB_SWITCH + 1)
#define JOB_RING_BYTES (32 << 10)
#define JOB_QUEUE 128
#define JOB_START (1000 * INA_MS)
#define JOB_TIMEOUT_MS 3000

struct datagram {
	u32 from, to, size;
	struct ina_packet packet;
};

extern struct fuzzed_job {
	u32 size, hosts; /* ranks from @hosts on exist only as forgeries */
	bool dedicated, forged, closed;
	bool overwritten; /* the flows may hold anything, and are not checked */
	u32 late; /* a bit for each rank that posts nothing for now */
	int partner; /* the rank that is in a group with rank 2, or -1 */
	u64 now;
	struct ina_host host[JOB_HOSTS_MAX];
	u32 head, tail; /* those before @head stay, to be repeated */
	struct datagram queue[JOB_QUEUE];
} job;

void job_start(struct input *input);
void job_end(void);
/* The switch loses all that it knew, the layout too. */
void job_start_switch(void);
struct ina_addr job_addr(u32 node);
/* Lets a host do all that it can. */
void job_run(u32 rank);
void job_run_all(void);
u32 job_take_host(struct input *input);
/* @datagram may be in the queue. */
void job_deliver(const struct datagram *datagram, bool ce);

#endif /* INA_FUZZ_JOB_H */
