// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/udp.h>
#include <sched.h>
#include <search.h>

#include <inad/inad.h>
#include <inad/log/log.h>
#include <inad/switch/job.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "handover.h"
#include "pool.h"
#include "sizing.h"
#include "worker.h"
#include "worker_job.h"
#include "workers.h"

#define SOCKET_BYTES (16 << 20)

static struct worker *workers[WORKERS_MAX];
static u32 worker_count;

/* A bit for each worker that gets blocks: for each tenant, and for all together. */
static struct worker_masks {
	u64 of[INA_TENANTS_MAX], all;
} worker_masks;

static void enlarge_buffers(int fd)
{
	if (ina_socket_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, SOCKET_BYTES))
		ina_socket_set(fd, SOL_SOCKET, SO_RCVBUF, SOCKET_BYTES);
	if (ina_socket_set(fd, SOL_SOCKET, SO_SNDBUFFORCE, SOCKET_BYTES))
		ina_socket_set(fd, SOL_SOCKET, SO_SNDBUF, SOCKET_BYTES);
}

static int open_socket(void)
{
	/*
	 * The send timeout: long enough for a device to drain, but a dead neighbour
	 * must not block the worker.
	 */
	const struct timeval timeout = { .tv_usec = 10000 };
	u16 port = config_port(INA_PORT_SWITCH);
	int family, fd = ina_datagram_open(port, worker_count > 1, &family);

	if (fd < 0)
		errx(1, "cannot take UDP port %u for fragments: %s", port,
		     strerror(-fd));
	fcntl(fd, F_SETFL, 0);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	enlarge_buffers(fd);
	ina_socket_set(fd, SOL_IP, IP_RECVTOS, 1);
	ina_udp_set_dscp(fd, config.sw.dscp);
	if (family == AF_INET)
		return fd;
	ina_socket_set(fd, SOL_IPV6, IPV6_RECVTCLASS, 1);
	/* XDP's frames have no UDP checksum; ina's own protects them. */
	ina_socket_set(fd, SOL_UDP, UDP_NO_CHECK6_RX, 1);
	return fd;
}

/* Has the kernel pick a datagram's socket as handover_targets() picks its worker. */
static void steer(int fd)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS,
			 offsetof(struct ina_hdr, token)),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS,
			 offsetof(struct ina_hdr, reducer)),
		BPF_STMT(BPF_ALU | BPF_ADD | BPF_X, 0),
		BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, worker_count),
		BPF_STMT(BPF_RET | BPF_A, 0),
	};
	struct sock_fprog program = { ARRAY_SIZE(code), code };

	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program,
		       sizeof(program)))
		log_info(
			"cannot steer datagrams to their workers, which will hand them over: %s",
			strerror(errno));
}

static void *work(void *worker)
{
	pthread_setname_np(pthread_self(), "ina-worker");
	/* SCHED_BATCH: a wake-up does not preempt a sender, so batches get larger. */
	pthread_setschedparam(pthread_self(), SCHED_BATCH,
			      &(struct sched_param){});
	for (;;) {
		worker_wait(worker);
		worker_turn(worker);
	}
	return NULL;
}

/* Returns the socket on which worker @number receives what the others hand over. */
static int open_handover(u32 number)
{
	int pair[2];

	if (worker_count == 1)
		return -1;
	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, pair))
		err(1, "cannot connect the switch's workers");
	enlarge_buffers(pair[1]);
	for (u32 i = 0; i < worker_count; i++)
		workers[i]->handover.fd[number] = pair[1];
	return pair[0];
}

void workers_start(void)
{
	worker_count = config.sw.workers ?: sizing_default_workers();
	for (u32 i = 0; i < worker_count; i++) {
		workers[i] = allocate_pages(sizeof(**workers));
		workers[i]->number = i;
		workers[i]->count = worker_count;
	}
	for (u32 i = 0; i < worker_count; i++)
		worker_init(workers[i], open_socket(), open_handover(i));
	if (worker_count > 1)
		steer(workers[0]->out.fd);
	for (u32 i = 0; i < worker_count; i++) {
		struct worker *worker = workers[i];
		pthread_t thread;

		errno = pthread_create(&thread, NULL, work, worker);
		if (errno)
			err(1, "cannot start the switch's workers");
		pthread_detach(thread);
	}
}

static void copy_layouts(struct worker_job *copy, const struct job *job)
{
	size_t bytes = job->size * sizeof(*copy->layouts);

	free(copy->layouts);
	copy->layouts = NULL;
	if (!ina_ranks_empty(&job->has_layout))
		copy->layouts =
			memcpy(must_alloc(1, bytes), job->layouts, bytes);
	ina_served_set_layouts(&copy->served, copy->layouts, &job->has_layout);
}

