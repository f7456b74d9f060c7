/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Collectives in flight, and the thread that runs them. A blocking call on an
 * idle communicator runs the pipeline itself. All other collectives queue for
 * the progress thread, which starts with the first of them and sleeps while
 * there are none.
 */
#ifndef INA_LIB_API_PROGRESS_H
#define INA_LIB_API_PROGRESS_H

#include "comm.h"

struct ina_request {
	STAILQ_ENTRY(ina_request) link;
	struct ina_comm *comm; /* may be gone, once this has ended */
	struct ina_call call;
	bool detached; /* nobody will wait for it */
	bool has_result; /* it has its result, but done() may be running */
	bool ended;
	int result;
};

void ina_progress_init(struct ina_comm *comm);

/* The rest is called with the lock held. */

int ina_progress_start(struct ina_comm *comm);
void ina_request_enqueue(struct ina_comm *comm, struct ina_request *request);
/*
 * Runs @request, which is the only one queued, by polling until it has ended or
 * @idle returns 0. The progress thread does the rest. Drops the lock meanwhile.
 */
void ina_request_poll(struct ina_request *request, int (*idle)(void *arg),
		      void *arg);
/*
 * Waits for @request and returns its result. With @driver, this thread runs the
 * pipeline.
 */
int ina_request_await(struct ina_request *request, bool driver);

/* Whether a collective has yet to get its result. */
bool ina_requests_pending(const struct ina_comm *comm);
/* Whether this thread is in a done() of @comm, and so cannot wait for it. */
bool ina_in_callback(const struct ina_comm *comm);
/* Waits until no thread uses the pipeline of @comm, which has left its job. */
void ina_progress_stop(struct ina_comm *comm);

#endif /* INA_LIB_API_PROGRESS_H */
