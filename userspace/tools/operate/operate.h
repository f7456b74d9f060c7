/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the operator's commands know and do. Reports are the JSON documents of
 * ina(8). A failure is NULL or a negative errno, with the reason in @error;
 * -EINVAL means that the input was bad.
 */
#ifndef INA_OPERATE_H
#define INA_OPERATE_H

#include <jansson.h>

#include <util/clock.h>
#include <core/tunables.h>
#include <control/tenancy.h>

/* Members of an object, which may be NULL. What is missing is "", 0 or false. */
const char *text_at(const json_t *object, const char *key);
json_int_t number_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);

/* Changes to a job, or to the default tunables. */
struct settings {
	u32 given; /* a bit for each tunable, in the order of INA_TUNABLES */
	struct ina_tunables tune;
	bool routed;
	u32 endpoints;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u32 capacity[INA_ENDPOINTS_MAX];
};

/* "NAME=VALUE" */
int settings_add_tunable(struct settings *settings, const char *text,
			 char error[INA_ERROR_BYTES]);
/* "ADDRESS[:PORT][,capacity=X]" or "none" */
int settings_add_endpoint(struct settings *settings, const char *text,
			  char error[INA_ERROR_BYTES]);
/* "ADDRESS[:PORT]". Without one the port is 0. */
int address_read(const char *text, struct ina_addr *addr,
		 char error[INA_ERROR_BYTES]);
/* "-" is standard input. */
int key_read(const char *path, u8 key[INA_KEY_BYTES],
	     char error[INA_ERROR_BYTES]);

/* The defaults, or with @job that job's. With no @names, all of them. */
json_t *tunables_report(const u32 *job, char *const *names, u32 count,
			char error[INA_ERROR_BYTES]);
/* In the same form, the tunables that @settings gives. */
json_t *settings_report(const struct settings *settings);
int tunables_set_defaults(const struct settings *settings,
			  char error[INA_ERROR_BYTES]);

/* This host's flows and administrator's jobs; with @job, only its. */
json_t *jobs_report(const u32 *job, char error[INA_ERROR_BYTES]);
int job_new(u32 number, const struct ina_job *job, u32 uid,
	    char error[INA_ERROR_BYTES]);
int job_del(u32 number, char error[INA_ERROR_BYTES]);
/* Changes the job's flows of both owners. */
int job_set(u32 number, const struct settings *settings,
	    char error[INA_ERROR_BYTES]);

struct tenancy_change {
	bool has_uid; /* else the user is that of an administrator's job */
	u32 uid;
	bool reset; /* first forget the earlier changes */
	struct tenancy tenancy;
};

/* In the module if it knows the job, and in inad if that runs. */
int job_set_tenancy(u32 number, const struct tenancy_change *change,
		    char error[INA_ERROR_BYTES]);

json_t *switch_report(char error[INA_ERROR_BYTES]);

/* Turns looks at the flows into rates. Starts zeroed. */
struct meter {
	json_t *first, *last;
	json_t *waits; /* what each look saw of the flows that waited */
	u64 first_at, last_at;
	u32 looks;
};

int meter_look(struct meter *meter, char error[INA_ERROR_BYTES]);
/* From the first look to the last, which becomes the next first. */
json_t *meter_read(struct meter *meter);
void meter_end(struct meter *meter);

struct doctor_options {
	const char *config_file; /* inad's, or NULL to find it */
	const struct hostlist
		*hosts; /* NULL: those that have joined its endpoints */
	u32 measure_ms; /* for each round; 0: no rate is measured */
};

json_t *doctor_report(const struct doctor_options *options);

/*
 * Runs a program for a bounded time, and returns what it wrote to the
 * descriptor @fd; the caller frees that. NULL if it could not be run to its end.
 */
char *program_output(char *const *argv, int fd, int *status);

#endif /* INA_OPERATE_H */
