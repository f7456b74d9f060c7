// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "slurm.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define DIGITS_MAX 18
#define HOSTS_MAX 131072

/*
 * An iterator over a list of hosts as Slurm prints it, with at most one bracket
 * in an item.
 */
struct walk {
	const char *item;
	const char *range; /* the next in the item's bracket, or NULL */
	u64 number, last;
	int width; /* 0: no range is under way */
};

/* The hosts of a job step. Each runs a task, so there are at most INA_RANKS_MAX. */
struct step {
	char host[INA_RANKS_MAX][INA_HOSTNAME_BYTES];
	u32 count;
};

static bool begin_range(struct walk *walk)
{
	size_t width = strspn(walk->range, DIGITS);
	char *end;

	if (!width || width > DIGITS_MAX)
		return false;
	walk->width = width;
	walk->number = walk->last = strtoull(walk->range, &end, 10);
	if (*end == '-')
		walk->last = strtoull(end + 1, &end, 10);
	walk->range = end + (*end == ',');
	return true;
}

static bool next_host(struct walk *walk, char host[INA_HOSTNAME_BYTES])
{
	int stem = strcspn(walk->item, "[,");
	const char *tail = walk->item + stem, *end;

	if (*tail != '[') {
		snprintf(host, INA_HOSTNAME_BYTES, "%.*s", stem, walk->item);
		walk->item = tail + !!*tail;
		return stem;
	}
	walk->range = walk->range ?: tail + 1;
	tail = strchr(tail, ']');
	if (!tail || (!walk->width && !begin_range(walk)))
		return false;
	tail++;
	end = tail + strcspn(tail, ",");
	snprintf(host, INA_HOSTNAME_BYTES, "%.*s%0*llu%.*s", stem, walk->item,
		 walk->width, walk->number, (int)(end - tail), tail);
	if (walk->number++ < walk->last)
		return true;
	walk->width = 0;
	if (*walk->range == ']')
		*walk = (struct walk){ .item = end + !!*end };
	return true;
}

static int compare_hosts(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void sort_step(const char *list, struct step *step)
{
	struct walk walk = { .item = list };

	while (step->count < INA_RANKS_MAX &&
	       next_host(&walk, step->host[step->count]))
		step->count++;
	qsort(step->host, step->count, INA_HOSTNAME_BYTES, compare_hosts);
}

/*
 * srun sets only the older variable, PACK_GROUP, for a job that it has
 * allocated itself.
 */
static const char *component_hosts(u32 component)
{
	char name[64];

	snprintf(name, sizeof(name), "SLURM_JOB_NODELIST_HET_GROUP_%u",
		 component);
	if (!ina_getenv(name))
		snprintf(name, sizeof(name), "SLURM_JOB_NODELIST_PACK_GROUP_%u",
			 component);
	return ina_getenv(name);
}

/*
 * In a heterogeneous job the step's list is sorted, but ranks are numbered by
 * component. So rank 0 is on the first host of the components that is in the
 * step.
 */
static void follow_components(const char *list, char host[INA_HOSTNAME_BYTES])
{
	char each[INA_HOSTNAME_BYTES];
	struct step step = {};
	u32 tried = 0;

	sort_step(list, &step);
	for (u32 component = 0; component_hosts(component); component++) {
		struct walk walk = { .item = component_hosts(component) };

		while (tried++ < HOSTS_MAX && next_host(&walk, each)) {
			if (!bsearch(each, step.host, step.count,
				     INA_HOSTNAME_BYTES, compare_hosts))
				continue;
			strcpy(host, each);
			return;
		}
	}
}

bool ina_slurm_root(char host[INA_HOSTNAME_BYTES], const char **variable)
{
	static const char *const lists[] = { "SLURM_STEP_NODELIST",
					     "SLURM_JOB_NODELIST",
					     "SLURM_NODELIST", NULL };
	/*
	 * Under mpirun skip the step's list: it has mpirun's daemons, without
	 * mpirun's own host.
	 */
	const char *const *name = lists + !!ina_getenv("OMPI_COMM_WORLD_RANK");

	while (*name && !ina_getenv(*name))
		name++;
	*variable = *name;
	if (!*name || !ina_hostlist_first(ina_getenv(*name), host))
		return false;
	if (name == lists)
		follow_components(ina_getenv(*name), host);
	return true;
}
