/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The key of a job that the environment describes. */
#ifndef INA_LIB_BOOTSTRAP_LAUNCHER_JOB_KEY_H
#define INA_LIB_BOOTSTRAP_LAUNCHER_JOB_KEY_H

#include "shell.h"
#include "lib/bootstrap/settings.h"

/* What distinguishes a job from the user's others. It is hashed into the key. */
struct ina_job_identity {
	u32 number;
	u32 port;
	u64 attempt; /* how often the launcher has restarted the job */
	struct ina_shell shell; /* only if nothing else names the job */
};

/**
 * ina_key_make() - derive the job's key from INA_KEY, a launcher's secret or the key
 * file
 * @identity: the job's
 * @secret: the name of the launcher's secret variable, or NULL
 * @key: gets text, padded with zeros, so that it can be passed on as INA_KEY
 * @advice: gets what to tell the user if rank 0 refuses the key
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int ina_key_make(const struct ina_job_identity *identity, const char *secret,
		 u8 key[INA_KEY_BYTES], char advice[INA_ADVICE_BYTES],
		 char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_LAUNCHER_JOB_KEY_H */
