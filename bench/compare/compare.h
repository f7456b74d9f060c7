/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Measures ina and its baselines in turn, on a lab network or on real hosts. */
#ifndef INA_BENCH_COMPARE_H
#define INA_BENCH_COMPARE_H

#include <tools/bench/bench.h>
#include <tools/lab/lab.h>

#include "command.h"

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
	const char *ina; /* the program */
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
	double switch_gbps[REPEATS_MAX]; /* taken in for a second of its CPU */
	unsigned int count;
	json_t *last; /* the last repeat's report */
};

/* launch.c. In a lab, all measuring is done from its rank 0. */
void set_mpi_environment(const struct comparison *comparison);
struct command mpirun_command(const struct comparison *comparison,
			      unsigned int deadline_seconds);
/* In bit/s; 0 if the links are not shaped. */
uint64_t slowest_rate(const struct comparison *comparison);
unsigned int calls_to_time(const struct comparison *comparison, uint64_t size);
void add_bench_options(struct command *command,
		       const struct comparison *comparison, uint64_t size,
		       unsigned int calls);
/* From the report of `ina bench --json`, or of a peer. */
double time_of(const json_t *report);
/* Adds the repeat that @report is of, and takes @report over. */
void series_add(struct series *series, json_t *report);

/* ina.c. Each measure_ function adds one repeat. */
void measure_ina(const struct comparison *comparison, struct series *series);
/* Does @action to the lab's daemons on its hosts, or else to all the others. */
void set_daemons(const struct comparison *comparison, bool on_hosts,
		 const char *action);

/* algorithms.c */
struct algorithm {
	const char *name;
	const char *number; /* MPI's coll_tuned_COLLECTIVE_algorithm */
	bool for_large, for_quick, for_narrow;
	bool segmented; /* it takes the size of a segment */
};

/* The likeliest comes first, and an empty entry last. */
const struct algorithm *algorithms_of(enum side side,
				      enum bench_collective collective);

/* peers.c */
char *peer_program(enum side side);
void measure_peer(const struct comparison *comparison, enum side side,
		  struct series *series);

/* report.c */
void report(const struct comparison *comparison, struct series all[SIDES]);

#endif /* INA_BENCH_COMPARE_H */
