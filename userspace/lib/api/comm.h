/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A communicator. One lock guards the list of them, the state of each and its
 * requests. It is never held while waiting for other ranks, coding floats or
 * calling the application. The pipeline belongs to whichever thread is driving.
 */
#ifndef INA_LIB_COMM_H
#define INA_LIB_COMM_H

#include <pthread.h>
#include <sys/queue.h>

#include "lib/bootstrap/channel.h"
#include "lib/members/membership.h"
#include "log.h"

struct ina_comm {
	LIST_ENTRY(ina_comm) link;
	struct ina_channel channel;
	pid_t pid;
	bool forked; /* set in a child of fork(), to spare each call a getpid() */
	struct ina_env env; /* with the present time-out */
	struct ina_membership *membership; /* NULL in a job of one rank */
	struct ina_monitor
		*old_monitor; /* answers for the jobs that it came from */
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
	struct ina_request *unposted; /* the first that the pipeline lacks */
	bool driving;
	bool blocked; /* a thread is in a blocking collective */
	unsigned int waiters; /* threads in one, or in ina_wait() */
	pthread_cond_t changed; /* a request ended, or a thread went away */

	bool has_thread;
	pthread_t thread;
	pthread_cond_t work;
};

/* The INA_ERROR_BYTES that ina_last_error(NULL) gives to this thread. */
char *ina_thread_error(void);

/* Takes over the open @channel, unless it fails. */
int ina_comm_create(const struct ina_env *env,
		    const struct ina_channel *channel, struct ina_comm **out);

/* The last step of joining, as ina_exchange(). With @err, @comm may be NULL. */
int ina_comm_start(struct ina_comm *comm, const struct ina_env *env,
		   struct ina_exchange *ex, int err);

void ina_comm_lock(void);
void ina_comm_unlock(void);
void ina_comm_sleep(pthread_cond_t *cond);
/* Explains that @function got no communicator. */
int ina_no_comm(const char *function);

/* The rest is called with the lock held. */

/* The INA_ERROR_BYTES for a call on @comm that fails in this thread. */
char *ina_comm_error(const struct ina_comm *comm);
/* -EBADF in a child of fork(), which has neither the ring nor the threads. */
int ina_comm_check_process(const struct ina_comm *comm);
/* Returns the job's failure, and makes it this thread's last error. */
int ina_comm_repeat_failure(const struct ina_comm *comm);
/* Ends the job on all ranks. The first failure stays. */
void ina_comm_fail(struct ina_comm *comm, int err, const char *text);
/* The same, for the error @err of its owner. */
void ina_comm_fail_as_owner(struct ina_comm *comm, int err);

#endif /* INA_LIB_COMM_H */
