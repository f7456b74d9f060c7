/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Forming a job: from a rank's settings to an open transport.
 *
 * launcher/ and settings.c read the environment. rendezvous.c then takes all
 * ranks through the same steps, each an allgather (exchange.c): they exchange
 * peer_info.h, set up shared memory, find an address of rank 0 (root.c), agree
 * on a key (key/), open the flow (flow.c) and add lanes (lane_count.c,
 * lane_setup.c).
 *
 * All of it runs on the thread that joins, and takes no lock.
 * May use: lib/bootstrap, lib/transport, control/rank.
 */
#ifndef INA_LIB_BOOTSTRAP_RENDEZVOUS_H
#define INA_LIB_BOOTSTRAP_RENDEZVOUS_H

#include "settings.h"
#include "exchange.h"

/**
 * ina_rendezvous() - find the job's other ranks, and open a transport to them
 * @env: this rank's settings
 * @ex: the exchange. Without ex->gather, it runs over a flow of all ranks to the root
 *	in @env
 * @err: this rank's failure so far, which the others are told of
 * @owner: gets the transport
 *
 * Context: Waits for all ranks.
 * Return: 0, or a negative errno with the reason in ex->error.
 */
int ina_rendezvous(const struct ina_env *env, struct ina_exchange *ex, int err,
		   struct ina_owner **owner);

#endif /* INA_LIB_BOOTSTRAP_RENDEZVOUS_H */
