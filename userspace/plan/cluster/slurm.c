// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Records of Key=value, and scontrol's output of them. */
#include <stdlib.h>
#include <strings.h>

#include <util/macros.h>

#include "slurm.h"

/* In a file, a key that is given again replaces its value. */
static void add_pair(struct slurm_record *record, struct slurm_pair pair,
		     bool live)
{
	for (u32 i = 1; !live && i < record->count; i++) {
		if (!strcasecmp(record->pairs[i].key, pair.key)) {
			record->pairs[i] = pair;
			return;
		}
	}
	*plan_append(record->pairs, record->count) = pair;
}

const char *slurm_split(struct slurm_record *record, char *line, bool live)
{
	const char *stray = NULL;

	while (*(line += strspn(line, SLURM_BLANKS)) &&
	       (record->unbounded || record->count < SLURM_PAIRS_MAX)) {
		char *key = line, *end = key + strcspn(key, SLURM_BLANKS "=");
		char *value = live ? end : end + strspn(end, SLURM_BLANKS);
		bool quoted;

		if (*value++ != '=') {
			line = end + !!*end;
			*end = '\0';
			stray = stray ?: key;
			continue;
		}
		*end = '\0';
		value += live ? 0 : strspn(value, SLURM_BLANKS);
		quoted = !live && *value == '"';
		value += quoted;
		end = value + strcspn(value, quoted ? "\"" : SLURM_BLANKS);
		line = end + !!*end;
		*end = '\0';
		add_pair(record, (struct slurm_pair){ key, value }, live);
	}
	return stray;
}

const char *slurm_get(const struct slurm_record *record, const char *key)
{
	for (u32 i = 0; i < record->count; i++) {
		const char *value = record->pairs[i].value;

		if (!strcasecmp(record->pairs[i].key, key))
			return strcmp(value, "(null)") ? value : NULL;
	}
	return NULL;
}

bool slurm_is_kind(const struct slurm_record *record, const char *kind)
{
	return record->count && !strcasecmp(record->pairs->key, kind);
}

bool slurm_is_switch(const struct slurm_record *record)
{
	return slurm_is_kind(record, "SwitchName") ||
	       slurm_is_kind(record, "BlockName");
}

/* Only scontrol has this key, and no comment comes before it on its line. */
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
static int read_live(struct cluster_reader *reader, struct ina_lines *lines)
{
	bool *unsure = must_alloc(CLUSTER_NODES_MAX, sizeof(*unsure));
	struct slurm_record record = {};
	char *line;
	int err = 0;

	do {
		line = ina_lines_next(lines);
		if (!line || begins_record(line)) {
			if (slurm_is_kind(&record, "NodeName"))
				err = slurm_read_nodes(reader, &record, unsure);
			else if (slurm_is_switch(&record))
				err = slurm_keep_switch(reader, &record);
			record.count = 0;
			reader->line = lines->line;
		}
		if (line)
			slurm_split(&record, line, true);
	} while (line && !err);
	reader_assume_of(
		reader,
		"all GPUs count as taken where a node runs a job and does not say which are in use; scontrol -d show nodes does",
		unsure);
	free(record.pairs);
	free(unsure);
	return err;
}

int slurm_read(struct cluster_reader *reader, struct ina_lines *lines)
{
	return slurm_is_live(lines->rest) ? read_live(reader, lines) :
					    slurm_read_conf(reader, lines);
}
