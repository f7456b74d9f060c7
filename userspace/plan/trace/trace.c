// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds a trace's header, and hands each row on by column. */
#include <errno.h>
#include <stdlib.h>

#include <plan/file.h>
#include <plan/table.h>
#include <util/macros.h>

#include "pods.h"
#include "row.h"
#include "trace.h"

#define SEPARATORS ",;\t| "
#define MIXED_TIMES "traces with and without times cannot be laid over each other"

/* Titles, without case and punctuation. If two give one column, the earlier wins. */
static const struct {
	const char *title;
	enum trace_column column;
} known[] = {
	/* Microsoft */
	{ "jobid", TRACE_NAME },
	{ "submissiontime", TRACE_SUBMIT },
	{ "duration", TRACE_DURATION },
	{ "numgpu", TRACE_GPUS },
	/* Alibaba */
	{ "name", TRACE_NAME },
	{ "creationtime", TRACE_SUBMIT },
	{ "scheduledtime", TRACE_START },
	{ "deletiontime", TRACE_END },
	{ "gpumilli", TRACE_GPU_MILLI },
	{ "gpuspec", TRACE_GPU_TYPES },
	{ "cpumilli", TRACE_CPU_MILLI },
	{ "memorymib", TRACE_MEMORY_MIB },
	/* sacct */
	{ "jobidraw", TRACE_NAME },
	{ "submit", TRACE_SUBMIT },
	{ "start", TRACE_START },
	{ "end", TRACE_END },
	{ "elapsedraw", TRACE_DURATION },
	{ "elapsed", TRACE_DURATION },
	{ "alloctres", TRACE_TRES },
	{ "reqtres", TRACE_TRES },
	{ "allocgres", TRACE_TRES },
};

struct reader {
	struct ina_lines lines;
	struct table table;
	struct trace_row row;
	u32 width, at[TRACE_COLUMNS];
};

static bool is_header(const struct table *table, void *data)
{
	struct reader *reader = data;
	const char **titles = reader->row.titles;
	struct table_row cells = table->titles;

	if (*table->header == '#')
		return false;
	memset(titles, 0, sizeof(reader->row.titles));
	for (u32 i = 0; i < ARRAY_SIZE(known); i++) {
		for (u32 j = 0; j < cells.count; j++) {
			if (titles[known[i].column] ||
			    !table_is_titled(cells.cells[j], known[i].title))
				continue;
			titles[known[i].column] = cells.cells[j];
			reader->at[known[i].column] = j;
		}
	}
	if (titles[TRACE_TRES]) {
		titles[TRACE_STEP] = titles[TRACE_NAME];
		reader->at[TRACE_STEP] = reader->at[TRACE_NAME];
	}
	while (cells.count && !*cells.cells[cells.count - 1])
		cells.count--;
	reader->width = cells.count;
	return cells.count > 1 && (titles[TRACE_GPUS] || titles[TRACE_TRES]);
}

static int find_header(struct reader *reader)
{
	bool empty = !*reader->lines.rest;
	bool found = table_find_header(&reader->table, is_header, reader);

	reader->row.line = reader->table.line;
	if (found)
		return 0;
	reader->row.line = 1;
	return trace_fail(
		&reader->row,
		"%sno header names a column of GPUs; a trace has job_id,submission_time,duration,num_gpu, or Alibaba's columns, or comes from sacct -aXP -o JobID,Submit,Start,End,AllocTRES",
		empty ? "the file is empty, so " : "");
}

static int check_times(struct reader *reader, struct trace *trace, bool first)
{
	const char **titles = reader->row.titles;
	bool begins = titles[TRACE_SUBMIT] || titles[TRACE_START];
	bool ends = titles[TRACE_DURATION] || titles[TRACE_END];
	bool timeless = !begins && !ends && titles[TRACE_GPU_MILLI];

	if (!timeless && !begins)
		return trace_fail(
			&reader->row,
			"the header lacks submission_time, creation_time or Submit");
	if (!timeless && !ends)
		return trace_fail(
			&reader->row,
			"the header lacks duration, deletion_time, End or Elapsed");
	if (!first && timeless != trace->timeless)
		return trace_fail(&reader->row, MIXED_TIMES);
	trace->timeless = timeless;
	return 0;
}

/*
 * Refuses a spreadsheet's row of totals, and numbers that may have grouped
 * thousands.
 */
