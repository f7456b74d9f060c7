/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Collectives in flight, and who drives them. A blocking call on an idle
 * communicator drives the pipeline itself. All others queue for the progress
 * thread, which the first of them starts, and which sleeps while there are none.
 */
#ifndef INA_LIB_PROGRESS_H
#define INA_LIB_PROGRESS_H

#include "comm.h"

struct ina_request {
	STAILQ_ENTRY(ina_request) link;
	struct ina_comm *comm; /* may be gone, once this has ended */
	struct ina_call call;
	bool detached; /* nobody will wait for it */
	bool settled; /* it has its result, but done() may be running */
	bool ended;
	int result;
};

void ina_requests_init(struct ina_comm *comm);

/* The rest is called with the lock held. */

int ina_need_thread(struct ina_comm *comm);
void ina_enqueue(struct ina_comm *comm, struct ina_request *request);
/*
 * Works on @request, the only one, until it has ended or @idle returns false. The
 * progress thread does the rest. Drops the lock meanwhile.
 */
void ina_drive_polling(struct ina_request *request, bool (*idle)(void *arg),
		       void *arg);
/* Returns @request's result. With @driver, this thread does the work. */
int ina_await(struct ina_request *request, bool driver);

/* Whether a collective has yet to get its result. */
bool ina_requests_pending(const struct ina_comm *comm);
/* Whether this thread is in a done() of @comm, and so cannot wait for it. */
bool ina_in_callback(const struct ina_comm *comm);
/* Waits until no thread uses the pipeline of @comm, which has left its job. */
void ina_requests_stop(struct ina_comm *comm);

#endif /* INA_LIB_PROGRESS_H */
