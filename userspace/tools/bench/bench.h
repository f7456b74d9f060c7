/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Times and checks a collective in the same way, whichever library does it. */
#ifndef INA_BENCH_BENCH_H
#define INA_BENCH_BENCH_H

#include <ina/ina.h>
#include <stdbool.h>
#include <stdint.h>

#define BENCH_TYPES (INA_FLOAT64 + 1)
#define BENCH_OPS (INA_AVG + 1)

struct bench_type {
	const char *name; /* as nccl-tests has it */
	const char *alias; /* as ina has it */
	unsigned int size;
	unsigned int fraction_bits; /* 0 for an integer */
};

extern const struct bench_type bench_types[BENCH_TYPES];

/* The root is rank 0. */
enum bench_collective {
	BENCH_ALLREDUCE,
	BENCH_BROADCAST,
	BENCH_REDUCE,
	BENCH_COLLECTIVES
};

/* Ends with NULL. */
extern const char *const bench_collective_names[];

struct bench_case {
	size_t count;
	enum ina_type type;
	enum ina_op op;
};

/* One rank of the library under test. Its calls exit if they fail. */
struct bench_peer {
	unsigned int rank, size;
	void (*allreduce)(void *library, const void *send, void *recv,
			  const struct bench_case *what);
	void *library;
	void (*broadcast)(void *library, void *buffer,
			  const struct bench_case *what);
	void (*reduce)(void *library, const void *send, void *recv,
		       const struct bench_case *what);
	unsigned int precision; /* as for ina_set_precision() */
	bool fixed; /* it sums floats in ina's block fixed point */
};

struct bench_method {
	unsigned int iterations, warmups;
	bool check;
	enum bench_collective collective;
	double zeros; /* as in struct bench_values */
	uint64_t warmup_ns; /* more calls follow the @warmups, for up to so long */
};

struct bench_result {
	double time_us; /* the slowest rank's mean */
	double cpu_us; /* of all threads of a rank, for one call; the mean */
	uint64_t wrong; /* values, over all ranks */
};

/* @send and @recv have room for the case. All ranks get the same result. */
struct bench_result bench_measure(const struct bench_peer *peer,
				  const struct bench_method *method,
				  const struct bench_case *what, void *send,
				  void *recv);

struct bench_values {
	unsigned int round; /* each has other values */
	double zeros; /* the share that is zero, in the same runs on all ranks */
};

void bench_fill(const struct bench_peer *peer, const struct bench_case *what,
		struct bench_values values, void *send);
uint64_t bench_count_wrong(const struct bench_peer *peer,
			   const struct bench_case *what,
			   struct bench_values values, const void *recv);

#endif /* INA_BENCH_BENCH_H */
