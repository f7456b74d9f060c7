// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Forming and leaving CollNet's job. If a connect fails, NCCL goes on without
 * CollNet, but it agrees on that only inside each host. So whatever fails on one
 * rank must fail the connect of all.
 */
#include <errno.h>
#include <limits.h>
#include <linux/ina.h>
#include <stdlib.h>

#include "coll.h"
#include "exchange.h"
#include "util/text.h"

#define JOIN_S 30UL

struct coll_listener {
	const struct device *device;
	struct tcp_listener *tcp; /* NULL after the connect */
};

static bool saves_nothing;

bool coll_saves_nothing(void)
{
	return __atomic_load_n(&saves_nothing, __ATOMIC_RELAXED);
}

/* A failure to listen travels in the handle: NCCL would hang after an error here. */
int coll_listen(int dev, void *handle, void **out)
{
	const struct device *device = plugin_device(dev);
	struct coll_listener *listener;
	struct tcp_listener *tcp;

	if (!device)
		return NCCL_INVALID_ARGUMENT;
	listener = malloc(sizeof(*listener));
	tcp = calloc(1, sizeof(*tcp));
	if (!listener || !tcp) {
		free(listener);
		free(tcp);
		return plugin_log(NCCL_SYSTEM_ERROR, "out of memory");
	}
	tcp_listen(tcp, device, handle);
	*listener = (struct coll_listener){ device, tcp };
	*out = listener;
	return NCCL_OK;
}

static void stop_listening(struct coll_listener *listener)
{
	if (listener->tcp)
		tcp_stop_listening(listener->tcp);
	free(listener->tcp);
	listener->tcp = NULL;
}

int coll_close_listen(void *listener)
{
	if (listener)
		stop_listening(listener);
	free(listener);
	return NCCL_OK;
}

/*
 * All ranks get the same handles, so all pass or all fail here. Leaves rank 0's
 * in @root.
 */
static int read_handles(void **handles, int size, struct tcp_handle *root,
			char *error)
{
	if (size > INA_RANKS_MAX)
		return ina_explain(
			error, -EINVAL,
			"there are %d hosts, and a job has at most %d", size,
			INA_RANKS_MAX);
	for (int rank = size - 1; rank >= 0; rank--) {
		if (tcp_read_handle(root, handles[rank]))
			return ina_explain(
				error, -EPROTO,
				"rank %d has another network plugin, or another version of this one; install the same on all hosts",
				rank);
		if (root->err)
			return ina_explain(error, -EIO,
					   "rank %d cannot listen: %s", rank,
					   strerror(-root->err));
	}
	return 0;
}

/* Twice what libina may spend between two steps of the exchange. */
static u32 exchange_timeout_ms(void)
{
	const char *timeout = ina_getenv("INA_TIMEOUT");
	unsigned long seconds = timeout ? strtoul(timeout, NULL, 10) : JOIN_S;

	return 2000 * (ina_min(seconds, JOIN_S - 1) + 1);
}

static int agree_on_gain(struct coll_job *job, struct exchange *ex)
{
	u8 mine, all[INA_RANKS_MAX], *without;
	struct ina_info info;
	int err;

	mine = !ina_get_info(job->ina, &info, sizeof(info)) &&
	       info.endpoints_up;
	err = exchange_gather(ex, &mine, all, sizeof(mine));
	if (err)
		return err;
	without = memchr(all, 0, ex->size);
	__atomic_store_n(&saves_nothing, without || ex->size < COLL_HOSTS_LEAST,
			 __ATOMIC_RELAXED);
	plugin_log(
		NCCL_OK, "CollNet on %s: rank %d of %d, %s", job->device->name,
		ex->rank, ex->size,
		ex->size < COLL_HOSTS_LEAST ?
			"no faster than a ring: too few hosts" :
		without ?
			"no faster than a ring: a host has no switch endpoint" :
			"with a switch endpoint");
	return 0;
}

static int join(struct coll_job *job, struct exchange *ex)
{
	struct ina_options options = {
		.rank = ex->rank,
		.size = ex->size,
		.exchange = exchange_gather,
		.exchange_arg = ex,
		.timeout_ms = JOIN_S * 1000,
		/* NCCL pads with stale values, which would set fixed point's scales. */
		.floats = INA_FLOATS_NATIVE,
		.ifname = job->device->name,
	};
	int err = ina_init_with(&job->ina, &options, sizeof(options));

	if (err && !*ex->error)
		ina_explain(ex->error, err, "%s", ina_last_error(NULL));
	if (err)
		return err;
	/* In NCCL a rank may be as late as it likes. A dead one is noticed anyway. */
	if (!ina_getenv("INA_TIMEOUT"))
		ina_set_timeout(job->ina, UINT_MAX);
	return agree_on_gain(job, ex);
}

int coll_connect(void **handles, int size, int rank, void *given, void **comm)
{
	struct coll_listener *listener = given;
	struct exchange ex = { .rank = rank,
			       .size = size,
			       .timeout_ms = exchange_timeout_ms() };
	struct coll_job *job;
	struct tcp_handle root;
	int err;

	*comm = NULL;
	if (rank < 0 || rank >= size || !listener->tcp)
		return plugin_log(NCCL_INVALID_ARGUMENT,
				  "cannot connect as rank %d of %d, or twice",
				  rank, size);
	job = calloc(1, sizeof(*job));
	if (!job) {
		coll_close_listen(listener);
		return plugin_log(NCCL_SYSTEM_ERROR, "out of memory");
	}
	job->device = listener->device;
	err = read_handles(handles, size, &root, ex.error);
	if (!err) {
		err = exchange_open(&ex, listener->tcp, &root, job->device) ?:
			      join(job, &ex);
		exchange_close(&ex);
	}
	if (err) {
		plugin_log(NCCL_SYSTEM_ERROR,
			   "cannot form a job for CollNet on %s: %s",
			   job->device->name, ex.error);
		/* NCCL never closes a listener whose connect has failed. */
		coll_close_listen(listener);
		ina_destroy(job->ina);
		free(job);
		return NCCL_SYSTEM_ERROR;
	}
	stop_listening(listener);
	pthread_mutex_init(&job->lock, NULL);
	pthread_cond_init(&job->ended, NULL);
	*comm = job;
	return NCCL_OK;
}

int coll_close(void *comm)
{
	struct coll_job *job = comm;
	struct ina_info info;

	if (!job)
		return NCCL_OK;
	if (!ina_get_info(job->ina, &info, sizeof(info)))
		plugin_log(
			NCCL_OK,
			"CollNet on %s: %llu calls, %llu of %llu fragments merged in a switch, %llu sent again, %llu switch failures",
			job->device->name, job->calls, info.counters.merged,
			info.counters.fragments, info.counters.resent,
			info.counters.endpoint_failures);
	ina_destroy(job->ina);
	coll_free_requests(job);
	pthread_cond_destroy(&job->ended);
	pthread_mutex_destroy(&job->lock);
	free(job);
	return NCCL_OK;
}
