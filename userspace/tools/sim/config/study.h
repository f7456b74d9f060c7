/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Descriptions of what to simulate, as plain data. A study (this file) sizes a
 * switch: training jobs share a network under one policy (policy.h), within the
 * limits of check.h. A scenario (scenario.h) describes a network and its faults.
 * Times are in nanoseconds unless a name says otherwise.
 *
 * May use: core.
 */
#ifndef INA_SIM_CONFIG_STUDY_H
#define INA_SIM_CONFIG_STUDY_H

#include <core/switch/switch.h>
#include <core/tunables.h>
#include "policy.h"

/* A job has at most INA_RANKS_MAX ranks, and an endpoint INA_SLOTS_MAX slots. */
#define STUDY_JOBS_MAX 256
#define STUDY_HOSTS_MAX 4096 /* ranks of all jobs, once for each lane */
#define STUDY_LANES_MAX 16
#define STUDY_RACKS_MAX 128
#define STUDY_ALL_SLOTS_MAX (1 << 21) /* in all endpoints together */
#define STUDY_LAYERS_MAX 1024
#define STUDY_LAYER_BYTES_MAX (16ULL << 30)
#define STUDY_ITERATIONS_MAX 1000000
#define STUDY_STRAGGLERS_MAX 16 /* in one job */
#define STUDY_BACKGROUND_MAX 64
#define STUDY_TIME_MAX (3600000 * INA_MS) /* of any one time given here */
#define STUDY_GBPS_MIN 0.001
#define STUDY_GBPS_MAX 1600
#define STUDY_QUEUE_MAX (1 << 20)
#define STUDY_WEIGHT_MAX 10000
#define STUDY_NAME_BYTES 32
#define STUDY_ERROR_BYTES 160

struct study_network {
	u32 racks; /* 1: one switch; more: each job is spread under a spine */
	u32 one_armed; /* so many spare hosts merge, and no switch does */
	double gbps; /* of a host's link */
	double uplink_gbps; /* of a rack's; 0: as a host's */
	double one_armed_gbps; /* 0: as a host's */
	/* The share of that link which each job plans on; 0: an equal one. */
	double one_armed_share;
	u64 round_trip; /* from a host to another on its switch and back */
	u32 queue,
		ecn_queue; /* packets that a link holds, and marks above (0: never) */
	u32 slots; /* in each endpoint */
	u32 mtu;
	double loss; /* of the packets on each link, from 0 to 1 */
};

/*
 * Layers are listed front to back. An iteration computes backward, sending each
 * layer's gradient when it is ready, and then forward, where each layer waits
 * for its sum.
 */
struct study_layer {
	u64 bytes; /* may be 0 */
	u64 forward, backward;
};

enum study_priorities {
	STUDY_PRIORITY_DEFAULT, /* from attained service */
	STUDY_PRIORITY_FIXED,
	STUDY_PRIORITY_DSA, /* short jobs and front layers first */
};

struct study_straggler {
	u32 worker;
	double rate; /* the share of its link's rate that it sends at, to 1 */
	u64 delay; /* added to each iteration */
};

struct study_job {
	char name[STUDY_NAME_BYTES];
	u32 workers;
	u32 reducers; /* dedicated; 0: the workers take turns */
	u32 lanes; /* flows on each host, which share its link and each layer */
	u64 start;
	u32 iterations; /* 0: until the other jobs or the duration end */
	u32 layers;
	struct study_layer *layer; /* from malloc(); study_free() frees it */
	u64 jitter; /* a worker starts each iteration up to so much later */
	enum study_priorities priorities;
	u32 priority; /* if fixed: 1 to 255 */
	struct ina_tenancy tenancy;
	u32 stragglers;
	struct study_straggler straggler[STUDY_STRAGGLERS_MAX];
};

/*
 * Background traffic: full packets at random times, without congestion control.
 * Hosts are numbered from 0, job by job: its workers, then its reducers. One-armed
 * endpoints follow.
 */
struct study_background {
	u32 from, to;
	double gbps;
	u64 start, stop; /* stop 0: never */
};

struct study {
	u64 seed;
	enum study_policy policy;
	bool floats; /* gradients travel as float32, and not as integers */
	struct study_network network;
	struct ina_tunables tune;
	u64 duration; /* at most; 0: until every job has finished */
	u32 jobs, backgrounds;
	struct study_job job[STUDY_JOBS_MAX];
	struct study_background background[STUDY_BACKGROUND_MAX];
};

/* Names of the built-in studies, ending with NULL. */
extern const char *const study_builtins[];

/**
 * study_new() - make a study without jobs
 *
 * It has one switch of 2048 slots, 100 Gbit/s, a round trip of 10 us and the default
 * tunables. Like all of the simulator, it ends the program if memory runs out.
 *
 * Return: the study, for study_free().
 */
struct study *study_new(void);

/**
 * study_builtin() - make one of the published experiments
 * @name: one of study_builtins[]
 *
 * Return: the study, or NULL if there is none of that name.
 */
struct study *study_builtin(const char *name);

/**
 * study_free() - free a study and its layers
 * @study: may be NULL
 */
void study_free(struct study *study);

/**
 * study_add_job() - add a job of one iteration, with the default weight and no caps
 * @study: the study
 * @name: the job's name
 *
 * Return: the job, without workers or layers; NULL if there are STUDY_JOBS_MAX
 * already.
 */
struct study_job *study_add_job(struct study *study, const char *name);

/**
 * study_add_layer() - add a layer at the back of a job's model
 * @job: the job
 * @layer: its size and times
 *
 * Return: false if the job has STUDY_LAYERS_MAX already.
 */
bool study_add_layer(struct study_job *job, struct study_layer layer);

#endif /* INA_SIM_CONFIG_STUDY_H */
