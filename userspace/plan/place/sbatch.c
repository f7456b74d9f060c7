// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Slurm gives a job the same number of GPUs on each node, or divides them as it
 * likes. So an uneven placement is a heterogeneous job, with one component for
 * each number.
 */
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/hostlist.h>

#include "sbatch.h"

#define PLAIN \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-=:,.+"

void sbatch_add(struct sbatch_advice *advice, char *argument)
{
	*plan_append(advice->arguments, advice->count) = argument;
}

/* The nodes are named, and each has one type, so none need be asked for. */
static void add_component(struct sbatch_advice *advice,
			  const struct place_job *job, const char *const *names,
			  u32 hosts, u32 gpus)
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
	sbatch_add(advice, must_format("--gres=gpu:%u", gpus));
	if (job->cpus)
		sbatch_add(advice, must_format("--cpus-per-task=%.0f",
					       ceil(job->cpus)));
	if (job->memory_mib)
		sbatch_add(advice, must_format("--mem=%.0fM",
					       ceil(gpus * job->memory_mib)));
	free(list);
}

void sbatch_advise(const struct cluster *cluster, const struct place_job *job,
		   const struct placement *placement,
		   struct sbatch_advice *advice)
{
	const char **names = must_alloc(placement->cost.hosts, sizeof(*names));
	u32 *next_task = must_alloc(cluster->hosts, sizeof(*next_task));
	u32 tasks = 0;

	*advice = (struct sbatch_advice){
		.task_ranks = must_alloc(job->gpus, sizeof(u32)),
	};
	for (u32 gpus = CLUSTER_GPUS_MAX; tasks < job->gpus; gpus--) {
		u32 hosts = 0;

		for (u32 i = 0; i < placement->cost.hosts; i++) {
			const struct place_part *part = &placement->parts[i];
			const char *name = cluster->nodes[part->host].name;

			if (part->gpus != gpus)
				continue;
			if (strpbrk(name, ",[]/ "))
				advice->odd_name = name;
			names[hosts++] = name;
			next_task[part->host] = tasks;
			tasks += gpus;
		}
		if (hosts)
			add_component(advice, job, names, hosts, gpus);
	}
	for (u32 rank = 0; rank < job->gpus; rank++)
		advice->task_ranks[next_task[placement->ranks[rank]]++] = rank;
	free(next_task);
	free(names);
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
