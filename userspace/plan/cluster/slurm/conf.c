// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The lines of slurm.conf and topology.conf, and of the files they include. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include <plan/file.h>

#include "conf.h"
#include "node.h"
#include "partitions.h"
#include "record.h"
#include "topology.h"

#define INCLUDES_MAX 64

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
		/*
		 * Slurm keeps a continued line's indent, which then separates
		 * two pairs.
		 */
		if (*lines->rest && strchr(SLURM_BLANKS, *lines->rest) &&
		    end > line && end[-1] != ',')
			*end++ = ' ';
		*end = '\0';
		part = ina_lines_next(lines);
	}
	return line;
}

/*
 * Completes @record from @defaults, the pairs of all NodeName=DEFAULT lines so
 * far. Then adds its nodes, or if it is such a line itself, makes it the new
 * @defaults.
 */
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
	for (u32 i = 1; i < record->count && i < SLURM_PAIRS_MAX; i++)
		*plan_append(defaults->pairs, defaults->count) =
			record->pairs[i];
	return slurm_count_bytes(reader, record, 1);
}

/* DownNodes may come before the nodes that it names. */
struct down {
	const char *nodes, *state, *path;
	u32 line;
};

/* A slurm.conf and those that it includes, which stay open until its end. */
struct conf {
	struct {
		struct ina_lines lines;
		char *path;
		u32 parent;
	} files[INCLUDES_MAX + 1];
	u32 count, current;
	const char *path, *cluster_name;
	struct slurm_record record, defaults;
	struct down *downs;
	u32 down_count;
	/* It has gres.conf lines; a node has a Topology. */
	bool gres_conf, own_topology;
};

/* %c stands for the cluster's name, in lower case. */
static char *expand_name(const struct conf *conf, const char *name)
{
	const char *mark = strstr(name, "%c");
	char *text, *c;

	if (!mark || !conf->cluster_name ||
	    strnlen(conf->cluster_name, NAME_MAX + 1) > NAME_MAX)
		return plan_strdup(name);
	text = must_format("%.*s%s%s", (int)(mark - name), name,
			   conf->cluster_name, mark + 2);
	c = text + (mark - name);
	for (size_t left = strlen(conf->cluster_name); left--; c++)
		*c = tolower((u8)*c);
	return text;
}

/* NULL if there is no file @name in the folder of @neighbour. */
static char *find_beside(const char *neighbour, const char *name)
{
	const char *slash = strrchr(neighbour, '/');
	char *path = must_format("%.*s%s",
				 slash ? (int)(slash + 1 - neighbour) : 0,
				 neighbour, name);

	if (!access(path, F_OK))
		return path;
	free(path);
	return NULL;
}

/*
 * Slurm resolves an Include from slurm.conf's folder. If the files were copied
 * from the cluster, it may lie beside the file that includes it.
 */
static char *find_included(const struct cluster_reader *reader,
			   const struct conf *conf, const char *pattern)
{
	char *name = expand_name(conf, pattern);
	bool absolute = *name == '/';
	char *path = find_beside(absolute ? "" : conf->path, name);

	path = path  ?:
		       find_beside(reader->path,
				   absolute ? strrchr(name, '/') + 1 : name);
	free(name);
	return path;
}

static int include(struct cluster_reader *reader, struct conf *conf,
		   const char *name)
{
	char *path;

	if (conf->count > INCLUDES_MAX)
		return reader_fail(
			reader,
			"more than the limit of %d included files; do they include each other?",
			INCLUDES_MAX);
	path = find_included(reader, conf, name);
	if (!path) {
		cluster_assume(
			reader->cluster,
			"%s:%u includes a file that is not here, and is read without it",
			reader->path, reader->line);
		return 0;
	}
	conf->files[conf->count].path = path;
	conf->files[conf->count].parent = conf->current;
	conf->current = conf->count++;
	return plan_open(&conf->files[conf->current].lines, path,
			 reader->error);
}

static int read_node_line(struct cluster_reader *reader, struct conf *conf)
{
	struct slurm_record *record = &conf->record;

	if (slurm_get(record, "Name") || slurm_get(record, "AutoDetect")) {
		conf->gres_conf = true;
		return 0;
	}
	conf->own_topology |= !!slurm_get(record, "Topology");
	return add_defaults(reader, record, &conf->defaults);
}

static int read_line(struct cluster_reader *reader, struct conf *conf,
		     char *line)
{
	struct slurm_record *record = &conf->record;
	const char *stray;
	bool names_nodes;

	if (!strncasecmp(line, "include", 7) && isblank((u8)line[7]))
		return include(reader, conf, ina_trim(line + 7));
	record->count = 0;
	stray = slurm_split(record, line, false);
	names_nodes = slurm_is_switch(record) ||
		      slurm_is_kind(record, "NodeName");
	/* Other settings may be free text, such as a program's arguments. */
	if (stray && (stray == line || names_nodes))
		return reader_fail(
			reader, "'%.64s' is not of the form Key=value%s", stray,
			!record->count && strpbrk(stray, ",;") ?
				"; a table of nodes needs the columns sn and gpu" :
				"");
	if (names_nodes && strchr(record->pairs->value, '='))
		return reader_fail(
			reader,
			"%s runs into the next setting; put a plain space between them",
			record->pairs->key);
	if (slurm_is_switch(record))
		return slurm_save_switch(reader, record);
	if (slurm_is_kind(record, "NodeName"))
		return read_node_line(reader, conf);
	if (slurm_is_kind(record, "DownNodes"))
		*plan_append(conf->downs, conf->down_count) =
			(struct down){ record->pairs->value,
				       slurm_get(record, "State") ?: "DOWN",
				       reader->path, reader->line };
	if (slurm_is_kind(record, "PartitionName"))
		slurm_read_partition(reader->cluster, record);
	if (slurm_is_kind(record, "ClusterName"))
		conf->cluster_name = record->pairs->value;
	return 0;
}

static int finish(struct cluster_reader *reader, const struct conf *conf)
{
	int err = 0;

	if (conf->gres_conf)
		cluster_assume(
			reader->cluster,
			"%s has lines of a gres.conf, which are not read; Gres in slurm.conf gives the GPUs",
			conf->path);
	if (conf->own_topology)
		cluster_assume(
			reader->cluster,
			"%s gives nodes a Topology, which is not read; scontrol show topology has it",
			conf->path);
	for (u32 i = 0; !err && i < conf->down_count; i++) {
		const struct down *down = &conf->downs[i];

		reader->path = down->path;
		reader->line = down->line;
		err = slurm_read_down(reader, down->nodes, down->state);
	}
	return err;
}

int slurm_read_conf(struct cluster_reader *reader, struct ina_lines *lines)
{
	struct conf conf = { .count = 1, .path = reader->path };
	int err = 0;

	while (!err) {
		u32 at = conf.current;
		char *line =
			next_line(reader, at ? &conf.files[at].lines : lines);

		reader->path = at ? conf.files[at].path : conf.path;
		if (line)
			err = read_line(reader, &conf, line);
		else if (at)
			conf.current = conf.files[at].parent;
		else
			break;
	}
	err = err ?: finish(reader, &conf);
	for (u32 i = 1; i < conf.count; i++) {
		ina_lines_close(&conf.files[i].lines);
		free(conf.files[i].path);
	}
	reader->path = conf.path;
	free(conf.record.pairs);
	free(conf.defaults.pairs);
	free(conf.downs);
	return err;
}
