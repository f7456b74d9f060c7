/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_OPERATE_INTERNAL_H
#define INA_OPERATE_INTERNAL_H

#include <errno.h>
#include <stdlib.h>

#include <util/macros.h>
#include <util/net/address.h>
#include <util/text.h>

#include "operate.h"

#define put(object, key, value) json_object_set_new(object, key, value)

#define MODULE_SYSFS "/sys/kernel/ina"

/* Null for "". Bytes that are not UTF-8 become question marks. */
json_t *text_or_null(const char *text);
/* A command of inad's that takes no argument. */
json_t *ask_inad(const char *command, char error[INA_ERROR_BYTES]);
/* Whether the errno of ask_inad() means that there is no inad. */
bool inad_absent(int err);

struct tunable {
	const char *name, *meaning;
	u32 preset, least, most;
	size_t offset;
};

extern const struct tunable tunables[];
extern const u32 tunable_count;

u32 tunable_value(const struct ina_tunables *tune, u32 index);
/* The module's defaults; without it, those of an engine started from here. */
int tunables_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES]);
/* The tunables that @settings gives, by name. */
json_t *settings_values(const struct settings *settings);
int tunables_suit_job(const struct settings *settings,
		      char error[INA_ERROR_BYTES]);

/* These fail with -ENODEV if the module is not loaded. */
int module_list(json_t *flows, json_t *jobs, char error[INA_ERROR_BYTES]);
int module_set_job(u32 number, const struct settings *settings,
		   char error[INA_ERROR_BYTES]);
int module_set_tenancy(u32 number, u32 uid, const struct tenancy_change *change,
		       char error[INA_ERROR_BYTES]);

/* Whether two reports are of one flow. */
bool flow_same(const json_t *a, const json_t *b);

/* The file's first line, without its end. False if it cannot be read. */
bool file_line(const char *path, char *line, size_t size);
/* Whether a line of the file has @text. */
bool file_has(const char *path, const char *text);

#endif /* INA_OPERATE_INTERNAL_H */
