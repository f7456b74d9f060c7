/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Changes that an administrator asks for: parsing them, and checking them. */
#ifndef INA_TOOLS_OPERATE_LOCAL_SETTINGS_H
#define INA_TOOLS_OPERATE_LOCAL_SETTINGS_H

#include <jansson.h>

#include <control/tenancy.h>
#include <core/tunables.h>

/* Changes to a job, or to the default tunables. Starts zeroed. */
struct settings {
	u32 given; /* a bit for each tunable, in the order of INA_TUNABLES */
	struct ina_tunables tune;
	bool routed; /* the endpoints are to be replaced, possibly by none */
	u32 endpoints;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u32 capacity[INA_ENDPOINTS_MAX];
};

struct tenancy_change {
	bool has_uid; /* else the user is that of an administrator's job */
	u32 uid;
	bool reset; /* first forget the earlier changes */
	struct tenancy tenancy;
};

/**
 * settings_add_tunable() - parse one tunable
 * @settings: gets the value
 * @text: "NAME=VALUE"
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int settings_add_tunable(struct settings *settings, const char *text,
			 char error[INA_ERROR_BYTES]);

/**
 * settings_add_endpoint() - parse one switch endpoint
 * @settings: gets it, in sorted order
 * @text: "ADDRESS[:PORT][,capacity=X]" or "none"
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int settings_add_endpoint(struct settings *settings, const char *text,
			  char error[INA_ERROR_BYTES]);

/**
 * address_read() - parse a numeric unicast address
 * @text: "ADDRESS[:PORT]"
 * @addr: gets it, with port 0 if none is given
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int address_read(const char *text, struct ina_addr *addr,
		 char error[INA_ERROR_BYTES]);

/**
 * key_read() - read a job's key from a file
 * @path: "-" is standard input
 * @key: gets it without trailing newlines, padded with zeros
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int key_read(const char *path, u8 key[INA_KEY_BYTES],
	     char error[INA_ERROR_BYTES]);

/* Fails if applying @settings to @tune gives an invalid window or port range. */
int settings_check_ranges(const struct settings *settings,
			  struct ina_tunables tune,
			  char error[INA_ERROR_BYTES]);
/* Fails if @settings has a tunable that cannot be set for one job. */
int settings_refuse_host_wide(const struct settings *settings,
			      char error[INA_ERROR_BYTES]);
/* Both checks, for a job whose present values are unknown. */
int settings_check_for_job(const struct settings *settings,
			   char error[INA_ERROR_BYTES]);

/* Returns the given tunables as a JSON object of names and values. */
json_t *settings_values(const struct settings *settings);

#endif /* INA_TOOLS_OPERATE_LOCAL_SETTINGS_H */
