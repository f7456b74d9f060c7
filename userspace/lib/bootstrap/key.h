/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The key of a job that the environment describes. */
#ifndef INA_LIB_KEY_H
#define INA_LIB_KEY_H

#include "shell.h"

#define INA_ADVICE_BYTES 352

/* What tells a job from the user's others. It goes into the key. */
struct ina_job_identity {
	u32 number;
	u32 port;
	u64 attempt; /* how often the launcher has restarted the job */
	struct ina_shell shell; /* only if nothing else names the job */
};

/*
 * Makes @key from INA_KEY, else from the launcher's variable @secret, which may be
 * NULL, else from the user's file. It is always text, padded with zeros, so that
 * it can be passed on as INA_KEY. @advice is for a rank that rank 0 refuses.
 */
int ina_key_make(const struct ina_job_identity *identity, const char *secret,
		 u8 key[INA_KEY_BYTES], char advice[INA_ADVICE_BYTES],
		 char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_KEY_H */
