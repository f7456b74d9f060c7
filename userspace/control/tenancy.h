/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What an operator says of a job's share, for inad and the commands. */
#ifndef INA_CONTROL_TENANCY_H
#define INA_CONTROL_TENANCY_H

#include <jansson.h>

#include <core/switch/switch.h>

#include "netlink.h"
#include "control/rank/tenancy_abi.h"

bool tenancy_has_key(const char *name);
/* Reads the value of the key @name, or explains with -EINVAL. */
int tenancy_read(struct tenancy *tenancy, const char *name, const char *text,
		 char error[INA_ERROR_BYTES]);
/* A user's name or number. */
int tenancy_read_user(const char *text, u32 *uid, char error[INA_ERROR_BYTES]);

/* What @upper gives takes the place of what @tenancy has. */
void tenancy_overlay(struct tenancy *tenancy, const struct tenancy *upper);
/* The same, but only where @other is the stricter or the only one. */
void tenancy_tighten(struct tenancy *tenancy, const struct tenancy *other);
/* With the defaults for what is not given. */
struct ina_tenancy tenancy_in_force(const struct tenancy *tenancy);

/* These hold only what is given. */
json_t *tenancy_to_json(const struct tenancy *tenancy);
int tenancy_from_json(struct tenancy *tenancy, json_t *object,
		      char error[INA_ERROR_BYTES]);
void tenancy_to_netlink(const struct tenancy *tenancy,
			struct nlmsghdr *request);
/* @nest may be NULL. */
struct tenancy tenancy_from_netlink(const struct nlattr *nest);

#endif /* INA_CONTROL_TENANCY_H */
