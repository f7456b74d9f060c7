// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* scontrol's output, in which one record runs over several lines. */
#include <stdlib.h>
#include <strings.h>

#include <util/macros.h>

#include "node.h"
#include "record.h"
#include "scontrol.h"
#include "topology.h"

/* Only scontrol prints the key CPUTot. One in a comment does not count. */
bool slurm_is_live(const char *text)
{
	const char *key = strstr(text, " CPUTot=");

	while (key && key > text && !strchr("\r\n#", *key))
		key--;
	return key && *key != '#';
}

static bool begins_record(const char *line)
{
	static const char *const kinds[] = {
		"NodeName=",	   "SwitchName=", "BlockName=",
		"PartitionName=",  "JobId=",	  "ReservationName=",
		"AggregatedBlock="
	};

	for (u32 i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strncasecmp(line, kinds[i], strlen(kinds[i])))
			return true;
	return false;
}

/* A record runs over several lines, up to the start of the next. */
int slurm_read_live(struct cluster_reader *reader, struct ina_lines *lines)
{
	bool *gpus_unknown =
		must_alloc(CLUSTER_NODES_MAX, sizeof(*gpus_unknown));
	struct slurm_record record = {};
	char *line;
	int err = 0;

	do {
		line = ina_lines_next(lines);
		if (!line || begins_record(line)) {
			if (slurm_is_kind(&record, "NodeName"))
				err = slurm_read_nodes(reader, &record,
						       gpus_unknown);
			else if (slurm_is_switch(&record))
				err = slurm_save_switch(reader, &record);
			record.count = 0;
			reader->line = lines->line;
		}
		if (line)
			slurm_split(&record, line, true);
	} while (line && !err);
	reader_assume_for_nodes(
		reader,
		"all GPUs count as taken where a node runs a job and does not say which are in use; scontrol -d show nodes does",
		gpus_unknown);
	free(record.pairs);
	free(gpus_unknown);
	return err;
}