static int check_spreadsheet(const struct reader *reader)
{
	const struct trace_row *row = &reader->row;

	if (row->cells[TRACE_NAME] &&
	    table_is_titled(row->cells[TRACE_NAME], "total"))
		return trace_fail(row, "a row of totals is no job; delete it");
	for (u32 i = TRACE_SUBMIT; i < TRACE_COLUMNS; i++) {
		const char *cell = row->cells[i];

		if (cell && table_may_group_thousands(&reader->table, cell))
			return trace_fail(row, TABLE_GROUPED, row->titles[i],
					  cell);
	}
	return 0;
}

static int read_row(struct reader *reader, struct trace *trace, char *line)
{
	struct trace_row *row = &reader->row;
	struct table_row cells;
	const char *fault = table_cut(&reader->table, line, &cells);

	row->line = reader->table.line;
	if (fault)
		return trace_fail(row, "%s", fault);
	if (cells.count == 1 && *line == '#')
		return 0;
	while (cells.count > reader->width && !*cells.cells[cells.count - 1])
		cells.count--;
	if (cells.count != reader->width)
		return trace_fail(row,
				  "the row has %u cell%s, and the header %u",
				  cells.count, cells.count > 1 ? "s" : "",
				  reader->width);
	for (u32 i = 0; i < TRACE_COLUMNS; i++)
		row->cells[i] = row->titles[i] ? cells.cells[reader->at[i]] :
						 NULL;
	return check_spreadsheet(reader) ?: trace_add_row(trace, row);
}

static int read_table(struct reader *reader, struct trace *trace, bool first,
		      bool timeless)
{
	u32 rows = trace->rows, steps = trace->steps;
	int err = find_header(reader);
	char *line;

	for (u32 i = TRACE_SUBMIT; timeless && i <= TRACE_DURATION; i++)
		reader->row.titles[i] = NULL;
	if (!err && !timeless)
		err = check_times(reader, trace, first);
	while (!err && (line = table_next(&reader->table)))
		err = read_row(reader, trace, line);
	if (!err && trace->rows > rows &&
	    trace->rows - rows == trace->steps - steps)
		return trace_fail(
			&reader->row,
			"every %s has a dot, which marks a step and no job; if a spreadsheet wrote 101 as 101.0, export that column as text",
			reader->row.titles[TRACE_STEP]);
	return err;
}

static int read_file(struct trace *trace, const char *path, bool first,
		     bool timeless, char error[PLAN_ERROR_BYTES])
{
	struct reader reader = {
		.table = { &reader.lines, .separators = SEPARATORS },
		.row = { .path = path, .line = 1, .error = error },
	};
	int err = plan_open(&reader.lines, path, error);
	const char *text = reader.lines.rest;

	if (!err && !plan_is_json(text))
		err = read_table(&reader, trace, first, timeless);
	else if (!err && trace->timeless != timeless)
		err = trace_fail(&reader.row, MIXED_TIMES);
	else if (!err)
		err = trace_add_pods(trace, path, text, error);
	table_close(&reader.table);
	ina_lines_close(&reader.lines);
	return err;
}

static bool has_gpu_job(const struct trace *trace)
{
	for (u32 i = 0; i < trace->count; i++)
		if (trace->jobs[i].gpus)
			return true;
	return false;
}

/* Names break ties, so that the order of rows does not matter. */
static int by_submission(const void *left, const void *right)
{
	const struct trace_job *a = left, *b = right;

	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	return strverscmp(a->name, b->name) ?: (int)(a->line - b->line);
}

int trace_read(struct trace *trace, const char *const *paths, u32 count,
	       bool timeless, char error[PLAN_ERROR_BYTES])
{
	int err = 0;

	*trace = (struct trace){ .timeless = timeless };
	for (u32 i = 0; !err && i < count; i++)
		err = read_file(trace, paths[i], !i, timeless, error);
	if (err)
		return err;
	if (!trace->jobs || !has_gpu_job(trace))
		return plan_explain(
			error, -EINVAL,
			"%s: none of the %u rows is a job that ran on a GPU",
			paths[0], trace->rows);
	qsort(trace->jobs, trace->count, sizeof(*trace->jobs), by_submission);
	return 0;
}

void trace_free(struct trace *trace)
{
	for (u32 i = 0; i < trace->count; i++) {
		free(trace->jobs[i].name);
		free(trace->jobs[i].gpu_types);
	}
	free(trace->jobs);
}
