// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* CollNet's collectives. A request of NCCL's is one or more of libina's. */
#include <errno.h>
#include <stdlib.h>

#include "coll.h"
#include "util/macros.h"

struct coll_request {
	struct coll_job *job;
	const void *send, *recv;
	size_t bytes;
	/* Under the job's lock. NCCL spins on @running, so it is also atomic. */
	u32 running;
	int err;

	LIST_ENTRY(coll_request) link;
};

/*
 * NCCL's minimum and maximum of floats ignore a NaN, and in libina's it wins. So
 * they stay with NCCL, as do those of unsigned types, which libina lacks.
 */
static const struct {
	enum ina_type type;
	u8 bytes;
	bool compares;
} types[] = {
	[NCCL_INT32] = { INA_INT32, 4, true },
	[NCCL_UINT32] = { INA_INT32, 4, false },
	[NCCL_INT64] = { INA_INT64, 8, true },
	[NCCL_UINT64] = { INA_INT64, 8, false },
	[NCCL_FLOAT16] = { INA_FLOAT16, 2, false },
	[NCCL_FLOAT32] = { INA_FLOAT32, 4, false },
	[NCCL_FLOAT64] = { INA_FLOAT64, 8, false },
	[NCCL_BFLOAT16] = { INA_BFLOAT16, 2, false },
};

static bool is_supported(int type, int op)
{
	if ((size_t)type >= ARRAY_SIZE(types) || !types[type].bytes)
		return false;
	return op == NCCL_SUM ||
	       (types[type].compares && (op == NCCL_MIN || op == NCCL_MAX));
}

int coll_supports(int type, int op, int *supported)
{
	*supported = is_supported(type, op);
	return NCCL_OK;
}

static int translate(struct ina_collective *call, int type, int op)
{
	if (!is_supported(type, op))
		return plugin_log(NCCL_INVALID_ARGUMENT,
				  "CollNet has no operation %d on type %d", op,
				  type);
	call->type = types[type].type;
	call->op = op == NCCL_MIN ? INA_MIN :
		   op == NCCL_MAX ? INA_MAX :
				    INA_SUM;
	return NCCL_OK;
}

/* A new request counts as running until submit(), however soon its collectives end. */
static struct coll_request *create(struct coll_job *job, const void *send,
				   const void *recv, size_t bytes)
{
	struct coll_request *request = malloc(sizeof(*request));

	if (!request)
		return NULL;
	*request = (struct coll_request){ .job = job,
					  .send = send,
					  .recv = recv,
					  .bytes = bytes,
					  .running = 1 };
	pthread_mutex_lock(&job->lock);
	LIST_INSERT_HEAD(&job->requests, request, link);
	job->calls++;
	pthread_mutex_unlock(&job->lock);
	return request;
}

static void end_one(void *arg, int err)
{
	struct coll_request *request = arg;
	struct coll_job *job = request->job;

	pthread_mutex_lock(&job->lock);
	request->err = request->err ?: err;
	__atomic_sub_fetch(&request->running, 1, __ATOMIC_RELEASE);
	pthread_cond_broadcast(&job->ended);
	pthread_mutex_unlock(&job->lock);
}

/* Aborts the job if the collective cannot begin: the other ranks would wait for it. */
static int start_one(struct coll_request *request, struct ina_collective call)
{
	struct ina_comm *ina = request->job->ina;
	int err;

	call.done = end_one;
	call.done_arg = request;
	__atomic_add_fetch(&request->running, 1, __ATOMIC_RELAXED);
	err = ina_start(ina, &call, sizeof(call), NULL);
	if (!err)
		return 0;
	if (err == -EINVAL || err == -ENOMEM) {
		plugin_log(NCCL_SYSTEM_ERROR, "cannot begin a collective: %s",
			   ina_last_error(ina));
		ina_abort(ina);
	}
	end_one(request, err);
	return err;
}

static int submit(struct coll_request *request, void **out)
{
	if (!request)
		return plugin_log(NCCL_SYSTEM_ERROR, "out of memory");
	end_one(request, 0);
	*out = request;
	return NCCL_OK;
}

int coll_allreduce(void *comm, void *send, void *recv, size_t count, int type,
		   int op, void *send_region, void *recv_region, void **out)
{
	struct ina_collective call = { .kind = INA_ALLREDUCE,
				       .send = send,
				       .recv = recv,
				       .count = count };
	int result = translate(&call, type, op);
	struct coll_request *request;

	*out = NULL;
	if (result)
		return result;
	if (count > PLUGIN_BYTES_MAX / types[type].bytes)
		return plugin_log(NCCL_INVALID_ARGUMENT,
				  "%zu values are more than %lu bytes", count,
				  PLUGIN_BYTES_MAX);
	request = create(comm, send, recv, count * types[type].bytes);
	if (request)
		start_one(request, call);
	return submit(request, out);
}

static int check_window(const struct coll_job *job, struct coll_window window,
			size_t unit)
{
	size_t all;

	if (!__builtin_mul_overflow(window.rank_bytes, ina_size(job->ina),
				    &all) &&
	    window.offset <= all && window.bytes <= all - window.offset &&
	    window.bytes <= PLUGIN_BYTES_MAX &&
	    !((window.rank_bytes | window.offset | window.bytes) % unit))
		return NCCL_OK;
	return plugin_log(
		NCCL_INVALID_ARGUMENT,
		"%zu bytes from %zu on are no window of %d times %zu bytes in values of %zu",
		window.bytes, window.offset, ina_size(job->ina),
		window.rank_bytes, unit);
}

