// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The point-to-point network, as NCCL's proxy drives it. */
#include <util/clock.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

#define RING_MESSAGES 40 /* more than a connection has requests */
/* What NCCL leaves in a receive's request if it can do without the completion. */
#define COMPLETION_OPTIONAL ((void *)1)

struct side {
	void *comm, *region;
	char *buffers;
	size_t step_bytes;
	void *requests[STEPS];
	uint64_t posted, finished;
};

static struct side out, in;

static void add_buffers(struct side *side, size_t bytes)
{
	side->step_bytes = bytes;
	side->buffers = must_alloc(STEPS, bytes);
	memset(side->buffers, 1, STEPS * bytes);
	check(net.register_memory(side->comm, side->buffers, STEPS * bytes,
				  NCCL_HOST_MEMORY, &side->region));
}

static void open_ring(const struct options *options)
{
	char mine[NCCL_HANDLE_BYTES], all[RANKS_MAX][NCCL_HANDLE_BYTES];
	void *listener, *offload = NULL;

	check(net.listen(NULL, options->dev, mine, &listener));
	gather(mine, all, sizeof(mine));
	while (!out.comm || !in.comm) {
		if (!out.comm)
			check(net.connect(NULL, options->dev,
					  all[(rank + 1) % ranks], &out.comm,
					  &offload));
		if (!in.comm)
			check(net.accept(listener, &in.comm, &offload));
		usleep(200);
	}
	check(net.close_listen(listener));
	add_buffers(&out, options->bytes);
	add_buffers(&in, options->bytes);
}

static void close_ring(void)
{
	check(net.deregister_memory(out.comm, out.region));
	free(out.buffers);
	check(net.close_send(out.comm));
	check(net.deregister_memory(in.comm, in.region));
	free(in.buffers);
	check(net.close_recv(in.comm));
}

static void *buffer(const struct side *side, uint64_t message)
{
	return side->buffers + message % STEPS * side->step_bytes;
}

static bool has_room(const struct side *side)
{
	return side->posted < side->finished + STEPS;
}

static void post_send(size_t bytes)
{
	void **request = &out.requests[out.posted % STEPS];

	check(net.send(out.comm, buffer(&out, out.posted), bytes, rank,
		       out.region, NULL, request));
	out.posted += !!*request;
}

static void post_recv(void)
{
	void **request = &in.requests[in.posted % STEPS];
	void *data = buffer(&in, in.posted), *profile = NULL;
	int tag = (rank + ranks - 1) % ranks;

	*request = COMPLETION_OPTIONAL;
	check(net.recv(in.comm, 1, &data, &in.step_bytes, &tag, &in.region,
		       &profile, request));
	in.posted += !!*request;
}

/* Returns the bytes of the oldest message if that is done, and else -1. */
static int test_oldest(struct side *side)
{
	int done = 0, bytes = 0;

	if (side->finished < side->posted)
		check(net.test(side->requests[side->finished % STEPS], &done,
			       &bytes));
	side->finished += done;
	return done ? bytes : -1;
}

/* In values of four bytes: none, a full buffer, and some between. */
static size_t ring_count(uint64_t message)
{
	size_t most = out.step_bytes / 4;

	return message % 5 ? most >> (message % 5 - 1) * 5 : 0;
}

static void check_message(uint64_t message, int bytes)
{
	size_t count = ring_count(message);
	void *expected = must_alloc(count, 4);

	make_values(expected, (rank + ranks - 1) % ranks, message << 32, count,
		    NCCL_INT32, NCCL_SUM);
	if ((size_t)bytes != count * 4 ||
	    memcmp(buffer(&in, message), expected, bytes))
		errx(1, "rank %d: message %d is wrong", rank, (int)message);
	free(expected);
}

void ring_every_size(const struct options *options)
{
	open_ring(options);
	while (out.finished < RING_MESSAGES || in.finished < RING_MESSAGES) {
		int bytes;

		while (out.posted < RING_MESSAGES && has_room(&out)) {
			make_values(buffer(&out, out.posted), rank,
				    out.posted << 32, ring_count(out.posted),
				    NCCL_INT32, NCCL_SUM);
			post_send(ring_count(out.posted) * 4);
		}
		while (in.posted < RING_MESSAGES && has_room(&in))
			post_recv();
		bytes = test_oldest(&in);
		if (bytes >= 0)
			check_message(in.finished - 1, bytes);
		if (test_oldest(&out) < 0 && bytes < 0)
			usleep(200);
	}
	close_ring();
	puts("the ring's messages are right");
}

/* An empty message ends the stream. */
static void send_stream(const struct options *options)
{
	uint64_t began = ina_now_ns();
	bool more = true;

	while (more || out.finished < out.posted) {
		if (more && has_room(&out)) {
			more = goes_on(options, began);
			post_send(more ? out.step_bytes : 0);
		}
		if (test_oldest(&out) < 0)
			sched_yield();
	}
}

static void receive_stream(void)
{
	uint64_t began = ina_now_ns(), total = 0;
	int bytes;

	do {
		if (has_room(&in))
			post_recv();
		bytes = test_oldest(&in);
		if (bytes < 0)
			sched_yield();
		else
			total += bytes;
	} while (bytes);
	printf("%.2f Mbit/s\n", total * 8e3 / (ina_now_ns() - began));
}

void pair_stream(const struct options *options)
{
	if (ranks != 2)
		errx(2, "a pair has 2 ranks, not %d", ranks);
	open_ring(options);
	puts("connected");
	if (rank)
		receive_stream();
	else
		send_stream(options);
	close_ring();
}
