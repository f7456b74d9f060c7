/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tunables by name, for userspace. */
#ifndef INA_LIB_TUNE_H
#define INA_LIB_TUNE_H

#include <core/tunables.h>

/* Both return 0, or -EINVAL with the reason in @error. */
int ina_tune_set(struct ina_tunables *tune, const char *name, const char *value,
		 char error[INA_ERROR_BYTES]);
/* The defaults, then the module's from sysfs, then INA_TUNE="name=value,...". */
int ina_tune_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_TUNE_H */
