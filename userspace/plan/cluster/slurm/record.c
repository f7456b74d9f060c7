// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Records of Key=value, and scontrol's output of them. */
#include <stdlib.h>
#include <strings.h>

#include "record.h"

/* Host lists and defaults make one line be parsed many times. This bounds the total. */
#define NODE_MIB_MAX 512
#define PAIR_BYTES 32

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

int slurm_count_bytes(struct cluster_reader *reader,
		      const struct slurm_record *record, u32 nodes)
{
	for (u32 i = 1; i < record->count; i++) {
		const struct slurm_pair *pair = &record->pairs[i];
		/* Such a list has a name for each node, and is read once. */
		bool list = !strcasecmp(pair->key, "NodeAddr") ||
			    !strcasecmp(pair->key, "NodeHostname");

		reader->node_bytes +=
			(list ? 1 : nodes) *
			(PAIR_BYTES + strlen(pair->key) + strlen(pair->value));
	}
	if (reader->node_bytes <= (u64)NODE_MIB_MAX << 20)
		return 0;
	return reader_fail(
		reader,
		"written out for each node, the settings pass the limit of %d MiB",
		NODE_MIB_MAX);
}
