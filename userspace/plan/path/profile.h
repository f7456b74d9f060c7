/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A meter that remembers what another has measured, in a file if one is named. */
#ifndef INA_PATH_PROFILE_H
#define INA_PATH_PROFILE_H

#include "meter.h"

/*
 * Takes over @source, also on failure. Without one it only reads @path, and
 * has -ENODATA for other sets. A file from other hardware is refused. NULL
 * explains.
 */
struct path_meter *path_profile_open(const struct path_host *host,
				     struct path_meter *source,
				     const char *path,
				     char error[PLAN_ERROR_BYTES]);
/* It saves itself every second too. Explains with -EIO. */
int path_profile_save(struct path_meter *profile, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PATH_PROFILE_H */
