// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The syntax of slurm.conf, topology.conf and scontrol's output. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "slurm.h"

#define BLANKS " \t"
#define INCLUDES_MAX 64
#define PAIRS_MAX 256

const char *slurm_split(struct slurm_record *record, char *line, bool live)
{
	const char *stray = NULL;

	while (*(line += strspn(line, BLANKS)) && record->count < PAIRS_MAX) {
		char *key = line, *end = key + strcspn(key, BLANKS "=");
		char *value = live ? end : end + strspn(end, BLANKS);
		bool quoted;

		if (*value++ != '=') {
			line = end + !!*end;
			*end = '\0';
			stray = stray ?: key;
			continue;
		}
		*end = '\0';
		value += live ? 0 : strspn(value, BLANKS);
		quoted = !live && *value == '"';
		value += quoted;
		end = value + strcspn(value, quoted ? "\"" : BLANKS);
		line = end + !!*end;
		*end = '\0';
		*plan_append(record->pairs, record->count) =
			(struct slurm_pair){ key, value };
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

static bool begins(const char *line, const char *word)
{
	return !strncasecmp(line, word, strlen(word));
}

static bool is_kind(const struct slurm_record *record, const char *kind)
{
	return record->count && !strcasecmp(record->pairs->key, kind);
}

static bool is_switch(const struct slurm_record *record)
{
	return is_kind(record, "SwitchName") || is_kind(record, "BlockName");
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
	static const char *const kinds[] = { "NodeName=",  "SwitchName=",
					     "BlockName=", "PartitionName=",
					     "JobId=",	   "ReservationName=" };

	for (u32 i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		if (begins(line, kinds[i]))
			return true;
	return false;
}

/* A record runs over several lines, up to the start of the next. */
static int read_live(struct cluster_reader *reader, struct ina_lines *lines)
{
	bool *unsure = plan_alloc(CLUSTER_NODES_MAX, sizeof(*unsure));
	struct slurm_record record = {};
	char *line;
	int err = 0;

	do {
		line = ina_lines_next(lines);
		if (!line || begins_record(line)) {
			if (is_kind(&record, "NodeName"))
				err = slurm_read_nodes(reader, &record, unsure);
			else if (is_switch(&record))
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

static void cut_comment(char *line)
{
	char *to = line;

	for (char *c = line; *c && *c != '#'; c++)
		*to++ = c[0] == '\\' && c[1] == '#' ? *++c : *c;
	*to = '\0';
}

/* The next line without comments, joined in place with those that continue it. */
static char *next_line(struct cluster_reader *reader, struct ina_lines *lines)
{
	char *line = ina_lines_next(lines), *part = line, *end = line;

	reader->line = lines->line;
	while (part) {
		size_t length;

		cut_comment(part);
		length = strlen(ina_trim(part));
		memmove(end, part, length + 1);
		end += length;
		if (!length || end[-1] != '\\')
			break;
		*--end = '\0';
		/* Slurm keeps the indent, which then parts two pairs. */
		if (*lines->rest && strchr(BLANKS, *lines->rest) &&
		    end > line && end[-1] != ',')
			*end++ = ' ';
		*end = '\0';
		part = ina_lines_next(lines);
	}
	return line;
}

/* The pairs of every NodeName=DEFAULT so far, the latest first. */
static int add_defaults(struct cluster_reader *reader,
			struct slurm_record *record,
			struct slurm_record *defaults)
{
	for (u32 i = 0; i < defaults->count; i++)
		if (!slurm_get(record, defaults->pairs[i].key))
			*plan_append(record->pairs, record->count) =
				defaults->pairs[i];
	if (strcasecmp(record->pairs->value, "DEFAULT"))
		return slurm_read_nodes(reader, record, NULL);
	defaults->count = 0;
	for (u32 i = 1; i < record->count && i < PAIRS_MAX; i++)
		*plan_append(defaults->pairs, defaults->count) =
			record->pairs[i];
	return 0;
}

/* A slurm.conf and those that it includes, which stay open for the defaults. */
struct files {
	struct {
		struct ina_lines lines;
		char *path;
		u32 parent;
	} all[INCLUDES_MAX + 1];
	u32 count, current;
};

/* Beside the including file, if it is not at the place that it names. */
static int include(struct cluster_reader *reader, struct files *files,
		   const char *name)
{
	const char *slash = strrchr(reader->path, '/');
	int folder = slash ? slash + 1 - reader->path : 0;
	char *path;

	if (files->count > INCLUDES_MAX)
		return reader_fail(
			reader,
			"more than the limit of %d included files; do they include each other?",
			INCLUDES_MAX);
	if (*name == '/' && !access(name, F_OK))
		folder = 0;
	else if (*name == '/')
		name = strrchr(name, '/') + 1;
	path = plan_format("%.*s%s", folder, reader->path, name);
	if (access(path, F_OK)) {
		cluster_assume(
			reader->cluster,
			"%s:%u includes a file that is not here, and is read without it",
			reader->path, reader->line);
		free(path);
		return 0;
	}
	files->all[files->count].path = path;
	files->all[files->count].parent = files->current;
	files->current = files->count++;
	return plan_open(&files->all[files->current].lines, path,
			 reader->error);
}

static int read_line(struct cluster_reader *reader, char *line,
		     struct slurm_record *record, struct slurm_record *defaults)
{
	const char *stray;

	record->count = 0;
	stray = slurm_split(record, line, false);
	/* Other settings may be free text, such as a program's arguments. */
	if (stray &&
	    (stray == line || is_switch(record) || is_kind(record, "NodeName")))
		return reader_fail(
			reader, "'%.64s' is not of the form Key=value", stray);
	if (is_switch(record))
		return slurm_keep_switch(reader, record);
	if (is_kind(record, "DownNodes"))
		return slurm_read_down(reader, record);
	if (is_kind(record, "NodeName"))
		return add_defaults(reader, record, defaults);
	return 0;
}

static int read_files(struct cluster_reader *reader, struct ina_lines *lines)
{
	struct slurm_record record = {}, defaults = {};
	struct files files = { .count = 1 };
	const char *path = reader->path;
	int err = 0;

	while (!err) {
		u32 at = files.current;
		char *line =
			next_line(reader, at ? &files.all[at].lines : lines);

		reader->path = at ? files.all[at].path : path;
		if (!line && !at)
			break;
		if (!line)
			files.current = files.all[at].parent;
		else if (begins(line, "include ") || begins(line, "include\t"))
			err = include(reader, &files,
				      ina_trim(line + strlen("include")));
		else
			err = read_line(reader, line, &record, &defaults);
	}
	for (u32 i = 1; i < files.count; i++) {
		ina_lines_close(&files.all[i].lines);
		free(files.all[i].path);
	}
	reader->path = path;
	free(record.pairs);
	free(defaults.pairs);
	return err;
}

int slurm_read(struct cluster_reader *reader, struct ina_lines *lines)
{
	return slurm_is_live(lines->rest) ? read_live(reader, lines) :
					    read_files(reader, lines);
}
