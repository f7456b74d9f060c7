// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Slurm gives a job the same number of GPUs on each node, or divides them as it
 * likes. So an uneven placement is a heterogeneous job, with one component for
 * each number, and on hosts with several types for each choice of them.
 */
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/hostlist.h>
#include <plan/cluster/pools.h>

#include "job.h"
#include "sbatch.h"

#define PLAIN \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-=:,.+"

void sbatch_add(struct sbatch_advice *advice, char *argument)
{
	*plan_append(advice->arguments, advice->count) = argument;
}

/* The nodes are named, so a type is asked for only where a node has several. */
static char *gres_of(const struct cluster_node *host,
		     const struct place_job *job, const struct place_part *part)
{
	char *text = NULL;

	if (job->milli && host->shards_per_gpu)
		return must_format("shard:%u",
				   (job->milli * host->shards_per_gpu +
				    CLUSTER_MILLI - 1) /
					   CLUSTER_MILLI);
	for (u32 p = 0; host->pool_count > 1 && p < host->pool_count; p++) {
		const char *type = host->pools[p].type;
		u32 count = place_part_gpus(part, p);
		char *before = text;

		if (!count)
			continue;
		text = must_format("%s%sgpu:%s%s%u", before ?: "",
				   before ? "," : "", type ?: "",
				   type ? ":" : "", count);
		free(before);
	}
	return text ?: must_format("gpu:%u", part->gpus);
}

static void add_component(struct sbatch_advice *advice,
			  const struct place_job *job, const char *const *names,
			  u32 hosts, u32 gpus, const char *gres)
{
	char *list = hostlist_fold(names, hosts);

	if (advice->components++)
		sbatch_add(advice, plan_strdup(":"));
	if (job->partition)
		sbatch_add(advice,
			   must_format("--partition=%s", job->partition));
	sbatch_add(advice, must_format("--nodelist=%s", list));
	sbatch_add(advice, must_format("--nodes=%u", hosts));
	sbatch_add(advice, must_format("--ntasks-per-node=%u", gpus));
	sbatch_add(advice, must_format("--gres=%s", gres));
	if (job->cpus)
		sbatch_add(advice, must_format("--cpus-per-task=%.0f",
					       ceil(job->cpus)));
	if (job->memory_mib)
		sbatch_add(advice, must_format("--mem=%.0fM",
					       ceil(gpus * job->memory_mib)));
	free(list);
}

struct node_request {
	u32 host, gpus;
	char *gres;
};

/* The largest first. Those of one component are adjacent. */
static int by_component(const void *left, const void *right)
{
	const struct node_request *a = left, *b = right;

	return (int)(b->gpus - a->gpus)		?:
		       strcmp(a->gres, b->gres) ?:
						  (int)(a->host - b->host);
}

void sbatch_advise(const struct cluster *cluster, const struct place_job *job,
		   const struct placement *placement,
		   struct sbatch_advice *advice)
{
	u32 count = placement->cost.hosts, tasks = 0, hosts = 0;
	struct node_request *nodes = must_alloc(count, sizeof(*nodes));
	const char **names = must_alloc(count, sizeof(*names));
	u32 *next_task = must_alloc(cluster->hosts, sizeof(*next_task));

	*advice = (struct sbatch_advice){
		.task_ranks = must_alloc(job->gpus, sizeof(u32)),
	};
	for (u32 i = 0; i < count; i++) {
		const struct place_part *part = &placement->parts[i];

		nodes[i] = (struct node_request){
			part->host, part->gpus,
			gres_of(&cluster->nodes[part->host], job, part)
		};
	}
	qsort(nodes, count, sizeof(*nodes), by_component);
	for (u32 i = 0; i < count; i++) {
		const char *name = cluster->nodes[nodes[i].host].name;

		if (strpbrk(name, ",[]/ "))
			advice->odd_name = name;
		names[hosts++] = name;
		next_task[nodes[i].host] = tasks;
		tasks += nodes[i].gpus;
		if (i + 1 == count || nodes[i].gpus != nodes[i + 1].gpus ||
		    strcmp(nodes[i].gres, nodes[i + 1].gres) != 0) {
			add_component(advice, job, names, hosts, nodes[i].gpus,
				      nodes[i].gres);
			hosts = 0;
		}
		free(nodes[i].gres);
	}
	for (u32 rank = 0; rank < job->gpus; rank++)
		advice->task_ranks[next_task[placement->ranks[rank]]++] = rank;
	free(next_task);
	free(names);
	free(nodes);
}

static void quote(FILE *out, const char *word)
{
	if (*word && !word[strspn(word, PLAIN)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	fputc('\'', out);
}

char *sbatch_command(const char *program, const struct sbatch_advice *advice)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fputs(program, out);
	for (u32 i = 0; i < advice->count; i++) {
		fputc(' ', out);
		quote(out, advice->arguments[i]);
	}
	fclose(out);
	return text;
}

void sbatch_free(struct sbatch_advice *advice)
{
	for (u32 i = 0; i < advice->count; i++)
		free(advice->arguments[i]);
	free(advice->arguments);
	free(advice->task_ranks);
}
