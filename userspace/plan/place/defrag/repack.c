// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "repack.h"

static void give(struct bin *bin, const struct running_part *part, int sign)
{
	bin->gpus += sign * part->gpus;
	bin->cpus += sign * part->cpus;
	bin->memory_mib += sign * part->memory_mib;
}

static u32 number_type(json_t *types, const char *type)
{
	if (!json_object_get(types, type))
		json_object_set_new_nocheck(
			types, type, json_integer(json_object_size(types)));
	return json_integer_value(json_object_get(types, type));
}

/*
 * The cluster's free amounts may or may not include the running jobs, so the
 * lower of the two counts holds.
 */
static void apply_cluster_state(struct bin *bin,
				const struct cluster_node *node)
{
	bin->fixed |= node->drained || !node->gpus ||
		      node->free_gpus < bin->gpus ||
		      (node->pool_count > 1 && bin->job_count);
	bin->closed = node->drained;
	bin->gpus = ina_min(bin->gpus, node->free_gpus);
	bin->cpus = fmin(bin->cpus, node->free_cpus);
	bin->memory_mib = fmin(bin->memory_mib, node->free_memory_mib);
}

void repack_init(struct repack *repack, const struct cluster *cluster,
		 const struct running_jobs *running)
{
	struct bin *bins = must_alloc(cluster->hosts, sizeof(*bins));
	json_t *types = json_object();
	size_t parts = 0;

	*repack = (struct repack){
		.cluster = cluster,
		.running = running,
		.bins = bins,
		.evictions = must_alloc(running->count, sizeof(u32)),
		.to = must_alloc(running->count, sizeof(u32 *)),
	};
	for (u32 i = 0; i < cluster->hosts; i++) {
		const struct cluster_node *node = &cluster->nodes[i];

		bins[i].gpus = node->gpus;
		bins[i].cpus = node->cpus;
		bins[i].memory_mib = node->memory_mib;
		/*
		 * On a host with several types a job's type is unknown, so no
		 * other host matches.
		 */
		bins[i].type = node->pool_count > 1 ?
				       cluster->hosts + i :
				       number_type(types, node->gpu_type ?: "");
	}
	for (u32 i = 0; i < running->count; i++) {
		const struct running_job *job = &running->jobs[i];

		repack->to[i] = must_alloc(job->count, sizeof(u32));
		parts += job->count;
		for (u32 j = 0; j < job->count; j++) {
			struct bin *bin = &bins[job->parts[j].host];

			give(bin, &job->parts[j], -1);
			*plan_append(bin->jobs, bin->job_count) = i;
			bin->fixed |= job->pinned;
			bin->weight += 1.0 / job->count;
		}
	}
	for (u32 i = 0; i < cluster->hosts; i++)
		apply_cluster_state(&bins[i], &cluster->nodes[i]);
	repack->items = must_alloc(parts, sizeof(*repack->items));
	json_decref(types);
}

void repack_free(struct repack *repack)
{
	for (u32 i = 0; i < repack->cluster->hosts; i++)
		free(repack->bins[i].jobs);
	for (u32 i = 0; i < repack->running->count; i++)
		free(repack->to[i]);
	free(repack->items);
	free(repack->to);
	free(repack->evictions);
	free(repack->bins);
}

void repack_evict(struct repack *repack, u32 index, int change)
{
	const struct running_job *job = &repack->running->jobs[index];

	if (repack->evictions[index] == (change < 0)) {
		repack->moves += change;
		for (u32 i = 0; i < job->count; i++)
			give(&repack->bins[job->parts[i].host], &job->parts[i],
			     change);
	}
	repack->evictions[index] += change;
}

