/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A meter that remembers what another has measured, in a file if one is named. */
#ifndef INA_PLAN_PATH_PROFILE_H
#define INA_PLAN_PATH_PROFILE_H

#include "meter.h"

/**
 * path_profile_open() - create a meter that caches the results of another
 * @host: the host's topology
 * @source: the other meter, which it owns from now on, also on failure. If NULL, a
 *   set of hops that is not in the file gives -ENODATA.
 * @path: the cache's file, or NULL. One from other hardware is refused.
 * @error: gets the reason for a failure
 *
 * Return: the meter, or NULL.
 */
struct path_meter *path_profile_open(const struct path_host *host,
				     struct path_meter *source,
				     const char *path,
				     char error[PLAN_ERROR_BYTES]);

/**
 * path_profile_save() - write the cache to its file, as measuring also does every
 *   second
 * @profile: from path_profile_open()
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EIO.
 */
int path_profile_save(struct path_meter *profile, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PATH_PROFILE_H */
