/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Measures ina and its baselines in turn, on a lab network or on real hosts. A
 * side is one of the things compared, and a peer is another library: Open MPI or
 * Gloo. main.c alternates the sides, ina.c and peers.c run one repeat of one, and
 * report.c prints the medians.
 */
#ifndef INA_BENCH_COMPARE_H
#define INA_BENCH_COMPARE_H

#include <tools/bench/bench.h>
#include <tools/lab/lab.h>

#include "../common/command.h"

#define REPEATS_MAX 99
#define DEADLINE_SECONDS 600 /* of one run of one side */

enum side {
	SIDE_MPI,
	SIDE_GLOO,
	SIDE_NO_SWITCH,
	SIDE_INA,
	SIDES
};

struct comparison {
	struct lab_config lab;
	const char *hosts, *interface; /* real ones, in place of the lab's */
	const char *ina; /* the path of the ina program */
	const char *precision; /* ina's, if not its default */
	const char *warmup_time; /* ina's, or NULL */
	enum bench_collective collective;
	double zeros;
	bool runs[SIDES];
	uint64_t size;
	unsigned int repeats;
	bool narrow; /* values of 2 bytes */
	bool quick, json;
};

/* The repeats of one side. */
struct series {
	double time_us[REPEATS_MAX];
	double cpu_us[REPEATS_MAX]; /* of a rank */
	double switch_gbps[REPEATS_MAX]; /* Gbit received per second of inad's CPU */
	unsigned int count;
	json_t *last; /* the last repeat's report */
};

#endif /* INA_BENCH_COMPARE_H */
