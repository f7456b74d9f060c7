// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <search.h>

#include <control/config/config.h>
#include <core/switch/endpoint.h>
#include <inad/inad.h>
#include <util/clock.h>
#include <util/macros.h>

#include "handover.h"
#include "pool.h"
#include "results.h"
#include "worker.h"
#include "worker_job.h"

/* Packets of a smaller batch are copied, so that they do not pin a whole buffer. */
#define IN_PLACE_BYTES_MIN (INA_BATCH_BUFFER / 4)

static struct worker *worker_of(struct ina_switch *core)
{
	return container_of(core, struct worker, core);
}

static struct worker_job *job_of(struct ina_served_job *served)
{
	return container_of(served, struct worker_job, served);
}

struct worker_job *worker_find(struct worker *worker, u64 token)
{
	struct worker_job **found;

	if (worker->last_job && worker->last_job->token == token)
		return worker->last_job;
	found = tfind(&token, &worker->jobs, compare_u64);
	worker->last_job = found ? *found : NULL;
	return worker->last_job;
}

static struct ina_served_job *find(struct ina_switch *core, u64 token)
{
	struct worker_job *job = worker_find(worker_of(core), token);

	return job ? &job->served : NULL;
}

static void queue(struct ina_switch *core, struct ina_served_job *served,
		  int neighbour, const struct ina_packet *packet, u32 size)
{
	struct worker *worker = worker_of(core);
	const struct worker_hop *hop = job_of(served)->hop;

	if (neighbour == INA_SENDER)
		ina_outbox_add(&worker->out, packet, size,
			       &worker->batch->local, &worker->batch->remote);
	else
		ina_outbox_add(&worker->out, packet, size, &hop[neighbour].from,
			       &hop[neighbour].to);
}

static struct ina_held *hold(struct ina_switch *core,
			     const struct ina_packet *packet, u32 size)
{
	ina_switch_use_room(core);
	return pool_hold(&worker_of(core)->pool, packet, size);
}

static void release(struct ina_switch *core, struct ina_held *held)
{
	pool_release(&worker_of(core)->pool, held);
}

static struct ina_packet *new_result(struct ina_switch *core,
				     struct ina_served_job *served, u32 size)
{
	return results_new(&worker_of(core)->results, job_of(served), size);
}

static void send_result(struct ina_switch *core, struct ina_served_job *served,
			const struct ina_ranks *neighbours,
			const struct ina_packet *packet, u32 size)
{
	results_add(&worker_of(core)->results, job_of(served), neighbours,
		    packet, size);
}

static const struct ina_switch_ops ops = {
	.find = find,
	.send = queue,
	.hold = hold,
	.release = release,
	.new_result = new_result,
	.send_result = send_result,
};

static void flush(struct worker *worker)
{
	results_flush(&worker->results);
	ina_outbox_send(&worker->out);
	ina_switch_add_room(&worker->core, pool_collect(&worker->pool));
}

void worker_drop(struct worker *worker, struct worker_job *job)
{
	tdelete(job, &worker->jobs, compare_u64);
	worker->last_job = NULL;
	ina_switch_flush_job(&worker->core, job->token);
	flush(worker);
	results_put_ring(job->ring);
	free(job->layouts);
	free(job);
}

static void serve_batch(struct worker *worker, struct ina_arrived *arrived,
			u64 time)
{
	struct ina_packet *packet;
	u32 size;

	worker->batch = &arrived->batch;
	while ((packet = ina_arrived_next(arrived, &size)))
		ina_switch_input(&worker->core, packet, size, arrived->ce,
				 time);
}

/* As serve_batch(), but hands over the datagrams that belong to other workers. */
static void sort_batch(struct worker *worker, struct ina_arrived *arrived,
		       u64 time)
{
	u64 self = 1ULL << worker->number;
	struct ina_packet *packet;
	u32 size;

	worker->batch = &arrived->batch;
	while ((packet = ina_arrived_next(arrived, &size))) {
		u64 targets = handover_targets(packet, size, worker->count) ?:
				      self;

		/* Only a layout is both handed over and served; it stays unchanged. */
		if (targets != self)
			handover_add(&worker->handover, arrived, packet, size,
				     targets & ~self);
		if (targets & self)
			ina_switch_input(&worker->core, packet, size,
					 arrived->ce, time);
	}
	if (worker->handover.count)
		handover_send(&worker->handover, arrived);
}

