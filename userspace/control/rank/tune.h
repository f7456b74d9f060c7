/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tunables by name, for userspace. */
#ifndef INA_CONTROL_RANK_TUNE_H
#define INA_CONTROL_RANK_TUNE_H

#include <core/tunables.h>

/**
 * ina_tune_set() - set one tunable from text
 * @tune: is changed
 * @name: the tunable
 * @value: a decimal number in its range
 * @error: gets the reason for -EINVAL
 */
int ina_tune_set(struct ina_tunables *tune, const char *name, const char *value,
		 char error[INA_ERROR_BYTES]);

/**
 * ina_tune_load() - read this process's tunables
 * @tune: gets the defaults, then the module's values from sysfs, then INA_TUNE's
 * @error: gets the reason for -EINVAL
 */
int ina_tune_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES]);

#endif /* INA_CONTROL_RANK_TUNE_H */
