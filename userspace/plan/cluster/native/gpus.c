// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The keys "gpu_types" and "free_shares" of a host in ina's own file. */
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/pools.h>

#include "gpus.h"

static json_t *member(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	return json_is_null(value) ? NULL : value;
}

/* Without "free_gpus" in @object, the shared GPUs come out of the free ones. */
static int read_shares(struct cluster_reader *reader, const char *host,
		       const json_t *object, struct cluster_pool *pool)
{
	const json_t *list = member(object, "free_shares");
	size_t count = json_array_size(list);
	bool good = json_is_array(list);

	if (!list)
		return 0;
	if (count + (member(object, "free_gpus") ? pool->free : 0) > pool->gpus)
		return reader_fail(
			reader,
			"%s: free_shares and free_gpus together are more than its gpus",
			host);
	pool->free = ina_min(pool->free, pool->gpus - count);
	pool->share_count = 0;
	for (size_t i = 0; good && i < count; i++) {
		double milli =
			floor(json_number_value(json_array_get(list, i)) *
				      CLUSTER_MILLI +
			      1e-6);

		good = milli >= 1 && milli < CLUSTER_MILLI;
		if (good)
			*plan_append(pool->shares, pool->share_count) = milli;
	}
	return good ? 0 :
		      reader_fail(
			      reader,
			      "%s: free_shares must be a list of numbers from 0.001 to 0.999",
			      host);
}

static bool is_count(double number, double least, double most)
{
	return number >= least && number <= most && number == floor(number);
}

static int read_pool(struct cluster_reader *reader, struct cluster_node *host,
		     json_t *object)
{
	double gpus, free_gpus = NAN;
	const char *type = NULL;
	json_t *shares, *comment;
	json_error_t fault;
	int err;

	if (json_unpack_ex(object, &fault, JSON_STRICT, "{s?s,s:F,s?F,s?o,s?o}",
			   "gpu_type", &type, "gpus", &gpus, "free_gpus",
			   &free_gpus, "free_shares", &shares, "comment",
			   &comment))
		return reader_fail(reader, "%s: in gpu_types: %s", host->name,
				   fault.text);
	free_gpus = isnan(free_gpus) ? gpus : free_gpus;
	if (!is_count(gpus, 1, CLUSTER_GPUS_MAX) ||
	    !is_count(free_gpus, 0, gpus) || pools_find(host, type))
		return reader_fail(
			reader,
			"%s: each of gpu_types needs a gpu_type of its own, whole numbers of gpus from 1 to %d, and no more free_gpus",
			host->name, CLUSTER_GPUS_MAX);
	err = reader_add_gpus(reader, host, type, gpus);
	if (err)
		return err;
	pools_find(host, type)->free = free_gpus;
	return read_shares(reader, host->name, object, pools_find(host, type));
}

static int read_pools(struct cluster_reader *reader, struct cluster_node *host,
		      const json_t *object)
{
	const json_t *list = member(object, "gpu_types");
	u32 gpus = host->gpus, free_gpus = host->free_gpus;
	int err = 0;

	if (!json_is_array(list) || member(object, "gpu_type") ||
	    member(object, "free_shares"))
		return reader_fail(
			reader,
			"%s: gpu_types must be a list, with gpu_type and free_shares inside it",
			host->name);
	cluster_free_pools(host);
	pools_sum(host);
	for (size_t i = 0; !err && i < json_array_size(list); i++)
		err = read_pool(reader, host, json_array_get(list, i));
	pools_sum(host);
	if (!err &&
	    ((member(object, "gpus") && gpus != host->gpus) ||
	     (member(object, "free_gpus") && free_gpus != host->free_gpus)))
		return reader_fail(
			reader,
			"%s: gpu_types add up to %u gpus and %u free_gpus, and the host has others",
			host->name, host->gpus, host->free_gpus);
	return err;
}

/* A later file may have changed a host's GPU totals or type. Makes its pools agree. */
static void follow_totals(struct cluster_node *host, bool retyped)
{
	int gpus = host->gpus, more = host->free_gpus;

	if (host->pool_count == 1) {
		host->pools->gpus = host->gpus;
		free(host->pools->type);
		host->pools->type =
			host->gpu_type ? plan_strdup(host->gpu_type) : NULL;
	}
	for (u32 i = 0; i < host->pool_count; i++) {
		gpus -= host->pools[i].gpus;
		more -= host->pools[i].free;
	}
	if (!host->gpus || (host->pool_count > 1 && (gpus || retyped)))
		cluster_free_pools(host);
	for (u32 i = 0; i < host->pool_count; i++) {
		struct cluster_pool *pool = &host->pools[i];
		int change = fmin(fmax(more, -(double)pool->free),
				  (double)pool->gpus - pool->free);

		pool->free += change;
		more -= change;
		pool->share_count =
			ina_min(pool->share_count, pool->gpus - pool->free);
	}
}

int native_read_gpus(struct cluster_reader *reader, struct cluster_node *host,
		     const json_t *object)
{
	int err;

	if (member(object, "gpu_types"))
		return read_pools(reader, host, object);
	follow_totals(host, member(object, "gpu_type"));
	if (!member(object, "free_shares"))
		return 0;
	if (cluster_pool_count(host) != 1)
		return reader_fail(
			reader,
			"%s: free_shares needs gpus of one type; with several, it goes inside gpu_types",
			host->name);
	if (!host->pool_count) {
		struct cluster_pool pool = cluster_pool(host, 0);

		pool.type = pool.type ? plan_strdup(pool.type) : NULL;
		*plan_append(host->pools, host->pool_count) = pool;
	}
	err = read_shares(reader, host->name, object, host->pools);
	pools_sum(host);
	return err;
}

static void write_shares(json_t *object, const struct cluster_pool *pool)
{
	json_t *list = json_array();

	for (u32 i = 0; i < pool->share_count; i++)
		if (pool->shares[i])
			json_array_append_new(
				list, json_real((double)pool->shares[i] /
						CLUSTER_MILLI));
	if (json_array_size(list))
		json_object_set(object, "free_shares", list);
	json_decref(list);
}

void native_write_gpus(json_t *object, const struct cluster_node *host)
{
	json_t *list;

	if (host->pool_count == 1)
		write_shares(object, host->pools);
	if (host->pool_count < 2)
		return;
	list = json_array();
	for (u32 i = 0; i < host->pool_count; i++) {
		const struct cluster_pool *pool = &host->pools[i];
		json_t *entry = json_pack("{s:s*,s:i}", "gpu_type", pool->type,
					  "gpus", pool->gpus);

		if (pool->free < pool->gpus)
			json_object_set_new(entry, "free_gpus",
					    json_integer(pool->free));
		write_shares(entry, pool);
		json_array_append_new(list, entry);
	}
	json_object_set_new(object, "gpu_types", list);
}
