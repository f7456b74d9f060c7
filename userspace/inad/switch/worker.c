// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A worker's thread: it drives the core between its socket and its memory. */
#include <search.h>

#include <core/endpoint.h>

#include "job.h"
#include "worker.h"

/* A smaller batch is copied, since it would tie up a whole buffer. */
#define LEND_BYTES_MIN (INA_BATCH_BUFFER / 4)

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
	core->room--;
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
	worker->core.room += pool_collect(&worker->pool);
}

void worker_drop(struct worker *worker, struct worker_job *job)
{
	struct ina_switch *core = &worker->core;

	tdelete(job, &worker->jobs, compare_u64);
	worker->last_job = NULL;
	for (u32 i = 0; i < core->slots; i++)
		if (core->slot[i].hdr.type &&
		    core->slot[i].hdr.token == job->token)
			ina_switch_flush(core, &core->slot[i], 0);
	flush(worker);
	results_put_ring(job->ring);
	free(job->layouts);
	free(job);
}

/* A bit for each worker that is to take the datagram. workers.c steers alike. */
static u64 takers(const struct worker *worker, const struct ina_packet *packet,
		  u32 size)
{
	const struct ina_hdr *hdr = &packet->hdr;

	if (worker->count == 1 || size < sizeof(*hdr))
		return 1ULL << worker->number;
	if (hdr->type == INA_PKT_LAYOUT && size > sizeof(*hdr))
		return ~0ULL >> (64 - worker->count);
	return 1ULL << ((u8)hdr->token + hdr->reducer) % worker->count;
}

/* Gives @taker, whose lock is held, its datagrams of a batch of @worker's. */
static void serve_batch(struct worker *worker, struct ina_arrived *arrived,
			struct worker *taker, u64 time)
{
	struct ina_packet *packet;
	u32 size;

	taker->batch = &arrived->batch;
	arrived->taken = 0;
	while ((packet = ina_arrived_next(arrived, &size)))
		if (takers(worker, packet, size) >> taker->number & 1)
			ina_switch_input(&taker->core, packet, size,
					 arrived->ce, time);
}

/* This comes first: once a slot holds a datagram, others may rewrite it. */
static void hand_over(struct worker *worker, u64 time)
{
	struct ina_inbox *in = &worker->in;
	struct ina_packet *packet;
	u64 others = 0;
	u32 size;

	for (unsigned int i = 0; i < in->count; i++)
		while ((packet = ina_arrived_next(&in->arrived[i], &size)))
			others |= takers(worker, packet, size);
	for (others &= ~(1ULL << worker->number); others;
	     others &= others - 1) {
		struct worker *taker = &worker->all[__builtin_ctzll(others)];

		pthread_mutex_lock(&taker->lock);
		for (unsigned int i = 0; i < in->count; i++)
			serve_batch(worker, &in->arrived[i], taker, time);
		flush(taker);
		pthread_mutex_unlock(&taker->lock);
	}
}

static void renew_buffer(struct worker *worker, unsigned int i)
{
	worker->buffer[i] = pool_get_buffer(&worker->pool);
	worker->in.arrived[i].data = worker->buffer[i]->data;
}

static void serve_own(struct worker *worker, u64 time)
{
	struct ina_inbox *in = &worker->in;
	struct pool *pool = &worker->pool;
	/* Each buffer that slots keep must be replaced for the next fill. */
	bool lends = pool->spare_buffers >= in->count;

	for (unsigned int i = 0; i < in->count; i++) {
		bool large = in->arrived[i].batch.bytes >= LEND_BYTES_MIN;

		pool->lent = lends && large ? worker->buffer[i] : NULL;
		serve_batch(worker, &in->arrived[i], worker, time);
	}
	pool->lent = NULL;
	if (!lends)
		ina_switch_sweep(&worker->core, time);
	flush(worker);
	for (unsigned int i = 0; i < in->count; i++) {
		pool_put_buffer(pool, worker->buffer[i]);
		renew_buffer(worker, i);
	}
}

void worker_turn(struct worker *worker)
{
	u64 time;

	if (!ina_inbox_fill(&worker->in, worker->out.fd, MSG_WAITFORONE))
		return;
	time = now();
	if (worker->count > 1)
		hand_over(worker, time);
	pthread_mutex_lock(&worker->lock);
	serve_own(worker, time);
	pthread_mutex_unlock(&worker->lock);
}

void worker_init(struct worker *worker, int fd, struct ina_tenants *tenants)
{
	size_t bytes = (size_t)config.sw.worker_memory_mib << 20;
	size_t slots = config.sw.slots,
	       traces = slots * ina_traces_per_slot(slots);
	struct ina_switch *core = &worker->core;

	pthread_mutex_init(&worker->lock, NULL);
	core->ops = &ops;
	core->slot = reserve_huge_pages(
		slots * (sizeof(*core->slot) + sizeof(struct ina_held *)) +
		traces * (sizeof(*core->trace) + sizeof(*core->kept)));
	core->trace = (void *)(core->slot + slots);
	core->kept = (void *)(core->trace + traces);
	core->held = (void *)(core->kept + traces);
	core->tenants = tenants;
	core->slots = slots;
	core->traces_per_slot = traces / slots;
	core->room = pool_init(&worker->pool, bytes - bytes / 4);
	results_init(&worker->results, &worker->out, bytes / 4);
	ina_batches_start(fd, &worker->in, &worker->out);
	for (unsigned int i = 0; i < INA_INBOX_BATCHES; i++)
		renew_buffer(worker, i);
}
