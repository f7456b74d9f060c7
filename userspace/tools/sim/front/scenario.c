// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The sections of a scenario file, and what must hold between them. */
#include <math.h>
#include <stdlib.h>

#include <util/display.h>

#include "keys.h"
#include "scenario.h"

#define FILE_BYTES_MAX (1 << 20)
#define ONE_ARMED "one_armed"

static int require(struct reader *reader, const char *name)
{
	if (scenario_key_line(reader, name))
		return 0;
	return bad(reader, "this %s needs \"%s = ...\"",
		   scenario_sections[reader->section], name);
}

static int name_job(struct reader *reader, struct study_job *job,
		    const char *name)
{
	const struct study *study = reader->study;

	if (!*name)
		return bad(reader, "the job has no name; write [job NAME]");
	if (!ina_is_displayable(name))
		return bad(reader, "the job's name is not printable UTF-8");
	if (strlen(name) >= STUDY_NAME_BYTES)
		return bad(reader, "the name \"%.64s\" is longer than %d bytes",
			   name, STUDY_NAME_BYTES - 1);
	for (u32 i = 0; &study->job[i] < job; i++)
		if (!strcmp(name, study->job[i].name))
			return bad(reader, "job \"%s\" was given on line %u",
				   name, reader->job_line[i]);
	strcpy(job->name, name);
	return 0;
}

static struct study_job *add_job(struct reader *reader)
{
	struct study_job *job = study_add_job(reader->study, "");

	if (job)
		reader->job_line[reader->study->jobs - 1] = reader->line;
	else
		bad(reader, "more than %d jobs", STUDY_JOBS_MAX);
	return job;
}

static int copy_job(struct reader *reader, struct study_job *first)
{
	const struct study_job model = *first;
	char name[STUDY_NAME_BYTES + 16];

	for (u32 copy = 1; copy <= reader->draft.copies; copy++) {
		struct study_job *job = copy == 1 ? first : add_job(reader);

		if (!job)
			return -EINVAL;
		if (job != first) {
			*job = model;
			job->layers = 0;
			job->layer = NULL;
			for (u32 i = 0; i < model.layers; i++)
				study_add_layer(job, model.layer[i]);
		}
		snprintf(name, sizeof(name), "%s-%u", model.name, copy);
		if (name_job(reader, job, name))
			return -EINVAL;
	}
	return 0;
}

static int end_job(struct reader *reader)
{
	const struct job_draft *draft = &reader->draft;
	struct study_job *job = reader->object;

	if (require(reader, "workers"))
		return -EINVAL;
	if (!job->layers)
		return bad(reader, "job \"%s\" needs a layer or a profile",
			   job->name);
	for (u32 i = 0; i < job->stragglers; i++) {
		if (job->straggler[i].worker < job->workers)
			continue;
		reader->line = draft->straggler_line[i];
		return bad(reader, "there is no worker %u; give 0 to %u",
			   job->straggler[i].worker, job->workers - 1);
	}
	for (u32 i = 0; i < job->layers; i++) {
		struct study_layer *layer = &job->layer[i];

		layer->forward = llround(
			fmin(layer->forward * draft->compute_scale, 0x1p62));
		layer->backward = llround(
			fmin(layer->backward * draft->compute_scale, 0x1p62));
	}
	return draft->copies > 1 ? copy_job(reader, job) : 0;
}

static int end_section(struct reader *reader)
{
	reader->line = reader->section_line[reader->section];
	if (reader->section == TOP && !scenario_key_line(reader, "version"))
		return bad(reader, "no version; start with \"version = %d\"",
			   SCENARIO_VERSION);
	if (reader->section == JOB)
		return end_job(reader);
	if (reader->section == BACKGROUND)
		return require(reader, "from")	     ?:
			       require(reader, "to") ?:
						       require(reader, "rate");
	return 0;
}

static int begin_job(struct reader *reader, const char *name)
{
	reader->draft = (struct job_draft){ .copies = 1, .compute_scale = 1 };
	reader->object = add_job(reader);
	if (!reader->object)
		return -EINVAL;
	return name_job(reader, reader->object, name);
}

static int begin_background(struct reader *reader)
{
	struct study *study = reader->study;

	if (study->backgrounds == STUDY_BACKGROUND_MAX)
		return bad(reader, "more than %d of [background]",
			   STUDY_BACKGROUND_MAX);
	reader->background[study->backgrounds].line = reader->line;
	reader->object = &study->background[study->backgrounds++];
	return 0;
}

static int begin_once(struct reader *reader, void *object)
{
	u32 before = reader->section_line[reader->section];

	reader->object = object;
	if (before)
		return bad(reader, "%s was given on line %u",
			   scenario_sections[reader->section], before);
	return 0;
}

