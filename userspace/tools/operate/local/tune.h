/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ina tune: reporting tunables, and setting their defaults. */
#ifndef INA_TOOLS_OPERATE_LOCAL_TUNE_H
#define INA_TOOLS_OPERATE_LOCAL_TUNE_H

#include "settings.h"

/**
 * tunables_report() - list tunables with their values, ranges and meanings
 * @job: the job whose values are wanted, or NULL for the defaults
 * @names: the tunables to list
 * @count: of @names; 0 lists all
 * @error: gets the reason for a failure
 *
 * Return: the report, or NULL with errno set.
 */
json_t *tunables_report(const u32 *job, char *const *names, u32 count,
			char error[INA_ERROR_BYTES]);

/**
 * settings_report() - list new values in the form of tunables_report()
 * @settings: the tunables that were set
 */
json_t *settings_report(const struct settings *settings);

/**
 * tunables_set_defaults() - write new defaults to the module's sysfs files
 * @settings: the tunables to set
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno; -ENODEV if the module is not loaded.
 */
int tunables_set_defaults(const struct settings *settings,
			  char error[INA_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_LOCAL_TUNE_H */
