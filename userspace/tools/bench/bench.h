/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Times and checks a collective in the same way, whichever library does it:
 * libina for `ina bench`, or Open MPI and Gloo in bench/peers. data.c makes and
 * checks the values, and measure.c times one case. sweep.c runs and reports the
 * cases that the options of sweep_options.c ask for. All of it is for one thread
 * on each rank. May use: tools/console.
 */
#ifndef INA_TOOLS_BENCH_BENCH_H
#define INA_TOOLS_BENCH_BENCH_H

#include <ina/ina.h>
#include <stdbool.h>
#include <stdint.h>

#define BENCH_TYPES (INA_FLOAT64 + 1)
#define BENCH_OPS (INA_AVG + 1)

struct bench_type {
	const char *name; /* nccl-tests' name for it */
	const char *alias; /* ina's name for it */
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
	uint64_t warmup_ns; /* calls follow the @warmups until so much time is used */
};

struct bench_result {
	double time_us; /* the slowest rank's mean */
	double cpu_us; /* a rank's CPU time for one call; the mean over ranks */
	uint64_t wrong; /* values, over all ranks */
};

/**
 * bench_measure() - warm up, time and check one case
 * @peer: this rank
 * @method: which collective, and how many calls
 * @what: the message's size, type and operation
 * @send: has room for the message; is overwritten
 * @recv: likewise
 *
 * Context: collective. All ranks call it with the same @method and @what.
 *
 * Return: the same result on every rank.
 */
struct bench_result bench_measure(const struct bench_peer *peer,
				  const struct bench_method *method,
				  const struct bench_case *what, void *send,
				  void *recv);

struct bench_values {
	unsigned int round; /* a seed: each round has different values */
	double zeros; /* the share that is zero, in the same runs on all ranks */
};

/**
 * bench_fill() - write a rank's input
 * @peer: this rank
 * @what: the message's size and type
 * @values: the same on all ranks
 * @send: has room for the message
 */
void bench_fill(const struct bench_peer *peer, const struct bench_case *what,
		struct bench_values values, void *send);

/**
 * bench_count_wrong() - count the results that are outside their error bound
 * @peer: its precision and number of ranks give the bound
 * @what: the message's size, type and operation
 * @values: as given to bench_fill()
 * @recv: the reduction's result
 */
uint64_t bench_count_wrong(const struct bench_peer *peer,
			   const struct bench_case *what,
			   struct bench_values values, const void *recv);

#endif /* INA_TOOLS_BENCH_BENCH_H */