static int begin_section(struct reader *reader, char *heading)
{
	char *last = heading + strlen(heading) - 1;

	if (*last != ']')
		return bad(reader, "\"%.64s\" does not end with ]", heading);
	*last = '\0';
	heading = ina_trim(heading + 1);
	memset(reader->given, 0, sizeof(reader->given));
	if (!strncasecmp(heading, "job", 3) && strchr(" \t", heading[3])) {
		reader->section = JOB;
		return begin_job(reader, ina_trim(heading + 3));
	}
	if (!strcasecmp(heading, "background")) {
		reader->section = BACKGROUND;
		return begin_background(reader);
	}
	if (!strcasecmp(heading, "network")) {
		reader->section = NETWORK;
		return begin_once(reader, &reader->study->network);
	}
	if (!strcasecmp(heading, "tune")) {
		reader->section = TUNE;
		return begin_once(reader, &reader->study->tune);
	}
	return bad(reader, "unknown section [%.64s]; there are %s %s %s %s",
		   heading, scenario_sections[NETWORK], scenario_sections[TUNE],
		   scenario_sections[JOB], scenario_sections[BACKGROUND]);
}

static int read_line(struct reader *reader, char *text, u32 line)
{
	char *name, *value;

	reader->line = line;
	if (ina_split_setting(text, &name, &value, reader->error))
		return -EINVAL;
	if (!name)
		return 0;
	if (value)
		return scenario_read_key(reader, name, value);
	if (end_section(reader))
		return -EINVAL;
	reader->line = line;
	if (begin_section(reader, name))
		return -EINVAL;
	reader->section_line[reader->section] = line;
	return 0;
}

/* Turns "JOB:RANK" or "one_armed:N" into the number of a host. */
static int find_host(struct reader *reader, struct mention place, u32 *host)
{
	const struct study *study = reader->study;
	char *colon = strrchr(place.text, ':'), *name;
	u32 first = 0, hosts = 0, i;

	reader->line = place.line;
	if (!colon)
		return bad(reader,
			   "\"%.64s\" is no host; give JOB:RANK or " ONE_ARMED
			   ":NUMBER",
			   place.text);
	*colon = '\0';
	name = ina_trim(place.text);
	for (i = 0; i < study->jobs; i++, first += hosts) {
		hosts = study->job[i].workers + study->job[i].reducers;
		if (!strcmp(name, study->job[i].name))
			break;
	}
	if (i == study->jobs)
		hosts = strcmp(name, ONE_ARMED) ? 0 : study->network.one_armed;
	if (!hosts)
		return bad(reader, "no job or endpoint is called \"%.64s\"",
			   name);
	if (ina_parse_number("the host's number", colon + 1, 0, hosts - 1, host,
			     reader->error))
		return -EINVAL;
	*host += first;
	return 0;
}

static bool same_fault(struct reader *reader)
{
	char error[STUDY_ERROR_BYTES];

	return !study_check(reader->study, error) &&
	       !strcmp(error, reader->error);
}

/*
 * Finds the line for study_check()'s error, by removing sections until the error
 * goes.
 */
static u32 line_at_fault(struct reader *reader)
{
	struct study *study = reader->study, *plain = study_new();
	u32 jobs = study->jobs, line = 0;

	study->tune = plain->tune;
	if (!same_fault(reader))
		line = reader->section_line[TUNE];
	while (!line && study->backgrounds--)
		if (!same_fault(reader))
			line = reader->background[study->backgrounds].line;
	study->backgrounds = 0;
	while (!line && study->jobs > 1) {
		study->jobs--;
		if (!same_fault(reader))
			line = reader->job_line[study->jobs];
	}
	study->network = plain->network;
	if (!line && !same_fault(reader))
		line = reader->section_line[NETWORK];
	study->jobs = jobs;
	study_free(plain);
	return line ?: reader->job_line[0];
}

static int end_file(struct reader *reader)
{
	struct study *study = reader->study;

	if (end_section(reader))
		return -EINVAL;
	if (!study->jobs)
		return bad(reader, "nothing to run; add a [job NAME]");
	for (u32 i = 0; i < study->backgrounds; i++)
		if (find_host(reader, reader->background[i].from,
			      &study->background[i].from) ||
		    find_host(reader, reader->background[i].to,
			      &study->background[i].to))
			return -EINVAL;
	if (study_check(study, reader->error))
		return 0;
	reader->line = line_at_fault(reader);
	return -EINVAL;
}

static int read_lines(struct reader *reader, struct ina_lines *lines)
{
	for (char *text; (text = ina_lines_next(lines));)
		if (read_line(reader, text, lines->line))
			return -EINVAL;
	return end_file(reader);
}

struct study *scenario_read(const char *path, char error[SCENARIO_ERROR_BYTES])
{
	struct study *study = study_new();
	struct reader reader = {
		.path = path,
		.study = study,
		.object = study,
		.line = 1,
		.section_line[TOP] = 1,
	};
	struct ina_lines lines;
	int err = ina_lines_open(&lines, path, FILE_BYTES_MAX, reader.error) ?:
			  read_lines(&reader, &lines);

	ina_lines_close(&lines);
	if (!err)
		return study;
	if (err == -EIO)
		snprintf(error, SCENARIO_ERROR_BYTES, "%s", reader.error);
	else
		snprintf(error, SCENARIO_ERROR_BYTES, "%s:%u: %s", path,
			 reader.line, reader.error);
	study_free(study);
	return NULL;
}