static bool holds(const struct repack *repack, u32 host,
		  const struct item *item)
{
	const struct cluster_node *nodes = repack->cluster->nodes;
	const struct bin *bin = &repack->bins[host];
	const u32 *to = repack->to[item->job];

	if (bin->closed || bin->gpus < item->needs->gpus ||
	    bin->type != repack->bins[item->needs->host].type ||
	    bin->cpus + 1e-6 < item->needs->cpus ||
	    bin->memory_mib + 1e-6 < item->needs->memory_mib)
		return false;
	for (u32 i = 0; i < repack->running->jobs[item->job].count; i++)
		if (to[i] != CLUSTER_NONE &&
		    (to[i] == host ||
		     (nodes[to[i]].island != nodes[host].island &&
		      nodes[host].link_count)))
			return false;
	return true;
}

/* Bins are tried in this order: the tightest, the part's own, its rack's. */
static u64 rank_bin(const struct repack *repack, u32 host,
		    const struct item *item)
{
	const struct cluster_node *nodes = repack->cluster->nodes;
	u32 from = item->needs->host;
	u64 distance = (host != from) + (nodes[host].rack != nodes[from].rack);

	return (u64)repack->bins[host].gpus << 34 | distance << 32 | host;
}

static bool are_alike(const struct repack *repack, u32 left, u32 right)
{
	const struct bin *a = &repack->bins[left], *b = &repack->bins[right];

	return !repack->spanning && a->gpus == b->gpus && a->cpus == b->cpus &&
	       a->memory_mib == b->memory_mib;
}

/* The bin to try after @last, or CLUSTER_NONE. */
static u32 next_bin(struct repack *repack, const struct item *item, u32 last)
{
	u64 after = last == CLUSTER_NONE ? 0 : rank_bin(repack, last, item);
	u64 best = ~0ULL;

	repack->work -= repack->cluster->hosts;
	for (u32 host = 0; host < repack->cluster->hosts; host++) {
		u64 rank;

		if (!holds(repack, host, item))
			continue;
		rank = rank_bin(repack, host, item);
		if (rank > after && rank < best &&
		    (last == CLUSTER_NONE || !are_alike(repack, host, last)))
			best = rank;
	}
	return best;
}

static int largest_first(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return (int)(b->needs->gpus - a->needs->gpus) ?:
		       (int)(a->job - b->job)	      ?:
							(int)(a->part - b->part);
}

static void list_items(struct repack *repack)
{
	repack->item_count = 0;
	repack->spanning = false;
	repack->work -= repack->running->count;
	for (u32 i = 0; i < repack->running->count; i++) {
		const struct running_job *job = &repack->running->jobs[i];

		for (u32 j = 0; repack->evictions[i] && j < job->count; j++) {
			repack->items[repack->item_count++] =
				(struct item){ i, j, &job->parts[j] };
			repack->to[i][j] = CLUSTER_NONE;
			repack->spanning |= j;
		}
	}
	repack->work -= 16L * repack->item_count;
	qsort(repack->items, repack->item_count, sizeof(*repack->items),
	      largest_first);
}

/* Takes the item out of its bin, if it is in one, and returns that. */
static u32 take_back(struct repack *repack, const struct item *item)
{
	u32 host = repack->to[item->job][item->part];

	if (host != CLUSTER_NONE)
		give(&repack->bins[host], item->needs, 1);
	return host;
}

bool repack_fits(struct repack *repack, bool backtrack)
{
	u32 placed = 0;
	bool fits;

	list_items(repack);
	while (placed < repack->item_count) {
		const struct item *item = &repack->items[placed];
		u32 *to = &repack->to[item->job][item->part];
		u32 last = take_back(repack, item);

		*to = CLUSTER_NONE;
		*to = next_bin(repack, item, last);
		if (*to != CLUSTER_NONE) {
			give(&repack->bins[*to], item->needs, -1);
			placed++;
		} else if (backtrack && placed && repack->work > 0) {
			placed--;
		} else {
			break;
		}
	}
	fits = placed == repack->item_count;
	while (placed)
		take_back(repack, &repack->items[--placed]);
	return fits;
}