static void renew_buffer(struct worker *worker, unsigned int i)
{
	worker->buffer[i] = pool_get_buffer(&worker->pool);
	worker->in.arrived[i].data = worker->buffer[i]->data;
}

static void serve_inbox(struct worker *worker, u64 time)
{
	struct ina_inbox *in = &worker->in;
	struct pool *pool = &worker->pool;
	/* Each buffer that slots keep must be replaced for the next fill. */
	bool keeps_in_place = pool->spare_buffers >= in->count;

	for (unsigned int i = 0; i < in->count; i++) {
		bool large = in->arrived[i].batch.bytes >= IN_PLACE_BYTES_MIN;

		pool->in_place = keeps_in_place && large ? worker->buffer[i] :
							   NULL;
		if (worker->count == 1)
			serve_batch(worker, &in->arrived[i], time);
		else
			sort_batch(worker, &in->arrived[i], time);
	}
	pool->in_place = NULL;
	if (!keeps_in_place)
		ina_switch_sweep(&worker->core, time);
	flush(worker);
	for (unsigned int i = 0; i < in->count; i++) {
		pool_put_buffer(pool, worker->buffer[i]);
		renew_buffer(worker, i);
	}
}

/* Serves a batch that another worker has handed over. False if none waits. */
static bool serve_handed(struct worker *worker)
{
	struct pool *pool = &worker->pool;
	struct ina_arrived arrived;
	struct buffer *buffer;
	bool any;

	pthread_mutex_lock(&worker->lock);
	buffer = pool->spare_buffers ? pool_get_buffer(pool) : NULL;
	any = handover_receive(worker->socket[1].fd,
			       buffer ? buffer->data : worker->spare, &arrived);
	if (any) {
		pool->in_place = arrived.batch.bytes >= IN_PLACE_BYTES_MIN ?
					 buffer :
					 NULL;
		serve_batch(worker, &arrived, ina_now_ns());
		pool->in_place = NULL;
		flush(worker);
	}
	if (buffer)
		pool_put_buffer(pool, buffer);
	pthread_mutex_unlock(&worker->lock);
	return any;
}

void worker_wait(struct worker *worker)
{
	if (worker->count > 1)
		poll(worker->socket, ARRAY_SIZE(worker->socket), -1);
}

void worker_turn(struct worker *worker)
{
	/*
	 * Serve handed-over batches first, as they are older: up to an inbox per
	 * worker.
	 */
	u32 handed = worker->socket[1].revents ?
			     (worker->count - 1) * INA_INBOX_BATCHES :
			     0;

	while (handed && serve_handed(worker))
		handed--;
	if (!worker->socket[0].revents ||
	    !ina_inbox_fill(&worker->in, worker->socket[0].fd,
			    worker->count == 1 ? MSG_WAITFORONE : MSG_DONTWAIT))
		return;
	pthread_mutex_lock(&worker->lock);
	serve_inbox(worker, ina_now_ns());
	pthread_mutex_unlock(&worker->lock);
}

void worker_init(struct worker *worker, int fd, int handed_fd)
{
	size_t bytes = (size_t)config.sw.worker_memory_mib << 20;
	u32 slots = config.sw.slots;
	struct ina_switch *core = &worker->core;
	u32 traces = ina_traces_per_slot(slots);

	pthread_mutex_init(&worker->lock, NULL);
	worker->socket[0] = (struct pollfd){ fd, POLLIN, POLLIN };
	worker->socket[1] = (struct pollfd){ handed_fd, POLLIN, POLLIN };
	ina_switch_init(core, &ops,
			reserve_huge_pages(ina_switch_bytes(slots, traces)),
			slots, traces, &worker->tenants);
	ina_switch_add_room(core, pool_init(&worker->pool, bytes - bytes / 4));
	results_init(&worker->results, &worker->out, bytes / 4);
	ina_batches_start(fd, &worker->in, &worker->out);
	for (unsigned int i = 0; i < INA_INBOX_BATCHES; i++)
		renew_buffer(worker, i);
}
