/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libina: collectives over in-network aggregation. Link with -lina.
 *
 * Calls return 0 or a negative errno, and ina_last_error() then has the reason.
 */
#ifndef INA_INA_H
#define INA_INA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This process's part in a job. */
struct ina_comm;
/* Defined in <linux/ina.h>. */
struct ina_info;

enum ina_type {
	INA_INT32 = 0,
	INA_INT64 = 1,
	INA_FLOAT16 = 2,
	INA_BFLOAT16 = 3,
	INA_FLOAT32 = 4,
	INA_FLOAT64 = 5
};

enum ina_op {
	INA_SUM = 0, /* of integers: wraps */
	INA_MIN = 1,
	INA_MAX = 2,
	INA_AVG = 3 /* of integers: the exact mean, rounded toward zero */
};

/* Joins the job that the environment describes, and waits for all its ranks. */
int ina_init(struct ina_comm **comm);

int ina_rank(const struct ina_comm *comm);
int ina_size(const struct ina_comm *comm);

/*
 * Combines the @count values at @send of all ranks into @recv, with the same
 * bits on every rank. The buffers are the same or do not overlap, and need no
 * alignment. One collective runs on a @comm at a time.
 *
 * -EINVAL and -EBUSY leave the job as it was. Any other error is its end.
 */
int ina_allreduce(struct ina_comm *comm, const void *send, void *recv,
		  size_t count, enum ina_type type, enum ina_op op);

/*
 * Gives the collectives that begin from now on a priority from 1 to 255, or
 * with 0 the default. Where slots are short, a higher one takes them from a
 * lower, up to the operator's cap. It never changes a result. Any thread.
 */
int ina_set_priority(struct ina_comm *comm, int priority);

/* Fills @size bytes at @info with the flow's state and counters. Any thread. */
int ina_get_info(const struct ina_comm *comm, struct ina_info *info,
		 size_t size);

/* With NULL: why this thread's ina_init() failed. Never returns NULL. */
const char *ina_last_error(const struct ina_comm *comm);

/* Fails running and later collectives of all ranks. Any thread. */
void ina_abort(struct ina_comm *comm);

/* Leaves the job, first aborting a collective that another thread is in. */
void ina_destroy(struct ina_comm *comm);

#ifdef __cplusplus
}
#endif

#endif /* INA_INA_H */
