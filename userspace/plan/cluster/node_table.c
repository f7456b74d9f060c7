// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A table of nodes, as in Alibaba's GPU traces: sn,cpu_milli,memory_mib,gpu,model */
#include <stdlib.h>
#include <strings.h>

#include <plan/table.h>

#include "reader.h"

#define SEPARATORS ",;\t"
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
	char separator;
};

static bool read_header(char *line, struct table *table)
{
	struct table_row row;

	table->separator = line[strcspn(line, SEPARATORS)];
	if (!table_split(line, table->separator, &row))
		return false;
	for (u32 c = 0; c < COLUMNS; c++) {
		table->at[c] = -1;
		for (u32 i = 0; i < row.count; i++)
			if (!strcasecmp(row.cells[i], titles[c]))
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
		struct table_row row;

		if (!line[strspn(line, SEPARATORS "\" ")])
			continue;
		reader->line = lines->line;
		if (!table_split(line, table.separator, &row))
			return reader_fail(
				reader,
				"a quote is not closed, or the cells exceed %d",
				TABLE_CELLS_MAX);
		for (u32 c = 0; c < COLUMNS; c++)
			cell[c] = (u32)table.at[c] < row.count ?
					  row.cells[table.at[c]] :
					  "";
		err = read_row(reader, cell);
	}
	return err;
}
