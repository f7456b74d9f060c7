// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Slurm's lists of generic resources, and of numbers. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include <plan/cluster/pools.h>

#include "gres.h"

/* What follows "gpu": [:type][:no_consume][:count] */
static int read_gpu(struct cluster_reader *reader, char *fields,
		    struct cluster_node *host)
{
	const char *type = NULL;
	double count = 1;
	int err = 0;

	while (fields) {
		const char *field = strsep(&fields, ":");

		/* A type may begin with a digit, as 1g.5gb and 2080ti do. */
		if (!fields && (type || !field[strspn(field, "0123456789-")]) &&
		    strcmp(field, "no_consume") != 0)
			err = reader_number(reader, "the GPU count in Gres",
					    field, CLUSTER_GPUS_MAX, &count);
		else if (strcmp(field, "no_consume") != 0)
			type = field;
	}
	if (!err && count != (u32)count)
		err = reader_fail(
			reader,
			"the GPU count in Gres is %g, not a whole number",
			count);
	return err ?: reader_add_gpus(reader, host, type, count);
}

/* Removes "(S:0-1)" and "(IDX:0,2)", whose commas do not separate items. */
static void cut_parentheses(char *text)
{
	char *to = text;
	int depth = 0;

	for (char *c = text; *c; c++) {
		depth += *c == '(';
		if (!depth)
			*to++ = *c;
		depth -= depth && *c == ')';
	}
	*to = '\0';
}

int slurm_read_gres(struct cluster_reader *reader, const char *gres,
		    struct cluster_node *host)
{
	char *copy = plan_strdup(gres), *rest = copy;
	double shards = 0;
	int err = 0;

	cluster_free_pools(host);
	pools_sum(host);
	cut_parentheses(copy);
	while (!err && rest) {
		char *item = strsep(&rest, ","), *count = strrchr(item, ':');
		const char *name = strsep(&item, ":");

		if (!strcasecmp(name, "gpu"))
			err = read_gpu(reader, item, host);
		else if (!strcasecmp(name, "shard") && count)
			shards += strtoul(count + 1, NULL, 10);
	}
	/* Gres does not say how several types divide the shards. */
	host->shards_per_gpu = host->pool_count == 1 ? fmin(shards / host->gpus,
							    CLUSTER_GPUS_MAX) :
						       0;
	free(copy);
	return err;
}

int slurm_count_gpus(struct cluster_reader *reader, const char *gres, u32 *gpus)
{
	struct cluster_node host = {};
	int err = slurm_read_gres(reader, gres, &host);

	*gpus = host.gpus;
	cluster_free_pools(&host);
	free(host.gpu_type);
	return err;
}

/* If @type is unknown, any of the host's may be meant, so every pool loses @count. */
static void take_gpus(struct cluster_node *host, const char *type, u32 count)
{
	struct cluster_pool *pool = pools_find(host, type);

	for (u32 i = 0; i < host->pool_count; i++)
		if (!pool || pool == &host->pools[i])
			pool_take(&host->pools[i], count);
}

/*
 * @item is such as "shard:a100:3(2/4,0/4,1/4)". Older releases give only the
 * total, which takes one GPU at least.
 */
static void take_shared(struct cluster_node *host, const char *item)
{
	const char *end = item + strcspn(item, ",("), *c;
	const char *second = strchr(item, ':') + 1;
	char *type = must(strndup(second, strcspn(second, ":,")));
	bool shards = *item == 's' && host->shards_per_gpu;

	if (!strncmp(end, "(null):", 7))
		end += 1 + strcspn(end + 1, ",(");
	c = end;
	if (*c != '(' || !strncmp(c, "(IDX", 4)) {
		take_gpus(host, type,
			  !!strtoul((char *)memrchr(item, ':', end - item) + 1,
				    NULL, 10));
		c = "";
	}
	for (; *c == '(' || *c == ','; c += 1 + strcspn(c + 1, ",)")) {
		u32 all = host->shards_per_gpu;
		u32 used = ina_min(strtoul(c + 1, NULL, 10), all ?: 1);

		if (used && shards)
			pool_share(host->pools,
				   CLUSTER_MILLI * (all - used) / all);
		else if (used)
			take_gpus(host, type, 1);
	}
	free(type);
}

int slurm_take_gres(struct cluster_reader *reader, const char *gres_used,
		    struct cluster_node *host)
{
	struct cluster_node used = {};
	int err = slurm_read_gres(reader, gres_used, &used);

	for (u32 i = 0; i < used.pool_count; i++)
		take_gpus(host, used.pools[i].type, used.pools[i].gpus);
	for (const char *c = gres_used; c;) {
		if (!strncmp(c, "shard:", 6) || !strncmp(c, "mps:", 4))
			take_shared(host, c);
		c += strcspn(c, ",(");
		c = *c == '(' ? strchr(c, ')') : *c ? c + 1 : NULL;
	}
	cluster_free_pools(&used);
	free(used.gpu_type);
	return err;
}

static u32 tres_count(const char *tres, const char *type)
{
	char *key = must_format("gres/gpu%s%s=", type ? ":" : "", type ?: "");
	const char *found = strcasestr(tres, key);
	u32 count = found ? ina_min(strtoul(found + strlen(key), NULL, 10),
				    CLUSTER_GPUS_MAX) :
			    0;

	free(key);
	return count;
}

void slurm_take_tres(const char *tres, struct cluster_node *host)
{
	u32 untyped = tres_count(tres, NULL);

	for (u32 i = 0; i < host->pool_count; i++) {
		struct cluster_pool *pool = &host->pools[i];
		u32 count = pool->type ? tres_count(tres, pool->type) : 0;

		pool_take(pool, count);
		untyped -= ina_min(count, untyped);
	}
	for (u32 i = 0; i < host->pool_count; i++)
		pool_take(&host->pools[i], untyped);
}

double slurm_count_ids(const char *ids)
{
	double count = 0;

	for (char *end; ids; ids = *end == ',' ? end + 1 : NULL) {
		unsigned long first = strtoul(ids, &end, 10), last = first;

		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		count += last >= first ? last - first + 1 : 0;
	}
	return count;
}
