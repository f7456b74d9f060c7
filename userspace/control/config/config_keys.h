/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interface between the reader of inad.conf and the parsers of its keys. */
#ifndef INA_CONTROL_CONFIG_CONFIG_KEYS_H
#define INA_CONTROL_CONFIG_CONFIG_KEYS_H

#include <errno.h>

#include <util/text.h>

#include "settings.h"

#define CONFIG_VERSION 1
#define CONFIG_KEYS_MAX 32

enum section {
	TOP,
	HOST,
	SWITCH,
	RULE
};

struct reader {
	struct config *config;
	enum section section;
	u32 line;
	char error[INA_ERROR_BYTES];
};

struct key {
	enum section section;
	const char *name;
	int (*parse)(struct reader *reader, const struct key *key, char *value);
	size_t offset, size;
	enum {
		RELOADS,
		FIXED,
		REPEATS
	} kind;
	u32 least, most;
};

#define bad(reader, ...) ina_explain((reader)->error, -EINVAL, __VA_ARGS__)

enum {
	KEY_VERSION,
	KEY_KEY_FILE,
	KEY_MODE,
	KEY_ABOVE
};

/* Ends with a key that has no name. */
extern const struct key config_keys[];

static inline void *key_field(struct config *of, const struct key *key)
{
	return (char *)of + key->offset;
}

#endif /* INA_CONTROL_CONFIG_CONFIG_KEYS_H */
