/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libina's public calls, and the communicator that they work on.
 *
 * init.c, split.c and shrink.c form jobs, and lifetime.c creates and destroys
 * their communicators. collectives.c and request.c begin collectives, and
 * progress.c runs them through lib/collective. comm.c has the lock, errors and
 * settings, and log.c what INA_LOG=info prints.
 *
 * Locking: one mutex, ina_comm_lock(), guards the list of communicators, the
 * state of each and its requests. It is never held while waiting for other
 * ranks, converting values or calling the application. The pipeline belongs to
 * the thread that has set @driving.
 *
 * May use: lib/bootstrap, lib/collective, lib/math, lib/members, lib/transport.
 */
#ifndef INA_LIB_API_COMM_H
#define INA_LIB_API_COMM_H

#include <pthread.h>
#include <sys/queue.h>
#include <unistd.h>

#include "log.h"
#include "lib/collective/collective.h"
#include "lib/members/membership.h"

struct ina_comm {
	LIST_ENTRY(ina_comm) link;
	struct ina_channel channel;
	pid_t pid;
	bool forked; /* set in a child of fork(), to spare each call a getpid() */
	struct ina_env env; /* with the present time-out */
	struct ina_membership *membership; /* NULL in a job of one rank */
	/* After ina_shrink(): still answers probes that are meant for the old job. */
	struct ina_monitor *old_monitor;
	bool logging;
	struct ina_log log;

	u8 priority;
	u8 precision;
	bool left; /* the owner is closed, or about to be */
	bool shrunk; /* ina_shrink() has been called */
	int failure; /* what every later collective returns */
	char failure_text[INA_ERROR_BYTES]; /* written once */

	struct ina_pipeline *pipeline;

	STAILQ_HEAD(, ina_request) requests; /* not ended, oldest first */
	struct ina_request *unposted; /* the oldest that is not yet posted */
	bool driving;
	bool blocked; /* a thread is in a blocking collective */
	unsigned int waiters; /* threads in a blocking call or ina_wait() */
	pthread_cond_t changed; /* a request ended, or a thread went away */

	bool has_thread;
	pthread_t thread;
	pthread_cond_t work;
};

/* Whether this process is a child of fork() that did not create @comm. */
static inline bool ina_comm_inherited(const struct ina_comm *comm)
{
	return comm->pid != getpid();
}

/* This thread's buffer for ina_last_error(NULL), of INA_ERROR_BYTES. */
char *ina_thread_error(void);

void ina_comm_lock(void);
bool ina_comm_trylock(void);
void ina_comm_unlock(void);
void ina_comm_sleep(pthread_cond_t *cond);
/* Records that @function got a NULL communicator. Returns -EINVAL. */
int ina_no_comm(const char *function);

/* The rest is called with the lock held. */

/* This thread's buffer for ina_last_error(@comm), of INA_ERROR_BYTES. */
char *ina_comm_error(const struct ina_comm *comm);
/* -EBADF in a child of fork(), which has neither the ring nor the threads. */
int ina_comm_check_process(const struct ina_comm *comm);
/* Returns the job's failure, and makes it this thread's last error. */
int ina_comm_repeat_failure(const struct ina_comm *comm);
/* Fails the job on all ranks. Only the first failure is recorded. */
void ina_comm_fail(struct ina_comm *comm, int err, const char *text);
/* As ina_comm_fail(), with the reason that the transport gives for @err. */
void ina_comm_fail_as_owner(struct ina_comm *comm, int err);

#endif /* INA_LIB_API_COMM_H */
