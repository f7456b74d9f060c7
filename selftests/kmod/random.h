/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Random calls. Most of each one's arguments are sound, so that it gets far. */
#ifndef INA_SELFTESTS_KMOD_RANDOM_H
#define INA_SELFTESTS_KMOD_RANDOM_H

#include "genl.h"
#include "traffic.h"

#define RANDOM_JOBS 3
#define RANDOM_RANKS 3
#define BUFFER_BYTES (2 * INA_RING_MIN)

/* What all threads act on at once. A descriptor is replaced, never closed. */
struct arena {
	_Atomic u32 calls, results, changes, forgeries;
	int fd[RANDOM_JOBS][RANDOM_RANKS];
	bool root;
};

struct caller {
	struct arena *arena;
	pthread_t thread;
	u64 random;
	u32 job; /* of this step */
	int fd; /* one of that job's */
	u8 *buffer; /* with an inaccessible page after it */
	struct genl genl;
	int udp;
};

#define pick(caller, below) draw(&(caller)->random, below)
#define rarely(caller) (!pick(caller, 16))

/* Usually below @bound; else at an edge, or anything. */
u32 random_number(struct caller *caller, u32 bound);
void random_fill(struct caller *caller, void *data, size_t size);
/* Rarely changes a byte of @data. */
void random_damage(struct caller *caller, void *data, size_t size);

void random_job(struct caller *caller);
void random_socket_call(struct caller *caller);
void random_netlink_call(struct caller *caller);
void random_packet(struct caller *caller);

#endif /* INA_SELFTESTS_KMOD_RANDOM_H */
