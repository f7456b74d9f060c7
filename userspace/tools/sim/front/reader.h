/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the sections of a scenario file (scenario.c) and its keys share. */
#ifndef INA_SIM_FRONT_READER_H
#define INA_SIM_FRONT_READER_H

#include <util/lines.h>
#include <util/text.h>
#include <tools/sim/config/study.h>

#include "value.h"

#define SCENARIO_VERSION 1
#define SECTION_KEYS_MAX 64

enum section {
	TOP,
	NETWORK,
	TUNE,
	JOB,
	BACKGROUND,
	SECTIONS
};

/* A piece of the file's text, and its line. */
struct mention {
	char *text;
	u32 line;
};

struct reader {
	const char *path;
	struct study *study;
	u32 line; /* the line that an error is about */
	char error[INA_ERROR_BYTES];

	/* The section being read. */
	enum section section;
	void *object; /* the struct that its keys fill */
	struct mention given[SECTION_KEYS_MAX];
	struct job_draft {
		u32 copies;
		double compute_scale;
		u32 straggler_line[STUDY_STRAGGLERS_MAX];
	} draft;

	/* For what can be checked only at the end. */
	u32 section_line[SECTIONS]; /* of the last of each kind */
	u32 job_line[STUDY_JOBS_MAX];
	struct {
		u32 line;
		struct mention from, to;
	} background[STUDY_BACKGROUND_MAX];
};

#define bad(reader, ...) ina_explain((reader)->error, -EINVAL, __VA_ARGS__)

#endif /* INA_SIM_FRONT_READER_H */
