// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include <plan/table.h>

#include "row.h"

#define DIGITS "0123456789"
#define NUMBER_MAX 1e13
#define HOUR 3600.0

int trace_fail(const struct trace_row *row, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = must_vformat(format, args);
	va_end(args);
	plan_explain(row->error, 0, "%s:%u: %s", row->path, row->line, text);
	free(text);
	return -EINVAL;
}

static int bad_cell(const struct trace_row *row, enum trace_column column,
		    const char *wanted)
{
	if (!*row->cells[column])
		return trace_fail(row, "%s is empty; it must be %s",
				  row->titles[column], wanted);
	return trace_fail(row, "%s is \"%.60s\", not %s", row->titles[column],
			  row->cells[column], wanted);
}

static bool parse_number(const char *text, double *number)
{
	return table_number(text, NUMBER_MAX, number);
}

/* Zero where the column is missing or the cell is empty. */
static int read_amount(const struct trace_row *row, enum trace_column column,
		       double *number)
{
	const char *text = row->cells[column];

	*number = 0;
	if (!text || !*text || parse_number(text, number))
		return 0;
	return bad_cell(row, column, "a plain number, 0 or more");
}

static bool is_unset(const char *text)
{
	return !text || !*text || !strcmp(text, "Unknown") ||
	       !strcmp(text, "None");
}

static int read_time(const struct trace_row *row, enum trace_column column,
		     double *seconds)
{
	struct tm date = {};
	const char *rest = strptime(row->cells[column], "%Y-%m-%d", &date);

	/* sacct has whole seconds. A spreadsheet turns its dates into days. */
	if (parse_number(row->cells[column], seconds) &&
	    (!row->cells[TRACE_TRES] || *seconds == floor(*seconds)))
		return 0;
	rest = rest && *rest && strchr("T ", *rest) ?
		       strptime(rest + 1, "%H:%M:%S", &date) :
		       NULL;
	if (!rest || (*rest && strcmp(rest, "Z") != 0))
		return bad_cell(
			row, column,
			row->cells[TRACE_TRES] ?
				"a time in whole seconds, or as 2024-03-31T23:59:00" :
				"a time in plain seconds, or as 2024-03-31T23:59:00");
	*seconds = timegm(&date);
	return 0;
}

/* Seconds, or Slurm's [DAYS-][HOURS:]MINUTES:SECONDS. */
static int read_duration(const struct trace_row *row, double *seconds)
{
	const char *text = row->cells[TRACE_DURATION];
	size_t length = strspn(text, DIGITS);
	double days = 0;
	u32 fields = 0;

	if (parse_number(text, seconds))
		return 0;
	if (length && length < 6 && text[length] == '-') {
		days = strtod(text, NULL);
		text += length + 1;
	}
	for (*seconds = 0; fields < 3; text += length + 1) {
		length = strspn(text, DIGITS);
		if (!length || length > 6 ||
		    (text[length] && text[length] != ':'))
			break;
		*seconds = *seconds * 60 + strtod(text, NULL);
		if (++fields > 1 && !text[length]) {
			*seconds += days * 86400;
			return 0;
		}
		if (!text[length])
			break;
	}
	return bad_cell(row, TRACE_DURATION,
			"a time in plain seconds, or as 1-02:03:04");
}

/*
 * sacct prints local times, so a job seems to end before its start if summer
 * time ended meanwhile. That happens before 4:00.
 */
static bool clocks_went_back(const struct trace_row *row, double start,
			     double end)
{
	return row->cells[TRACE_TRES] && strchr(row->cells[TRACE_END], 'T') &&
	       floor(start / HOUR) == floor(end / HOUR) &&
	       fmod(start, 24 * HOUR) < 4 * HOUR;
}

static int read_times(const struct trace_row *row, struct trace_job *job)
{
	enum trace_column first = row->cells[TRACE_SUBMIT] ? TRACE_SUBMIT :
							     TRACE_START;
	enum trace_column began = row->cells[TRACE_START] ? TRACE_START : first;
	double start, end;
	int err;

	job->duration = INFINITY;
	if (!row->cells[first])
		return 0;
	err = read_time(row, first, &job->submit);
	if (err)
		return err;
	if (row->cells[TRACE_DURATION])
		return read_duration(row, &job->duration);
	if (is_unset(row->cells[TRACE_END]))
		return 0;
	err = read_time(row, began, &start) ?: read_time(row, TRACE_END, &end);
	if (err)
		return err;
	if (end < start && clocks_went_back(row, start, end))
		end += HOUR;
	if (end < start)
		return trace_fail(row, "%s is before %s",
				  row->titles[TRACE_END], row->titles[began]);
	job->duration = end - start;
	return 0;
}

struct demand {
	double gpus, typed_gpus, cpus, memory_mib;
	u32 milli; /* of one GPU */
	bool shared; /* it shares GPUs, and is rounded up to whole ones */
	char *type;
};

