// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A table of nodes, as in Alibaba's GPU traces: sn,cpu_milli,memory_mib,gpu,model */
#include <stdlib.h>
#include <strings.h>

#include "reader.h"

#define SEPARATORS ",;\t"
#define COLUMNS_MAX 256
#define TITLE_LINES_MAX 10

enum column {
	NAME,
	GPUS,
	CPU_MILLI,
	MEMORY_MIB,
	MODEL,
	COLUMNS
};
static const char *const titles[COLUMNS] = { "sn", "gpu", "cpu_milli",
					     "memory_mib", "model" };

struct table {
	int at[COLUMNS]; /* or -1 */
	char separator[2];
};

static u32 split(char *line, const char *separator, char *cells[COLUMNS_MAX])
{
	u32 count = 0;

	while (line && count < COLUMNS_MAX) {
		char *cell = line + strspn(line, " "), *end;

		end = *cell == '"' ? strchr(cell + 1, '"') : NULL;
		if (end) {
			*end = '\0';
			line = end + 1;
			strsep(&line, separator);
		}
		cells[count++] =
			ina_trim(end ? cell + 1 : strsep(&line, separator));
	}
	return count;
}

static bool read_header(char *line, struct table *table)
{
	char *cells[COLUMNS_MAX];
	u32 count;

	*table->separator = line[strcspn(line, SEPARATORS)];
	count = split(line, table->separator, cells);
	for (u32 c = 0; c < COLUMNS; c++) {
		table->at[c] = -1;
		for (u32 i = 0; i < count; i++)
			if (!strcasecmp(cells[i], titles[c]))
				table->at[c] = i;
	}
	return table->at[NAME] >= 0 && table->at[GPUS] >= 0;
}

static bool find_header(struct ina_lines *lines, struct table *table)
{
	char *line;

	while (lines->line < TITLE_LINES_MAX && (line = ina_lines_next(lines)))
		if (read_header(line, table))
			return true;
	return false;
}

bool node_table_begins(const char *text)
{
	char start[4096];
	struct ina_lines lines = { .rest = start };

	snprintf(start, sizeof(start), "%.*s", (int)sizeof(start) - 1, text);
	return find_header(&lines, &(struct table){});
}

static int read_row(struct cluster_reader *reader, const char *const *cell)
{
	struct cluster_node *node;
	double gpus, milli;
	u32 index;
	int err;

	if (cluster_find(reader->cluster, cell[NAME]) != CLUSTER_NONE)
		return reader_fail(reader, "%s is listed twice", cell[NAME]);
	err = reader_node(reader, cell[NAME], false, &index);
	err = err   ?:
		      reader_number(reader, "gpu", cell[GPUS], CLUSTER_GPUS_MAX,
				    &gpus);
	if (err)
		return err;
	if (gpus != (u32)gpus)
		return reader_fail(reader, "gpu is %g, not a whole number",
				   gpus);
	node = &reader->cluster->nodes[index];
	node->gpus = node->free_gpus = gpus;
	if (*cell[CPU_MILLI]) {
		err = reader_number(reader, "cpu_milli", cell[CPU_MILLI], 1e12,
				    &milli);
		node->cpus = node->free_cpus = milli / 1000;
	}
	if (!err && *cell[MEMORY_MIB])
		err = reader_number(reader, "memory_mib", cell[MEMORY_MIB],
				    1e12, &node->memory_mib);
	node->free_memory_mib = node->memory_mib;
	return err   ?:
		       reader_set_text(reader, "model", &node->gpu_type,
				       cell[MODEL]);
}

int node_table_read(struct cluster_reader *reader, struct ina_lines *lines)
{
	struct table table = {};
	char *line;
	int err = 0;

	if (!find_header(lines, &table))
		return reader_fail(reader,
				   "no row names the columns sn and gpu");
	while (!err && (line = ina_lines_next(lines))) {
		const char *cell[COLUMNS];
		char *cells[COLUMNS_MAX];
		int count;

		if (!line[strspn(line, SEPARATORS "\" ")])
			continue;
		count = split(line, table.separator, cells);
		for (u32 c = 0; c < COLUMNS; c++)
			cell[c] = table.at[c] >= 0 && table.at[c] < count ?
					  cells[table.at[c]] :
					  "";
		reader->line = lines->line;
		err = read_row(reader, cell);
	}
	return err;
}
