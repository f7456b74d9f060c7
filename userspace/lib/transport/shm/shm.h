/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An owner for ranks that share a host. They combine each message in shared
 * memory, and their leader passes it through a flow that has one rank for each
 * host. With integers the result is that of ranks apart; floats.c has the order
 * in which floats are added.
 */
#ifndef INA_LIB_SHM_H
#define INA_LIB_SHM_H

#include "lib/transport/owner.h"
#include "lib/bootstrap/roster.h"

struct ina_local;

/*
 * The steps of setting it up. All ranks have invited before any enters. @door
 * is the socket that this rank's @card names.
 */
int ina_local_new(const struct ina_roster *roster,
		  const struct ina_owner_config *config,
		  struct ina_local **local, char error[INA_ERROR_BYTES]);
int ina_local_invite(struct ina_local *local, const struct ina_card *cards,
		     char error[INA_ERROR_BYTES]);
int ina_local_enter(struct ina_local *local, int door,
		    const struct ina_card *card, char error[INA_ERROR_BYTES]);
/*
 * The leader passes its @flow, or @err and @error from opening it, and the
 * others wait for that. On a single host, a rank may pass a flow to be held
 * idle. Takes over @flow, unless it fails.
 */
int ina_local_start(struct ina_local *local, int err, struct ina_owner *flow,
		    char error[INA_ERROR_BYTES]);
struct ina_owner *ina_local_owner(struct ina_local *local);
/* For one that has not started; NULL is allowed. */
void ina_local_free(struct ina_local *local);

/*
 * The flow waits this much longer than a host's ranks do for each other, since
 * only they can tell which of them is late. The longest time-outs have no room.
 */
static inline u32 ina_local_grace_ms(u32 timeout_ms)
{
	return timeout_ms > 1000000000 ? 0 : ina_min(timeout_ms / 4, 1000);
}

#endif /* INA_LIB_SHM_H */
