/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libina: collectives over in-network aggregation. Link with -lina.
 *
 * Calls return 0 or a negative errno, and ina_last_error() then has the reason.
 * -EINVAL, -EBUSY and -ENOMEM leave the job as it was. Any other error of a
 * collective ends the job.
 *
 * Any thread may make any call. All ranks must begin the collectives of one
 * communicator in the same order, and they complete in that order.
 *
 * Structures are passed with their size, so that they can grow at the end. Zero
 * them first: 0 is the default of every member.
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

/**
 * ina_init() - join the job that the environment describes
 * @comm: gets the communicator
 *
 * Context: Waits for all ranks.
 */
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
	/* Applies if INA_TIMEOUT is not set. */
	unsigned int timeout_ms;
	/* As for ina_set_precision(). With 0, INA_PRECISION applies. */
	int precision;
	enum ina_floats floats;
	/* The interface of this job. With NULL, INA_IFNAME applies. */
	const char *ifname;
};

/**
 * ina_init_with() - join a job whose ranks can already reach each other
 * @comm: gets the communicator
 * @options: the rank, the size, and an allgather by the caller's own means
 * @size: sizeof(*@options)
 *
 * Context: Waits for all ranks.
 */
int ina_init_with(struct ina_comm **comm, const struct ina_options *options,
		  size_t size);

/**
 * ina_split() - form smaller jobs; a collective of @comm
 * @comm: the parent
 * @color: ranks that give the same form one job; with a negative one, none
 * @key: orders the ranks of a new job; ties keep the parent's order
 * @group: gets the new job, or NULL
 *
 * A @group begins with the time-out, priority, precision and floats of @comm,
 * and outlives it.
 */
int ina_split(struct ina_comm *comm, int color, int key,
	      struct ina_comm **group);

/**
 * ina_rank() - return this process's rank, from 0
 * @comm: the job
 */
int ina_rank(const struct ina_comm *comm);

/**
 * ina_size() - return the number of ranks
 * @comm: the job
 */
int ina_size(const struct ina_comm *comm);

/*
 * The blocking collectives. Buffers need no alignment, and overlap only in the
 * way that each names as "in place". A result has the same bits on every rank.
 */

/**
 * ina_barrier() - return once all ranks have called it
 * @comm: the job
 */
int ina_barrier(struct ina_comm *comm);

/**
 * ina_broadcast() - copy one rank's buffer to all others
 * @comm: the job
 * @buffer: is read on @root, and written elsewhere
 * @bytes: its length
 * @root: the rank that sends
 */
int ina_broadcast(struct ina_comm *comm, void *buffer, size_t bytes, int root);

/**
 * ina_allgather() - give every rank the buffers of all
 * @comm: the job
 * @send: this rank's data; in place, its own part of @recv
 * @recv: gets rank r's data at r * @bytes
 * @bytes: the length of @send
 */
int ina_allgather(struct ina_comm *comm, const void *send, void *recv,
		  size_t bytes);

/**
 * ina_allreduce() - combine the values of all ranks, element by element
 * @comm: the job
 * @send: this rank's values
 * @recv: gets the result; in place, it is @send
 * @count: the number of values
 * @type: their type
 * @op: how they are combined
 */
int ina_allreduce(struct ina_comm *comm, const void *send, void *recv,
		  size_t count, enum ina_type type, enum ina_op op);

/**
 * ina_reduce() - ina_allreduce() with the result on one rank
 * @comm: the job
 * @send: this rank's values
 * @recv: gets the result on @root, and is ignored elsewhere
 * @count: the number of values
 * @type: their type
 * @op: how they are combined
 * @root: the rank that gets the result
 */
int ina_reduce(struct ina_comm *comm, const void *send, void *recv,
	       size_t count, enum ina_type type, enum ina_op op, int root);

/**
 * ina_reduce_scatter() - ina_allreduce() of which each rank gets one part
 * @comm: the job
 * @send: ina_size() * @count values
 * @recv: gets part r of the result on rank r; in place, it is that part of @send
 * @count: the number of values in a part
 * @type: their type
 * @op: how they are combined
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

/**
 * ina_run() - run any collective to its end
 * @comm: the job
 * @collective: what to run
 * @size: sizeof(*@collective)
 */
int ina_run(struct ina_comm *comm, const struct ina_collective *collective,
	    size_t size);

