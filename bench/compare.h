/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Measures ina and a baseline on one lab network. */
#ifndef INA_BENCH_COMPARE_H
#define INA_BENCH_COMPARE_H

#include <jansson.h>
#include <lab/lab.h>

#define REPEATS_MAX 99

enum baseline {
	BASELINE_MPI,
	BASELINE_NO_SWITCH
};

struct comparison {
	struct lab_config lab;
	const char *ina, *mpi_peer; /* programs */
	enum baseline baseline;
	uint64_t size;
	unsigned int repeats;
	bool quick, json;
};

/* The repeats of one side. */
struct series {
	double time_us[REPEATS_MAX];
	json_t *last; /* the last repeat's report */
};

/* command.c: exits if a command fails. */
struct command {
	char *argv[128];
	unsigned int count;
};

void command_add(struct command *command, const char *word, ...)
	__attribute__((sentinel));
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* Its standard output goes to @output, or to standard error if that is NULL. */
pid_t command_start(const struct command *command, FILE *output);
void command_wait(pid_t pid, const char *what);
void command_run(const struct command *command, FILE *output, const char *what);
FILE *output_open(void);
void output_rewind(FILE *output);
/* Reads and closes the output of `ina bench --json` or of its peer. */
json_t *output_report(FILE *output, double *time_us);

/* turns.c: these run on rank 0, inside the lab. */
void measure_mpi(const struct comparison *comparison, struct series *series);
void measure_ina(const struct comparison *comparison, struct series *series);
void set_daemons(const struct comparison *comparison, const char *action);

/* report.c */
void report(const struct comparison *comparison, struct series *ina,
	    struct series *baseline);

#endif /* INA_BENCH_COMPARE_H */
