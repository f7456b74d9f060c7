// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Running jobs, from JSON or scontrol; and the same text as a host list. */
#include <util/net/resolve.h>
#include <math.h>
#include <plan/cluster/hostlist.h>
#include <plan/place/defrag/running.h>
#include <stdlib.h>

#include "files.h"
#include "racks.h"

#define NAMES_WORTH_KEEPING 300

static void read_jobs(const struct cluster *cluster)
{
	char error[PLAN_ERROR_BYTES] = "";
	struct running_jobs running;
	u32 taken[4] = {};

	if (running_read(cluster, &(struct cluster_source){ "0", NULL },
			 &running, error))
		MUST_EXPLAIN(error);
	for (u32 i = 0; i < running.count; i++) {
		for (u32 p = 0; p < running.jobs[i].count; p++) {
			struct running_part part = running.jobs[i].parts[p];

			MUST(part.host < cluster->hosts && part.gpus);
			MUST(part.cpus >= 0 && part.memory_mib >= 0);
			MUST(isfinite(part.cpus + part.memory_mib));
			taken[part.host] += part.gpus;
			MUST(taken[part.host] <=
			     cluster->nodes[part.host].gpus);
		}
	}
	running_free(&running);
}

static void check_folding(const struct hostlist *list)
{
	char *text = hostlist_fold((const char **)list->names, list->count);
	char error[PLAN_ERROR_BYTES];
	struct hostlist again;

	MUST(!hostlist_expand(text, &again, error));
	MUST(again.count == list->count);
	for (u32 i = 0; i < list->count; i++)
		MUST(!strcmp(again.names[i], list->names[i]));
	hostlist_free(&again);
	free(text);
}

bool fuzz(struct input *input)
{
	char *text = strndup((const char *)input->data, input->size);
	char error[PLAN_ERROR_BYTES] = "", first[INA_HOSTNAME_BYTES];
	const struct cluster *cluster = two_racks();
	struct hostlist list;
	bool small;

	files_mount(input);
	read_jobs(cluster);
	files_unmount();

	if (hostlist_expand(text, &list, error))
		MUST_EXPLAIN(error);
	/* libina has a reader of its own, of the first name. */
	if (ina_hostlist_first(text, first) && list.count &&
	    !strpbrk(text, " \t\n"))
		MUST(!strcmp(first, list.names[0]));
	small = list.count <= NAMES_WORTH_KEEPING;
	if (small)
		check_folding(&list);
	hostlist_free(&list);
	free(text);
	return small;
}