static bool is_everything(const struct coll_job *job, struct coll_window window)
{
	return window.bytes == window.rank_bytes * ina_size(job->ina);
}

/* Takes the first rank's share off @window, and returns its bytes. */
static size_t next_share(struct coll_window *window, int *rank)
{
	size_t left = window->rank_bytes - window->offset % window->rank_bytes;
	size_t bytes = ina_min(window->bytes, left);

	*rank = window->offset / window->rank_bytes;
	window->offset += bytes;
	window->bytes -= bytes;
	return bytes;
}

static void broadcast_shares(struct coll_request *request, const void *own,
			     u8 *whole, struct coll_window window)
{
	struct ina_collective call = { .kind = INA_BROADCAST };

	for (int err = 0; !err && window.bytes; whole += call.count) {
		call.count = next_share(&window, &call.root);
		call.recv = whole;
		if (call.root == ina_rank(request->job->ina))
			memmove(whole, own, call.count);
		err = start_one(request, call);
	}
}

int coll_allgather(void *comm, const void *own, void *whole,
		   struct coll_window window, void **out)
{
	struct ina_collective call = { .kind = INA_ALLGATHER,
				       .send = own,
				       .recv = whole,
				       .count = window.rank_bytes };
	int result = check_window(comm, window, 1);
	struct coll_request *request;

	*out = NULL;
	if (result)
		return result;
	request = create(comm, own, whole, window.bytes);
	if (request && is_everything(comm, window))
		start_one(request, call);
	else if (request)
		broadcast_shares(request, own, whole, window);
	return submit(request, out);
}

static void reduce_shares(struct coll_request *request,
			  struct ina_collective call, struct coll_window window,
			  size_t unit)
{
	call.kind = INA_REDUCE;
	for (int err = 0; !err && window.bytes;) {
		size_t bytes = next_share(&window, &call.root);

		call.count = bytes / unit;
		err = start_one(request, call);
		call.send = (const u8 *)call.send + bytes;
	}
}

int coll_reduce_scatter(void *comm, const void *whole, void *own,
			struct coll_window window, int type, int op, void **out)
{
	struct ina_collective call = { .kind = INA_REDUCE_SCATTER,
				       .send = whole,
				       .recv = own };
	int result = translate(&call, type, op) ?:
			     check_window(comm, window, types[type].bytes);
	struct coll_request *request;

	*out = NULL;
	if (result)
		return result;
	call.count = window.rank_bytes / types[type].bytes;
	request = create(comm, whole, own, window.bytes);
	if (request && is_everything(comm, window))
		start_one(request, call);
	else if (request)
		reduce_shares(request, call, window, types[type].bytes);
	return submit(request, out);
}

static int report(const struct coll_job *job, int err)
{
	int result = NCCL_SYSTEM_ERROR;

	if (err == -EBADMSG)
		result = NCCL_INVALID_USAGE;
	else if (err == -EPIPE || err == -ETIMEDOUT || err == -ECONNABORTED)
		result = NCCL_REMOTE_ERROR;
	return plugin_log(result, "CollNet on %s failed: %s", job->device->name,
			  ina_last_error(job->ina));
}

/* A request that has failed stays until the close, and keeps giving its error. */
int coll_test(void *given, int *done, int *bytes)
{
	struct coll_request *request = given;
	struct coll_job *job = request->job;

	*done = false;
	if (__atomic_load_n(&request->running, __ATOMIC_ACQUIRE))
		return NCCL_OK;
	if (request->err)
		return report(job, request->err);
	*done = true;
	if (bytes)
		*bytes = request->bytes;
	pthread_mutex_lock(&job->lock);
	LIST_REMOVE(request, link);
	pthread_mutex_unlock(&job->lock);
	free(request);
	return NCCL_OK;
}

/* With the lock held. */
static bool is_in_use(const struct coll_job *job, const struct region *region)
{
	const struct coll_request *request;

	LIST_FOREACH(request, &job->requests, link)
		if (request->running && (region_holds(region, request->send) ||
					 region_holds(region, request->recv)))
			return true;
	return false;
}

/* When NCCL aborts, it frees buffers with requests in flight, and closes later. */
int coll_deregister(void *comm, void *region)
{
	struct coll_job *job = comm;

	pthread_mutex_lock(&job->lock);
	if (is_in_use(job, region)) {
		pthread_mutex_unlock(&job->lock);
		ina_abort(job->ina);
		pthread_mutex_lock(&job->lock);
	}
	while (is_in_use(job, region))
		pthread_cond_wait(&job->ended, &job->lock);
	pthread_mutex_unlock(&job->lock);
	free(region);
	return NCCL_OK;
}

void coll_free_requests(struct coll_job *job)
{
	struct coll_request *request = LIST_FIRST(&job->requests), *next;

	for (; request; request = next) {
		next = LIST_NEXT(request, link);
		free(request);
	}
}
