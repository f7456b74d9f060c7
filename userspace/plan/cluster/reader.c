// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <util/display.h>

#include "pools.h"
#include "reader.h"

/* Bounds the time that a file of many large host lists can take. */
#define EXPANDED_MAX (16 * HOSTLIST_MAX)
#define NAMES_SHOWN 200

int reader_fail(struct cluster_reader *reader, const char *format, ...)
{
	va_list args;
	char *cause;

	va_start(args, format);
	cause = must_vformat(format, args);
	va_end(args);
	plan_explain(reader->error, 0, "%s%s%.0u: %s", reader->path,
		     reader->line ? ":" : "", reader->line, cause);
	free(cause);
	return -EINVAL;
}

int reader_expand(struct cluster_reader *reader, const char *text,
		  struct hostlist *list)
{
	if (hostlist_expand(text ?: "", list, reader->error))
		return reader_fail(reader, "%s", reader->error);
	reader->expanded += list->count;
	if (reader->expanded <= EXPANDED_MAX)
		return 0;
	hostlist_free(list);
	return reader_fail(
		reader,
		"the host lists have more than the limit of %d names in all",
		EXPANDED_MAX);
}

int reader_node(struct cluster_reader *reader, const char *name, bool is_switch,
		u32 *node)
{
	struct cluster *cluster = reader->cluster;

	*node = cluster_find(cluster, name);
	if (*node != CLUSTER_NONE &&
	    cluster->nodes[*node].is_switch != is_switch)
		return reader_fail(reader, "%s is both a host and a switch",
				   name);
	if (*node != CLUSTER_NONE)
		return 0;
	if (!*name || strlen(name) > HOSTLIST_NAME_MAX ||
	    !ina_is_displayable(name))
		return reader_fail(
			reader,
			"the name '%.64s' is not 1 to %d bytes of printable UTF-8",
			name, HOSTLIST_NAME_MAX);
	if (cluster->node_count == CLUSTER_NODES_MAX)
		return reader_fail(
			reader, "more than the limit of %d hosts and switches",
			CLUSTER_NODES_MAX);
	*node = cluster_add_node(cluster, name, is_switch);
	return 0;
}

int reader_add_link(struct cluster_reader *reader, u32 a, u32 b, u32 *link)
{
	struct cluster *cluster = reader->cluster;

	*link = cluster_find_link(cluster, a, b);
	if (*link != CLUSTER_NONE)
		return 0;
	if (a == b)
		return reader_fail(reader, "%s is linked to itself, a loop",
				   cluster->nodes[a].name);
	if (cluster->link_count == CLUSTER_LINKS_MAX)
		return reader_fail(reader, "more than the limit of %d links",
				   CLUSTER_LINKS_MAX);
	*link = cluster_add_link(cluster, a, b, INFINITY);
	return 0;
}

int reader_number(struct cluster_reader *reader, const char *key,
		  const char *text, double most, double *number)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;

	*number = strtod(text, &end);
	if (digits && end == text + digits && !*end && *number <= most)
		return 0;
	return reader_fail(reader, "%s is '%.64s', not a number from 0 to %.0f",
			   key, text, most);
}

int reader_set_text(struct cluster_reader *reader, const char *key,
		    char **field, const char *text)
{
	if (text &&
	    (strlen(text) > HOSTLIST_NAME_MAX || !ina_is_displayable(text)))
		return reader_fail(
			reader, "%s is not printable UTF-8 of up to %d bytes",
			key, HOSTLIST_NAME_MAX);
	free(*field);
	*field = text && *text ? plan_strdup(text) : NULL;
	return 0;
}

int reader_add_gpus(struct cluster_reader *reader, struct cluster_node *host,
		    const char *type, u32 count)
{
	struct cluster_pool *pool = pools_find(host, type);
	int err = 0;

	if (!count)
		return 0;
	if (host->gpus + count > CLUSTER_GPUS_MAX)
		return reader_fail(reader, "a node has more than %d GPUs",
				   CLUSTER_GPUS_MAX);
	if (!pool && host->pool_count == CLUSTER_POOLS_MAX)
		return reader_fail(reader,
				   "a node has more than %d types of GPU",
				   CLUSTER_POOLS_MAX);
	if (!pool) {
		pool = plan_append(host->pools, host->pool_count);
		err = reader_set_text(reader, "the GPU type", &pool->type,
				      type);
	}
	pool->gpus += count;
	pool->free += count;
	pools_sum(host);
	return err;
}

void reader_assume_for_nodes(struct cluster_reader *reader, const char *text,
			     const bool *chosen)
{
	struct cluster *cluster = reader->cluster;
	const char **names = must_alloc(cluster->node_count, sizeof(*names));
	u32 count = 0;
	size_t shown;
	char *list;

	for (u32 i = 0; i < cluster->node_count; i++)
		if (chosen[i])
			names[count++] = cluster->nodes[i].name;
	list = hostlist_fold(names, count);
	for (shown = strnlen(list, NAMES_SHOWN); (list[shown] & 0xc0) == 0x80;)
		shown++;
	if (count)
		cluster_assume(cluster, "%s: %.*s%s", text, (int)shown, list,
			       list[shown] ? "..." : "");
	free(list);
	free(names);
}