static void copy_job(struct worker_job *copy, const struct job *job)
{
	copy_layouts(copy, job);
	ina_served_set_tables(&copy->served, &job->fast.job,
			      job->size - job->dedicated, job->parent);
	for (u32 i = 0; i < INA_RANKS_MAX; i++) {
		const struct ina_hop *hop = &job->fast.hop[i];

		memcpy(copy->hop[i].from.ip, &hop->link.local,
		       sizeof(hop->link.local));
		copy->hop[i].to = hop->addr;
	}
}

/* Gives @worker's copy of @job that worker's part of the limits. */
static void divide_limits(struct worker_job *copy, const struct job *job,
			  const struct worker *worker)
{
	const struct ina_switch_job *whole = &job->fast.job;
	u64 sharing = ina_max(__builtin_popcountll(worker_masks.all), 1);
	struct ina_tenancy part = whole->tenancy;

	part.quota = sizing_quota(whole->tenancy.quota,
				  worker_masks.of[job->tenant], worker->number);
	ina_switch_set_limits(&copy->served.tables, whole->tenant, &part,
			      ina_min(whole->ps_per_byte * sharing, ~0U));
}

static u64 workers_of(const struct job *job)
{
	u32 first = job->dedicated && !job->plan ? job->size - job->dedicated :
						   0;

	/* The size of an adopted job is not known yet. */
	return sizing_workers_of(job->fast.token, first,
				 job->size ?: INA_RANKS_MAX, worker_count);
}

static void divide_again(const struct job *job)
{
	for (u32 i = 0; i < worker_count; i++) {
		struct worker *worker = workers[i];
		struct worker_job *copy;

		pthread_mutex_lock(&worker->lock);
		copy = worker_find(worker, job->fast.token);
		if (copy)
			divide_limits(copy, job, worker);
		pthread_mutex_unlock(&worker->lock);
	}
}

/* Limits are divided among the workers that get blocks, so that none is wasted. */
static void redivide_limits(const struct job *leaving)
{
	struct worker_masks before = worker_masks;
	const struct job *job;

	memset(&worker_masks, 0, sizeof(worker_masks));
	LIST_FOREACH(job, &jobs, link) {
		if (job == leaving)
			continue;
		worker_masks.of[job->tenant] |= workers_of(job);
		worker_masks.all |= worker_masks.of[job->tenant];
	}
	LIST_FOREACH(job, &jobs, link)
		if ((job->fast.job.tenancy.quota &&
		     worker_masks.of[job->tenant] != before.of[job->tenant]) ||
		    (job->fast.job.ps_per_byte &&
		     worker_masks.all != before.all))
			divide_again(job);
}

static struct worker_job *add_copy(struct worker *worker, u64 token)
{
	struct worker_job *copy = allocate_pages(sizeof(*copy));

	copy->token = token;
	if (!tsearch(copy, &worker->jobs, compare_u64))
		errx(1, "out of memory");
	return copy;
}

void workers_update(const struct job *job)
{
	redivide_limits(NULL);
	for (u32 i = 0; i < worker_count; i++) {
		struct worker *worker = workers[i];
		struct worker_job *copy;

		pthread_mutex_lock(&worker->lock);
		copy = worker_find(worker, job->fast.token) ?:
			       add_copy(worker, job->fast.token);
		copy_job(copy, job);
		divide_limits(copy, job, worker);
		pthread_mutex_unlock(&worker->lock);
	}
}

void workers_remove(const struct job *job)
{
	for (u32 i = 0; i < worker_count; i++) {
		struct worker *worker = workers[i];
		struct worker_job *copy;

		pthread_mutex_lock(&worker->lock);
		copy = worker_find(worker, job->fast.token);
		if (copy)
			worker_drop(worker, copy);
		pthread_mutex_unlock(&worker->lock);
	}
	redivide_limits(job);
}

u32 workers_count(void)
{
	return worker_count;
}

void workers_add_counters(struct ina_switch_counters *sum)
{
	for (u32 i = 0; i < worker_count; i++) {
		struct worker *worker = workers[i];

		pthread_mutex_lock(&worker->lock);
		ina_switch_counters_add(sum, &worker->core.count);
		pthread_mutex_unlock(&worker->lock);
	}
}

u32 workers_held(u32 tenant)
{
	u32 held = 0;

	for (u32 i = 0; i < worker_count; i++)
		held += __atomic_load_n(&workers[i]->tenants.of[tenant].held,
					__ATOMIC_RELAXED);
	return held;
}

u32 workers_slots_in_use(u64 time)
{
	u32 used = 0;

	for (u32 i = 0; i < worker_count; i++) {
		struct worker *worker = workers[i];

		pthread_mutex_lock(&worker->lock);
		used += ina_switch_slots_in_use(&worker->core, time);
		pthread_mutex_unlock(&worker->lock);
	}
	return used;
}
