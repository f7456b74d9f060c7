/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The allgather by which ranks take each step of joining together. A rank that
 * has failed still takes part in the next one, so all stop there, knowing why.
 */
#ifndef INA_LIB_BOOTSTRAP_EXCHANGE_H
#define INA_LIB_BOOTSTRAP_EXCHANGE_H

#include <core/types.h>

#include "lib/transport/owner.h"

#define INA_EXCHANGE_BYTES INA_ERROR_BYTES /* from one rank in one step */

struct ina_exchange {
	u32 rank, size;
	int (*gather)(void *arg, const void *mine, void *all, size_t bytes);
	void *arg;
	struct ina_owner *flow; /* carries the exchange if there is no @gather */

	u8 key[INA_KEY_BYTES]; /* the job's, once ina_rendezvous() has succeeded */
	bool ended; /* by a failure that all ranks know of */
	char error[INA_ERROR_BYTES];
	u64 all[INA_RANKS_MAX * (1 + INA_EXCHANGE_BYTES / sizeof(u64))];
};

/**
 * ina_exchange() - take one step with all ranks
 * @ex: the exchange; with @err, ex->error has the reason
 * @err: this rank's failure, which is sent in place of @mine
 * @mine: this rank's data
 * @bytes: its length, the same on all ranks; at most INA_EXCHANGE_BYTES
 *
 * Context: Waits for all ranks.
 * Return: @err, or else the error of the lowest rank that has one, or 0.
 */
int ina_exchange(struct ina_exchange *ex, int err, const void *mine,
		 size_t bytes);

/**
 * ina_exchanged() - find a rank's data from the last step
 * @ex: the exchange
 * @rank: any rank
 * @bytes: as in that step
 */
const void *ina_exchanged(const struct ina_exchange *ex, u32 rank,
			  size_t bytes);

#endif /* INA_LIB_BOOTSTRAP_EXCHANGE_H */
