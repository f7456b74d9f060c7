/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libina: collectives over in-network aggregation. Link with -lina.
 *
 * Calls return 0 or a negative errno, and ina_last_error() then has the reason.
 * -EINVAL, -EBUSY and -ENOMEM leave the job as it was. Any other error of a
 * collective is the job's end.
 *
 * Any thread may make any call. All ranks must begin the collectives of one
 * communicator in the same order, and they complete in that order.
 *
 * Structures are passed with their size, so that they can grow at the end.
 * Zero them first: 0 is the default of every member.
 */
#ifndef INA_INA_H
#define INA_INA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This process's part in a job. */
struct ina_comm;
/* A collective in flight. */
struct ina_request;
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

/* How float sums and means travel. All ranks of a job must agree. */
enum ina_floats {
	INA_FLOATS_DEFAULT = 0, /* as INA_FLOATS says, and else native */
	INA_FLOATS_NATIVE = 1, /* as floats, added in an agreed order */
	INA_FLOATS_FIXED = 2 /* as integers, with one scale for 256 values */
};

/* Joins the job that the environment describes, and waits for all its ranks. */
int ina_init(struct ina_comm **comm);

struct ina_options {
	int rank;
	int size;
	/*
	 * Gathers the @bytes at @mine of all ranks into @all, in rank order,
	 * and returns 0 or a negative errno. Only ina_init_with() calls it, in
	 * its own thread, as often and with the same @bytes on every rank.
	 */
	int (*exchange)(void *arg, const void *mine, void *all, size_t bytes);
	void *exchange_arg;
	/* Serves where INA_TIMEOUT is not set. */
	unsigned int timeout_ms;
	/* As for ina_set_precision(). With 0, INA_PRECISION serves. */
	int precision;
	enum ina_floats floats;
	/* The interface of this job. With NULL, INA_IFNAME serves. */
	const char *ifname;
};

/* Joins a job whose ranks can already reach each other by other means. */
int ina_init_with(struct ina_comm **comm, const struct ina_options *options,
		  size_t size);

/*
 * A collective of @comm. Ranks that give the same @color form a job of their
 * own, ordered by @key and then by rank; a negative @color gets NULL. A @group
 * begins with the time-out, priority, precision and floats of @comm, and
 * outlives it.
 */
int ina_split(struct ina_comm *comm, int color, int key,
	      struct ina_comm **group);

int ina_rank(const struct ina_comm *comm);
int ina_size(const struct ina_comm *comm);

/*
 * The blocking collectives. Buffers need no alignment, and overlap only in the
 * way that each names as "in place". A result has the same bits on every rank.
 */

/* Returns once all ranks have called it. */
int ina_barrier(struct ina_comm *comm);

/* Copies the @bytes at @buffer of rank @root to @buffer of all others. */
int ina_broadcast(struct ina_comm *comm, void *buffer, size_t bytes, int root);

/*
 * Copies the @bytes at @send of each rank r to @recv + r * @bytes of all.
 * In place: @send is this rank's part of @recv.
 */
int ina_allgather(struct ina_comm *comm, const void *send, void *recv,
		  size_t bytes);

/* Combines the @count values at @send of all ranks. In place: @recv is @send. */
int ina_allreduce(struct ina_comm *comm, const void *send, void *recv,
		  size_t count, enum ina_type type, enum ina_op op);

/* ina_allreduce() with the result at @root alone; others' @recv is ignored. */
int ina_reduce(struct ina_comm *comm, const void *send, void *recv,
	       size_t count, enum ina_type type, enum ina_op op, int root);

/*
 * ina_allreduce() of ina_size() * @count values, of which rank r gets the r-th
 * @count. In place: @recv is this rank's part of @send.
 */
int ina_reduce_scatter(struct ina_comm *comm, const void *send, void *recv,
		       size_t count, enum ina_type type, enum ina_op op);

enum ina_kind {
	INA_ALLREDUCE = 0,
	INA_BARRIER = 1,
	INA_BROADCAST = 2,
	INA_ALLGATHER = 3,
	INA_REDUCE = 4,
	INA_REDUCE_SCATTER = 5
};

/* Any of the calls above. Members that a @kind does not have are ignored. */
struct ina_collective {
	enum ina_kind kind;
	enum ina_type type;
	enum ina_op op;
	int root;
	const void *send;
	void *recv; /* also the buffer of a broadcast */
	size_t count; /* in bytes for a broadcast or allgather */
	int priority; /* 0: the communicator's */
	int precision; /* 0: the communicator's */
	/*
	 * Called once when the collective has ended, with its result, on a
	 * thread of libina or one that is inside it. It should be brief, and
	 * may call libina, but not to wait, to split or to destroy.
	 */
	void (*done)(void *arg, int err);
	void *done_arg;
};

/* Runs a collective to its end. */
int ina_run(struct ina_comm *comm, const struct ina_collective *collective,
	    size_t size);

/*
 * Begins a collective, which then goes on without the caller and owns its
 * buffers until it has ended. Pass each @request to ina_wait() once, before
 * ina_destroy(). With a NULL @request only @done tells of the end. If this
 * call fails, nothing has begun and @done is not called.
 */
int ina_start(struct ina_comm *comm, const struct ina_collective *collective,
	      size_t size, struct ina_request **request);

/* 1 if the collective has ended, well or not, and @done has returned; else 0. */
int ina_test(const struct ina_request *request);

/* Waits until ina_test() would give 1, frees @request and returns its result. */
int ina_wait(struct ina_request *request);

/*
 * Gives the collectives that begin from now on a priority from 1 to 255, or
 * with 0 the default. Where slots are short, a higher one takes them from a
 * lower, up to the operator's cap. It never changes a result.
 */
int ina_set_priority(struct ina_comm *comm, int priority);

/*
 * Makes the values of float sums and means that begin from now on travel in 16,
 * 32 or 64 @bits; ranks must agree. With 0 they have their type's own width, and
 * with 16 a wider type travels as bfloat16. With INA_FLOATS_FIXED these are the
 * bits of an integer, and 0 means 64 for INA_FLOAT64 and else 32.
 */
int ina_set_precision(struct ina_comm *comm, int bits);

/*
 * Changes how long this rank waits for the others, also in a collective that has
 * begun. It overrides INA_TIMEOUT. Give all ranks the same: the shortest counts.
 */
int ina_set_timeout(struct ina_comm *comm, unsigned int ms);

/* Fills @size bytes at @info with the flow's state and counters. */
int ina_get_info(const struct ina_comm *comm, struct ina_info *info,
		 size_t size);

/* With NULL: why this thread's ina_init() failed. Never returns NULL. */
const char *ina_last_error(const struct ina_comm *comm);

/* Fails running and later collectives of all ranks. */
void ina_abort(struct ina_comm *comm);

/*
 * Called by every live rank of a job that has failed; it ends one that has not.
 * They form a new job, in their old order, numbered from 0, with the settings of
 * @comm. Pass @comm to ina_destroy() afterwards, whatever the result. Ranks that
 * are cut off from a majority, or that it has given up, get -ENOTCONN.
 *
 * Survivors may differ in which collectives of @comm succeeded. The new job can
 * fail at once, if a rank died as it formed: shrink that one in turn.
 */
int ina_shrink(struct ina_comm *comm, struct ina_comm **survivors);

/* Leaves the job, first aborting it if a collective has not ended. */
void ina_destroy(struct ina_comm *comm);

#ifdef __cplusplus
}
#endif

#endif /* INA_INA_H */