/**
 * ina_start() - begin a collective, which goes on in a thread of libina
 * @comm: the job
 * @collective: what to begin; libina owns its buffers until it has ended
 * @size: sizeof(*@collective)
 * @request: gets a handle, to pass to ina_wait() once, before ina_destroy(). If it is
 *	NULL, only done() tells of the end
 *
 * If this call fails, nothing has begun and done() is not called.
 */
int ina_start(struct ina_comm *comm, const struct ina_collective *collective,
	      size_t size, struct ina_request **request);

/**
 * ina_start_polling() - ina_start() for a caller that has other things to poll
 * @comm: the job; no other thread may destroy it during this call
 * @collective: as for ina_start()
 * @size: as for ina_start()
 * @idle: is called between polls, and returns 0 to end the polling
 * @idle_arg: is passed to @idle
 * @request: as for ina_start()
 *
 * If the collective is small and no other is in flight, the calling thread
 * works on it, which saves two wake-ups. What is left when @idle returns 0 goes
 * on as after ina_start(). With a NULL @idle or @request nothing is polled.
 *
 * Context: Never sleeps on other ranks, so a signal does not end the job.
 */
int ina_start_polling(struct ina_comm *comm,
		      const struct ina_collective *collective, size_t size,
		      int (*idle)(void *arg), void *idle_arg,
		      struct ina_request **request);

/**
 * ina_test() - check for the end of a collective
 * @request: from ina_start()
 *
 * Return: 1 if it has ended, well or not, and done() has returned; else 0.
 */
int ina_test(const struct ina_request *request);

/**
 * ina_wait() - wait until ina_test() would give 1
 * @request: from ina_start(); is freed
 *
 * Return: the collective's result.
 */
int ina_wait(struct ina_request *request);

/**
 * ina_set_priority() - set the priority of collectives that begin from now on
 * @comm: the job
 * @priority: 1 to 255, or 0 for the default
 *
 * Where slots are short, a higher priority takes them from a lower, up to the
 * operator's cap. It never changes a result.
 */
int ina_set_priority(struct ina_comm *comm, int priority);

/**
 * ina_set_precision() - set how wide the values of later float sums and means travel
 * @comm: the job
 * @bits: 16, 32 or 64, or 0 for the type's own width; ranks must agree
 *
 * With 16 a wider type travels as bfloat16. With INA_FLOATS_FIXED these are the
 * bits of an integer, and 0 means 64 for INA_FLOAT64 and else 32.
 */
int ina_set_precision(struct ina_comm *comm, int bits);

/**
 * ina_set_timeout() - change how long this rank waits for the others
 * @comm: the job
 * @ms: overrides INA_TIMEOUT, also in a collective that has begun
 *
 * Give all ranks the same: the shortest counts.
 */
int ina_set_timeout(struct ina_comm *comm, unsigned int ms);

/**
 * ina_get_info() - read the flow's state and counters
 * @comm: the job
 * @info: the result
 * @size: sizeof(*@info)
 */
int ina_get_info(const struct ina_comm *comm, struct ina_info *info,
		 size_t size);

/**
 * ina_last_error() - say why a call failed
 * @comm: the job, or NULL after a failure of this thread to join one
 *
 * Return: a text, never NULL.
 */
const char *ina_last_error(const struct ina_comm *comm);

/**
 * ina_abort() - fail the running and later collectives of all ranks
 * @comm: the job
 */
void ina_abort(struct ina_comm *comm);

/**
 * ina_shrink() - form a new job of the ranks that are still alive
 * @comm: a job that has failed; one that has not is ended. Pass it to ina_destroy()
 *	afterwards, whatever the result
 * @survivors: gets the new job
 *
 * Every live rank calls this. They keep their order, are numbered from 0, and
 * have the settings of @comm. Survivors may differ in which collectives of
 * @comm succeeded. The new job can fail at once, if a rank died as it formed:
 * shrink that one in turn.
 *
 * Return: -ENOTCONN on a rank that is cut off from a majority, or that the
 * majority has given up.
 */
int ina_shrink(struct ina_comm *comm, struct ina_comm **survivors);

/**
 * ina_destroy() - leave the job, first aborting it if a collective has not ended
 * @comm: is freed; may be NULL
 */
void ina_destroy(struct ina_comm *comm);

#ifdef __cplusplus
}
#endif

#endif /* INA_INA_H */
