/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Jobs of forked ranks on loopback. */
#ifndef INA_SELFTESTS_RANKS_H
#define INA_SELFTESTS_RANKS_H

#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include "values.h"

#define RANKS_MOST 64

/* The harness's own checks are for the test's process, not for its ranks. */
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_ERROR(comm, err, want, regex) \
	check_error(comm, err, want, regex, __FILE__, __LINE__)

void check(bool ok, const char *condition, const char *file, int line);
void check_error(struct ina_comm *comm, int err, int want, const char *regex,
		 const char *file, int line);
bool matches(const char *text, const char *regex);

/*
 * Describes a job in an otherwise empty environment, with its root on a free
 * port. False if this host lacks the address.
 */
bool describe_job(const char *root_ip, int ranks);
void set_number(const char *name, long value);
/* @settings are NAME=VALUE, separated by spaces. */
void set_variables(const char *settings);
bool floats_are_fixed(void);

/* A rank exits with 0 when @body returns. */
pid_t start_rank(int rank, void (*body)(int rank));
bool rank_succeeds(pid_t pid);
bool run_ranks(int ranks, void (*body)(int rank));
/* Both of the above, on 127.0.0.1. */
bool run_job(int ranks, void (*body)(int rank));

/* These end the rank on any failure. */
struct ina_comm *join(void);
/*
 * With buffers @offset bytes off alignment. If @t names the hosts, the result
 * must also have the bits of order.h. Returns its hash.
 */
u64 reduce_and_judge(struct ina_comm *comm, struct tensor t, int offset,
		     bool in_place);

double seconds(void);

#endif /* INA_SELFTESTS_RANKS_H */
