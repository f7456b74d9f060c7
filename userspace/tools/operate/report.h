/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/ does the work behind the commands that inspect or change a running
 * cluster. cli/ reads their options and prints their results.
 *
 *   local/     this host's flows, jobs and tunables
 *   remote/    requests to other machines' inads, and rate measurements
 *   rollout/   applying a route plan, and replanning while it is in force
 *   doctor/    the checks of ina doctor; firewall/ evaluates rulesets for them
 *   launch/    starting a job's processes under Slurm or another launcher
 *
 * The files here are what those share, and setup.h is ina setup. All of it runs
 * in the command's one thread, and takes no lock.
 * May use: control.
 *
 * Results are reports: the JSON documents of ina(8), which the caller frees. A
 * failure is NULL or a negative errno, with the reason in @error. -EINVAL means
 * that the input was bad. This header reads and builds reports.
 */
#ifndef INA_TOOLS_OPERATE_REPORT_H
#define INA_TOOLS_OPERATE_REPORT_H

#include <jansson.h>
#include <stdbool.h>

/* Sets a member, and takes over the reference to @value. */
#define put(object, key, value) json_object_set_new(object, key, value)

/**
 * text_at() - read a string member
 * @object: may be NULL
 * @key: the member's name
 *
 * Return: a string that @object owns, or "" if there is none.
 */
const char *text_at(const json_t *object, const char *key);

/**
 * number_at() - read an integer member
 * @object: may be NULL
 * @key: the member's name
 *
 * Return: its value, or 0 if there is none.
 */
json_int_t number_at(const json_t *object, const char *key);

/**
 * flag_at() - read a boolean member
 * @object: may be NULL
 * @key: the member's name
 *
 * Return: its value, or false if there is none.
 */
bool flag_at(const json_t *object, const char *key);

/**
 * text_or_null() - make a JSON string from untrusted text
 * @text: if it is not UTF-8, all but its ASCII bytes become question marks
 *
 * Return: a new string, or JSON's null for "".
 */
json_t *text_or_null(const char *text);

#endif /* INA_TOOLS_OPERATE_REPORT_H */
