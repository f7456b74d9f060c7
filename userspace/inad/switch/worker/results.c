// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pool.h"
#include "results.h"
#include "worker_job.h"

/* Below this a copy costs less than a second system call for each rank. */
#define SPLICE_BYTES_MIN (12 << 10)
#define PAGE_BYTES 4096

void results_init(struct results *results, struct ina_outbox *out, size_t bytes)
{
	u8 *data = reserve_pages(bytes);

	results->out = out;
	results->rings = bytes / RESULT_RING_BYTES;
	results->ring = reserve_pages(results->rings * sizeof(*results->ring));
	results->splices = ina_batch_splices();
	for (u32 i = 0; i < results->rings; i++) {
		results->ring[i].data = data + (size_t)i * RESULT_RING_BYTES;
		results->ring[i].file = -1;
	}
}

/* Maps new pages over the ring. Old ones that are in flight keep their contents. */
static void map_ring(struct result_ring *ring, int file)
{
	int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;

	if (mmap(ring->data, RESULT_RING_BYTES, PROT_READ | PROT_WRITE,
		 flags | MAP_FIXED, file, 0) == MAP_FAILED)
		err(1, "cannot map a ring of results");
	ring->file = file;
	ring->head = 0;
}

static struct result_ring *get_ring(struct results *results)
{
	struct result_ring *ring = results->ring + 1;
	int file;

	while (ring < results->ring + results->rings && ring->file >= 0)
		ring++;
	if (!results->splices || ring == results->ring + results->rings)
		return results->ring;
	file = memfd_create("ina-results", MFD_CLOEXEC);
	if (file < 0)
		return results->ring;
	if (ftruncate(file, RESULT_RING_BYTES)) {
		close(file);
		return results->ring;
	}
	map_ring(ring, file);
	return ring;
}

void results_put_ring(struct result_ring *ring)
{
	if (!ring || ring->file < 0)
		return;
	close(ring->file);
	map_ring(ring, -1);
}

static bool run_has_room(const struct results *results, u32 size)
{
	u32 bytes = results->run.bytes, segment = results->run.segment;

	return bytes && size <= segment && bytes % segment == 0 &&
	       bytes < INA_BATCH_DATAGRAMS * segment &&
	       bytes + size <= INA_BATCH_BYTES;
}

struct ina_packet *results_new(struct results *results, struct worker_job *job,
			       u32 size)
{
	struct result_ring *ring = job->ring ?: get_ring(results);

	job->ring = ring;
	if (results->run.job != job || !run_has_room(results, size) ||
	    ring->head + size > RESULT_RING_BYTES) {
		results_flush(results);
		/* A new run has room to grow to its full length. */
		if (ring->head + INA_BATCH_BUFFER > RESULT_RING_BYTES)
			ring->head = 0;
	}
	return (void *)ring->data + ring->head;
}

void results_add(struct results *results, struct worker_job *job,
		 const struct ina_ranks *neighbours,
		 const struct ina_packet *packet, u32 size)
{
	struct result_ring *ring = job->ring;

	if (results->run.bytes &&
	    memcmp(neighbours, &results->run.neighbours, sizeof(*neighbours)))
		results_flush(results);
	if (!results->run.bytes) {
		results->run.job = job;
		results->run.neighbours = *neighbours;
		results->run.data = (const u8 *)packet;
		results->run.segment = size;
	}
	results->run.bytes += size;
	ring->head = (const u8 *)packet + size - ring->data;
}

static bool splice_to(struct results *results, const struct result_ring *ring,
		      struct ina_batch *batch)
{
	int error;

	if (ring->file < 0 || batch->bytes < SPLICE_BYTES_MIN ||
	    results->out->singly)
		return false;
	error = ina_batch_splice(results->out->fd, batch, ring->file,
				 results->run.data - ring->data);
	/* On other errors use the outbox, which copes with a route that has no GSO. */
	return !error || error == -EAGAIN;
}

void results_flush(struct results *results)
{
	struct worker_job *job = results->run.job;
	struct ina_batch batch;

	if (!results->run.bytes)
		return;
	batch.bytes = results->run.bytes;
	batch.segment = results->run.segment;
	/* Results that wait in the outbox must not be overtaken. */
	if (batch.bytes >= SPLICE_BYTES_MIN)
		ina_outbox_send(results->out);
	while (!ina_ranks_empty(&results->run.neighbours)) {
		u8 neighbour = ina_ranks_pop(&results->run.neighbours);

		batch.local = job->hop[neighbour].from;
		batch.remote = job->hop[neighbour].to;
		if (!splice_to(results, job->ring, &batch))
			ina_outbox_add_batch(results->out, &batch,
					     results->run.data);
	}
	/* Align the next run to a page, so that a full one fits in one pipe. */
	if (batch.bytes > INA_BATCH_BUFFER - 2 * PAGE_BYTES)
		job->ring->head = (job->ring->head + PAGE_BYTES - 1) &
				  -PAGE_BYTES;
	results->run.bytes = 0;
	results->run.job = NULL;
}
