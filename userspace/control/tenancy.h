/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's weight, quota and priority limit, each of which may be given or left out. */
#ifndef INA_CONTROL_TENANCY_H
#define INA_CONTROL_TENANCY_H

#include <jansson.h>

#include <core/switch/switch.h>

#include "netlink.h"
#include "control/rank/tenancy_abi.h"

/**
 * tenancy_has_key() - check for the name of a tenancy key
 * @name: in any case
 *
 * Return: true for weight, quota and priority_max.
 */
bool tenancy_has_key(const char *name);

/**
 * tenancy_read() - parse one key
 * @tenancy: must not have that key yet
 * @name: the key
 * @text: its value
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int tenancy_read(struct tenancy *tenancy, const char *name, const char *text,
		 char error[INA_ERROR_BYTES]);

/**
 * tenancy_read_user() - parse a user
 * @text: a name or a number
 * @uid: gets the user
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int tenancy_read_user(const char *text, u32 *uid, char error[INA_ERROR_BYTES]);

/**
 * tenancy_overlay() - override a tenancy's keys
 * @tenancy: is changed
 * @upper: every key that it gives is taken
 */
void tenancy_overlay(struct tenancy *tenancy, const struct tenancy *upper);

/**
 * tenancy_tighten() - combine two tenancies into the stricter
 * @tenancy: is changed
 * @other: a key is taken if it is stricter, or missing in @tenancy
 */
void tenancy_tighten(struct tenancy *tenancy, const struct tenancy *other);

/**
 * tenancy_in_force() - convert a tenancy for the core
 * @tenancy: keys that it leaves out get their defaults
 *
 * Return: the values to enforce.
 */
struct ina_tenancy tenancy_in_force(const struct tenancy *tenancy);

/**
 * tenancy_to_json() - convert a tenancy to JSON
 * @tenancy: only the keys that it gives are written
 *
 * Return: a new object.
 */
json_t *tenancy_to_json(const struct tenancy *tenancy);

/**
 * tenancy_from_json() - parse a tenancy from JSON
 * @tenancy: is overwritten
 * @object: keys with whole numbers
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int tenancy_from_json(struct tenancy *tenancy, json_t *object,
		      char error[INA_ERROR_BYTES]);

/**
 * tenancy_to_netlink() - add a tenancy's attributes to a request
 * @tenancy: only the keys that it gives are written
 * @request: being built
 */
void tenancy_to_netlink(const struct tenancy *tenancy,
			struct nlmsghdr *request);

/**
 * tenancy_from_netlink() - parse a tenancy's attributes
 * @nest: may be NULL
 *
 * Return: the tenancy.
 */
struct tenancy tenancy_from_netlink(const struct nlattr *nest);

#endif /* INA_CONTROL_TENANCY_H */
