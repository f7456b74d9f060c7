// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A table of nodes, as in Alibaba's GPU traces: sn,cpu_milli,memory_mib,gpu,model */
#include <stdlib.h>
#include <strings.h>

#include <plan/table.h>

#include "node_table.h"

#define SEPARATORS ",;\t"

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
static const char *const bare_titles[COLUMNS] = { "sn", "gpu", "cpumilli",
						  "memorymib", "model" };

/* Stores the index of each known column in the array @data, or -1 if it is missing. */
static bool is_header(const struct table *table, void *data)
{
	int *at = data;

	for (u32 c = 0; c < COLUMNS; c++) {
		at[c] = -1;
		for (u32 i = 0; i < table->titles.count; i++)
			if (!strcasecmp(table->titles.cells[i], titles[c]) ||
			    (at[c] < 0 &&
			     table_is_titled(table->titles.cells[i],
					     bare_titles[c])))
				at[c] = i;
	}
	return at[NAME] >= 0 && at[GPUS] >= 0;
}

bool node_table_begins(const char *text)
{
	char start[4096];
	struct ina_lines lines = { .rest = start };
	struct table table = { &lines, .separators = SEPARATORS };
	int at[COLUMNS];
	bool found;

	snprintf(start, sizeof(start), "%.*s", (int)sizeof(start) - 1, text);
	found = table_find_header(&table, is_header, at);
	table_close(&table);
	return found;
}

/*
 * Refuses a spreadsheet's row of totals, and numbers that may have grouped
 * thousands.
 */
static int check_spreadsheet(struct cluster_reader *reader,
			     const struct table *table, const char *const *cell)
{
	if (table_is_titled(cell[NAME], "total"))
		return reader_fail(reader,
				   "a row of totals is no node; delete it");
	for (u32 c = GPUS; c <= MEMORY_MIB; c++)
		if (table_may_group_thousands(table, cell[c]))
			return reader_fail(reader, TABLE_GROUPED, titles[c],
					   cell[c]);
	return 0;
}

static int read_number(struct cluster_reader *reader, const char *const *cell,
		       enum column column, double most, double *number)
{
	if (table_number(cell[column], most, number))
		return 0;
	return reader_fail(
		reader, "%s is '%.64s', not a number from 0 to %.0f%s",
		titles[column], cell[column], most,
		strchr(cell[column], ',') ?
			"; a comma may group thousands or begin decimals, so export it without" :
			"");
}

static int read_row(struct cluster_reader *reader, const char *const *cell)
{
	struct cluster_node *node;
	double gpus, milli = 0;
	u32 index;
	int err;

	if (!*cell[NAME])
		return reader_fail(reader, "sn, the node's name, is empty");
	if (cluster_find(reader->cluster, cell[NAME]) != CLUSTER_NONE)
		return reader_fail(reader, "%s is listed twice", cell[NAME]);
	err = reader_node(reader, cell[NAME], false, &index);
	err = err ?: read_number(reader, cell, GPUS, CLUSTER_GPUS_MAX, &gpus);
	if (err)
		return err;
	if (gpus != (u32)gpus)
		return reader_fail(reader, "gpu is %g, not a whole number",
				   gpus);
	node = &reader->cluster->nodes[index];
	node->gpus = node->free_gpus = gpus;
	if (*cell[CPU_MILLI]) {
		err = read_number(reader, cell, CPU_MILLI, 1e12, &milli);
		node->cpus = node->free_cpus = milli / 1000;
	}
	if (!err && *cell[MEMORY_MIB])
		err = read_number(reader, cell, MEMORY_MIB, 1e12,
				  &node->memory_mib);
	node->free_memory_mib = node->memory_mib;
	return err   ?:
		       reader_set_text(reader, "model", &node->gpu_type,
				       cell[MODEL]);
}

int node_table_read(struct cluster_reader *reader, struct ina_lines *lines)
{
	struct table table = { lines, .separators = SEPARATORS };
	bool *unlimited = must_alloc(CLUSTER_NODES_MAX, sizeof(*unlimited));
	int at[COLUMNS], err = 0;
	char *line;

	if (!table_find_header(&table, is_header, at))
		err = reader_fail(reader,
				  "no row names the columns sn and gpu");
	while (!err && (line = table_next(&table))) {
		struct table_row row;
		const char *cell[COLUMNS],
			*fault = table_cut(&table, line, &row);

		reader->line = table.line;
		for (u32 c = 0; c < COLUMNS; c++)
			cell[c] = (u32)at[c] < row.count ? row.cells[at[c]] :
							   "";
		err = fault ? reader_fail(reader, "%s", fault) :
			      check_spreadsheet(reader, &table, cell);
		err = err ?: read_row(reader, cell);
		for (u32 c = CPU_MILLI; !err && c <= MEMORY_MIB; c++)
			unlimited[reader->cluster->node_count - 1] |=
				at[c] >= 0 && !*cell[c];
	}
	reader_assume_for_nodes(reader,
				"an empty cpu_milli or memory_mib is no limit",
				unlimited);
	free(unlimited);
	table_close(&table);
	return err;
}
