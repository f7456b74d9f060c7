/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tunables of <core/tunables.h> by index, and their host-wide defaults. */
#ifndef INA_TOOLS_OPERATE_LOCAL_TUNABLES_H
#define INA_TOOLS_OPERATE_LOCAL_TUNABLES_H

#include <core/tunables.h>

#define MODULE_SYSFS "/sys/kernel/ina"

struct tunable {
	const char *name, *meaning;
	u32 preset, least, most;
	size_t offset; /* in struct ina_tunables */
};

/* Generated from INA_TUNABLES, in its order. */
extern const struct tunable tunables[];
extern const u32 tunable_count;

/* Returns the index of the tunable @name, or -EINVAL. */
int tunable_find(const char *name, char error[INA_ERROR_BYTES]);
u32 tunable_value(const struct ina_tunables *tune, u32 index);
/* Whether the tunable applies to the whole host, and cannot be set for one job. */
bool tunable_is_host_wide(u32 index);

/* Whether the module is loaded, and so holds the defaults. */
bool tunables_in_sysfs(void);
int tunable_write_default(const char *name, u32 value,
			  char error[INA_ERROR_BYTES]);

/**
 * tunables_load() - read the values that a new flow would get
 * @tune: gets the module's defaults, or without the module the built-in ones as
 *	changed by INA_TUNE
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int tunables_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_LOCAL_TUNABLES_H */