/* One of "cpu=8,mem=64G,gres/gpu=2,gres/gpu:a100=2", or of "gpu:a100:2". */
static bool read_tres_item(char *item, struct demand *demand)
{
	static const char units[] = "KMGTP";
	char *value = strrchr(item, '=') ?: strrchr(item, ':'), *last;
	double amount, scale = 1;
	const char *unit;

	if (!value || !value[1])
		return false;
	*value++ = '\0';
	/* Where nothing measured it, this is Slurm's NO_VAL64. */
	if (!strcmp(item, "energy"))
		return !value[strspn(value, DIGITS ".KMGTP")];
	last = value + strlen(value) - 1;
	unit = strchr(units, *last);
	if (unit) {
		scale = pow(1024, unit - units + 1);
		*last = '\0';
	}
	if (!parse_number(value, &amount))
		return false;
	item += strncmp(item, "gres/", 5) ? 0 : 5;
	if (!strcmp(item, "cpu")) {
		demand->cpus = amount * scale;
	} else if (!strcmp(item, "mem")) {
		demand->memory_mib = unit ? amount * scale / (1 << 20) : amount;
	} else if (!strcmp(item, "gpu")) {
		demand->gpus = amount * scale;
	} else if (!strncmp(item, "gpu:", 4)) {
		demand->type = demand->typed_gpus ? NULL : item + 4;
		demand->typed_gpus += amount * scale;
	} else if (!strcmp(item, "shard") || !strcmp(item, "mps")) {
		demand->shared |= amount > 0;
	}
	return true;
}

static int read_tres(const struct trace_row *row, struct demand *demand)
{
	char *copy = plan_strdup(row->cells[TRACE_TRES]);
	char *rest = *copy ? copy : NULL;
	bool good = true;

	while (good && rest)
		good = read_tres_item(strsep(&rest, ","), demand);
	demand->gpus = demand->gpus ?: demand->typed_gpus ?: demand->shared;
	demand->type = good && demand->type ? plan_strdup(demand->type) : NULL;
	free(copy);
	return good ? 0 :
		      bad_cell(
			      row, TRACE_TRES,
			      "a whole list such as cpu=8,gres/gpu=2; run sacct with -P");
}

static int read_columns(const struct trace_row *row, struct demand *demand)
{
	const char *types = row->cells[TRACE_GPU_TYPES];
	double milli;
	int err;

	if (!parse_number(row->cells[TRACE_GPUS], &demand->gpus))
		return bad_cell(row, TRACE_GPUS, "a number of GPUs");
	err = read_amount(row, TRACE_GPU_MILLI, &milli);
	err = err ?: read_amount(row, TRACE_CPU_MILLI, &demand->cpus);
	err = err ?: read_amount(row, TRACE_MEMORY_MIB, &demand->memory_mib);
	demand->cpus /= 1000;
	if (milli > 0 && milli < 1000 && demand->gpus == 1)
		demand->milli = ceil(milli);
	else if (demand->gpus < 1)
		demand->milli = ceil(1000 * demand->gpus - 1e-6);
	else
		demand->shared = (milli > 0 && milli < 1000) ||
				 demand->gpus != ceil(demand->gpus);
	demand->milli %= 1000;
	if (!err && types && *types)
		demand->type = plan_strdup(types);
	return err;
}

static int add_job(struct trace *trace, const struct trace_row *row,
		   const struct demand *demand)
{
	const char *name = row->cells[TRACE_STEP] ?: row->cells[TRACE_NAME];
	struct trace_job job = {
		.path = row->path,
		.line = row->line,
		.submit = trace->count,
		.one_host = row->cells[TRACE_GPU_MILLI],
		.milli = demand->milli,
		.cpus = demand->cpus,
		.memory_mib = demand->memory_mib,
	};
	int err;

	if (demand->gpus > TRACE_GPUS_MAX)
		return trace_fail(row, "a job has at most %d GPUs, not %.0f",
				  TRACE_GPUS_MAX, demand->gpus);
	if (row->cells[TRACE_START] && is_unset(row->cells[TRACE_START])) {
		trace->never_started++;
		return 0;
	}
	err = read_times(row, &job);
	/* A pod without a GPU is kept, since it takes CPUs that GPU jobs may need. */
	if (err || (!demand->gpus && !job.one_host)) {
		trace->without_gpus++;
		return err;
	}
	job.gpus = ceil(demand->gpus);
	job.name = plan_strdup(name ?: "");
	job.gpu_types = demand->type ? plan_strdup(demand->type) : NULL;
	trace->shared_gpus += demand->shared;
	trace->unfinished += isinf(job.duration) && !trace->timeless;
	*plan_append(trace->jobs, trace->count) = job;
	return 0;
}

int trace_add_row(struct trace *trace, const struct trace_row *row)
{
	struct demand demand = {};
	int err;

	trace->rows++;
	/* A spreadsheet may write a job's number as 1.01E+02. */
	if (row->cells[TRACE_STEP] && strchr(row->cells[TRACE_STEP], '.') &&
	    !strcasestr(row->cells[TRACE_STEP], "E+")) {
		trace->steps++;
		return 0;
	}
	err = row->cells[TRACE_GPUS] ? read_columns(row, &demand) :
				       read_tres(row, &demand);
	err = err ?: add_job(trace, row, &demand);
	free(demand.type);
	return err;
}
