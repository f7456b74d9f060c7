/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A whole plan's limits, its file and its text. */
#ifndef INA_PLAN_WHOLE_REPORT_H
#define INA_PLAN_WHOLE_REPORT_H

#include "state.h"

/**
 * whole_followed() - choose between the planned and the unplanned routes
 * @whole: after whole_plan()
 *
 * Return: those that the job will follow. On one host they have no plan.
 */
const struct route_report *whole_followed(const struct whole *whole);

/**
 * whole_explain_routes() - say which routes the job will follow, and why
 * @whole: after whole_plan()
 *
 * Return: a new string.
 */
char *whole_explain_routes(const struct whole *whole);

struct whole_limit {
	const char *part; /* "network" or "bus"; NULL if nothing is known */
	double gbps, payload_gbps;
	char *name; /* the caller frees it */
	const char *method;
};

/**
 * whole_network_limit() - find what limits the job between hosts
 * @whole: after whole_plan()
 *
 * Return: the limit, whose name the caller frees.
 */
struct whole_limit whole_network_limit(const struct whole *whole);

/**
 * whole_bus_limit() - find what limits the job inside its hosts
 * @whole: after whole_plan()
 *
 * Return: the limit, whose name the caller frees.
 */
struct whole_limit whole_bus_limit(const struct whole *whole);

/**
 * whole_payload_phrase() - put a limit's payload rate into words
 * @whole: after whole_plan()
 * @limit: one of the plan's limits
 *
 * Return: a new string.
 */
char *whole_payload_phrase(const struct whole *whole, struct whole_limit limit);

/**
 * whole_bottleneck() - find the lower of the network's and the buses' limits
 * @whole: after whole_plan()
 *
 * Return: the limit, whose name the caller frees.
 */
struct whole_limit whole_bottleneck(const struct whole *whole);

/**
 * whole_bus_hosts() - name the hosts that share a ring search
 * @whole: after whole_plan()
 * @bus: one of whole->buses
 *
 * Return: a new host list.
 */
char *whole_bus_hosts(const struct whole *whole, const struct whole_bus *bus);

/**
 * whole_json() - build the plan's file
 * @whole: after whole_plan()
 * @placement: as JSON; the document takes it over
 * @apply_line: the command that applies the routes, or NULL
 * @launch_line: the command that starts the job
 *
 * Return: a new document.
 */
json_t *whole_json(const struct whole *whole, json_t *placement,
		   const char *apply_line, const char *launch_line);

/* The table of ranks. */
#define WHOLE_COLUMNS 7
extern const char *const whole_headings[WHOLE_COLUMNS];

/**
 * whole_cells() - format one row of the table of ranks
 * @whole: after whole_plan()
 * @rank: the row's rank
 * @cells: gets a new string for each column
 */
void whole_cells(const struct whole *whole, u32 rank,
		 char *cells[WHOLE_COLUMNS]);

/**
 * whole_print() - print the table of ranks, and the limits
 * @out: where to write
 * @whole: after whole_plan()
 */
void whole_print(FILE *out, const struct whole *whole);

#endif /* INA_PLAN_WHOLE_REPORT_H */
