/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The steps that ranks take together while they join. A rank that has failed
 * still takes the next one, and so all stop there, knowing why.
 */
#ifndef INA_LIB_EXCHANGE_H
#define INA_LIB_EXCHANGE_H

#include <core/types.h>

#include "lib/transport/owner.h"

#define INA_EXCHANGE_BYTES INA_ERROR_BYTES /* from one rank in one step */

struct ina_exchange {
	u32 rank, size;
	int (*gather)(void *arg, const void *mine, void *all, size_t bytes);
	void *arg;
	struct ina_owner *flow; /* serves if there is no @gather */

	u8 key[INA_KEY_BYTES]; /* the job's, once ina_meet() has succeeded */
	bool ended; /* by a failure that all ranks know of */
	char error[INA_ERROR_BYTES];
	u64 all[INA_RANKS_MAX * (1 + INA_EXCHANGE_BYTES / sizeof(u64))];
};

/*
 * Gives the others @bytes at @mine, or else this rank's @err with its reason in
 * ex->error. Returns @err, or else that of the lowest rank that has one.
 */
int ina_exchange(struct ina_exchange *ex, int err, const void *mine,
		 size_t bytes);

/* What @rank gave in the last step, which was one of @bytes. */
const void *ina_exchanged(const struct ina_exchange *ex, u32 rank,
			  size_t bytes);

#endif /* INA_LIB_EXCHANGE_H */
