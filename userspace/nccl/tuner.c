// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The tuner picks CollNet where a host then sends fewer bytes, and avoids it
 * elsewhere. NCCL's own model takes CollNet for the fastest with small calls, and
 * often for no faster than a ring with large ones. With ina it is the reverse.
 *
 * All ranks must choose alike, and most of them have no job to ask. So a choice
 * depends only on the call and the number of hosts. That a job has no switch
 * reaches them all another way: after the connect, NCCL asks which reductions
 * CollNet has, and takes those that every rank affirms.
 */
#include "coll.h"
#include "tuner.h"
#include "util/text.h"

/* NCCL pads what it gives CollNet to whole chunks, of at least this size. */
#define CHUNK_BYTES (32 << 10)

int tuner_supports(int type, int op, int *supported)
{
	bool asked_for = strcasestr(ina_getenv("NCCL_ALGO") ?: "", "collnet");

	*supported = false;
	if (coll_saves_nothing() && !asked_for)
		return NCCL_OK;
	return coll_supports(type, op, supported);
}

/*
 * Of an allreduce of M bytes, each of n hosts sends 2M(n - 1)/n in a ring, and M
 * and the padding through a switch. Other collectives send the same either way.
 */
static bool gains(size_t hosts, int collective, size_t bytes)
{
	return collective == NCCL_ALLREDUCE && hosts >= COLL_HOSTS_LEAST &&
	       bytes > CHUNK_BYTES * hosts / (hosts - 2);
}

static bool uses_collnet(int algorithm)
{
	return algorithm == NCCL_COLLNET_DIRECT ||
	       algorithm == NCCL_COLLNET_CHAIN ||
	       algorithm == NCCL_NVLINK_SHARP;
}

/* The context is the number of hosts. */
static int init_v2(size_t ranks, size_t hosts, nccl_logger logger,
		   void **context)
{
	*context = (void *)hosts;
	return NCCL_OK;
}

static int init_v5(void **context, uint64_t id, size_t ranks, size_t hosts,
		   nccl_logger logger, void *domains, void *constants)
{
	return init_v2(ranks, hosts, logger, context);
}

static int finalize(void *context)
{
	return NCCL_OK;
}

/* Version 2 can only pick an algorithm, and its pick would override NCCL_ALGO. */
static int choose_v2(void *context, int collective, size_t bytes,
		     int has_collnet, int has_nvls, int calls, int *algorithm,
		     int *protocol, int *channels)
{
	if (has_collnet && gains((size_t)context, collective, bytes) &&
	    !ina_getenv("NCCL_ALGO")) {
		*algorithm = NCCL_COLLNET_CHAIN;
		*protocol = NCCL_SIMPLE;
	}
	return NCCL_OK;
}

/*
 * Makes the worse kind of algorithms cost more than the best of the other. It must
 * not rule them out: NCCL 2.32 takes a tuner's negative cost for the lowest.
 */
static int choose_v3(void *context, int collective, size_t bytes, int calls,
		     float **table, int algorithms, int protocols,
		     int *channels)
{
	bool collnet = gains((size_t)context, collective, bytes);
	float *costs = (float *)table, best = NCCL_RULED_OUT;

	if ((size_t)context < 2)
		return NCCL_OK;
	for (int i = 0; i < algorithms * protocols; i++)
		if (uses_collnet(i / protocols) == collnet && costs[i] >= 0 &&
		    (best < 0 || costs[i] < best))
			best = costs[i];
	for (int i = 0; best >= 0 && i < algorithms * protocols; i++)
		if (uses_collnet(i / protocols) != collnet && costs[i] >= 0)
			costs[i] += 2 * best + 1;
	return NCCL_OK;
}

static int choose_v4(void *context, int collective, size_t bytes, int calls,
		     float **table, int algorithms, int protocols,
		     int registered, int *channels)
{
	return choose_v3(context, collective, bytes, calls, table, algorithms,
			 protocols, channels);
}

#define TUNER(version, init_version, choose_version)                      \
	const struct nccl_tuner_##version ncclTunerPlugin_##version = {   \
		.name = PLUGIN_NAME,                                      \
		.init = init_##init_version,                              \
		.choose = choose_##choose_version,                        \
		.finalize = finalize,                                     \
	}

TUNER(v2, v2, v2);
TUNER(v3, v2, v3);
TUNER(v4, v2, v4);
TUNER(v5, v5, v4);
TUNER(v6, v5, v4);
