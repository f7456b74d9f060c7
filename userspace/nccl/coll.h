/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * CollNet. NCCL reduces inside each host, and then one rank of each, for each NIC,
 * calls CollNet with host memory. Those ranks are one job of libina.
 *
 * NCCL calls from its proxy threads, and collectives end on a thread of libina.
 * The job's lock is for the list of requests, and is never held in a call of
 * libina.
 */
#ifndef INA_NCCL_COLL_H
#define INA_NCCL_COLL_H

#include <ina/ina.h>
#include <pthread.h>
#include <sys/queue.h>

#include "plugin.h"

/* Two hosts send as much with a switch as without. */
#define COLL_HOSTS_LEAST 3

struct coll_job {
	struct ina_comm *ina;
	const struct device *device;
	u64 calls;
	pthread_mutex_t lock;
	pthread_cond_t ended;

	LIST_HEAD(, coll_request) requests;
};

/* A range of the buffer that has all ranks' parts, of @rank_bytes each, end to end. */
struct coll_window {
	size_t rank_bytes, offset, bytes;
};

/*
 * coll_join.c. coll_connect() blocks, and fails on all ranks or on none. If it
 * fails to form the job, it frees the listener.
 */
int coll_listen(int dev, void *handle, void **listener);
int coll_connect(void **handles, int size, int rank, void *listener,
		 void **comm);
int coll_close(void *comm);
int coll_close_listen(void *listener);
/* Whether the job that this process formed last has too few hosts, or no switch. */
bool coll_saves_nothing(void);

/* coll_calls.c. These do not block. */
int coll_supports(int type, int op, int *supported);
int coll_allreduce(void *comm, void *send, void *recv, size_t count, int type,
		   int op, void *send_region, void *recv_region,
		   void **request);
/* @whole holds the window, and @own this rank's share of it, if it has one. */
int coll_allgather(void *comm, const void *own, void *whole,
		   struct coll_window window, void **request);
int coll_reduce_scatter(void *comm, const void *whole, void *own,
			struct coll_window window, int type, int op,
			void **request);
int coll_test(void *request, int *done, int *bytes);
/* Aborts the job if a collective is using @region, and waits until none is. */
int coll_deregister(void *comm, void *region);
/* After ina_destroy(). */
void coll_free_requests(struct coll_job *job);

#endif /* INA_NCCL_COLL_H */
