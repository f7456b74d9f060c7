/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * inad's own workers, fed from memory. Receiving copies a prepared batch, as the
 * kernel would, and what is sent is dropped. So no sender competes for the CPUs.
 */
#ifndef INA_BENCH_FEED_H
#define INA_BENCH_FEED_H

#include "inad/log/log.h"
#include <inad/switch/job.h>
#include <inad/switch/worker/worker.h>
#include "util/net/datagram.h"

#define FEED_RANKS 8
#define FEED_PAYLOAD 1408
#define FEED_BLOCK 44 /* datagrams in a batch */

struct feed {
	u32 workers;
	bool mixed; /* half of each batch is the next worker's */
	u32 silent; /* so many ranks send nothing, and slots wait for them */
	u32 quota, ps_per_byte;
};

extern struct worker *feed_worker[WORKERS_MAX];

/*
 * Once in a process: makes the workers, with one job of float sums, and starts
 * no thread. In each turn a worker then gets one rank's next block.
 */
void feed_start(const struct feed *feed);

/* The linker calls these in place of the functions that they are named for. */
int __wrap_ina_datagram_open(u16 port, bool shared, int *family);
int __wrap_recvmmsg(int fd, struct mmsghdr *messages, unsigned int count,
		    int flags, struct timespec *timeout);
int __wrap_sendmmsg(int fd, struct mmsghdr *messages, unsigned int count,
		    int flags);
bool __wrap_ina_batch_splices(void);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*run)(void *), struct worker *worker);
int __wrap_pthread_detach(pthread_t thread);
void __wrap_log_write(struct log_limit *limit, const char *format, ...);

#endif /* INA_BENCH_FEED_H */
