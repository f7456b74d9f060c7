/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's shared memory, and its entries in the XDP maps. */
#ifndef INA_INAD_HOST_FAST_PATH_H
#define INA_INAD_HOST_FAST_PATH_H

#include "flow.h"

/**
 * fast_path_start() - keep an earlier inad's flows in XDP for JOIN_LEASE
 *
 * Their owners can reconnect in that time.
 */
void fast_path_start(void);

/**
 * fast_path_grant() - make the shared memory of a new flow, and enter it in XDP
 * @flow: an open flow
 *
 * Return: a descriptor for the caller to close, or -1 with the reason in @flow.
 */
int fast_path_grant(struct flow *flow);

/**
 * fast_path_adopt() - take over a running flow that an earlier inad set up
 * @flow: an open flow; gets the reason for a failure
 * @memory: the descriptor that its engine passed as proof, or -1 for the module
 */
void fast_path_adopt(struct flow *flow, int memory);

/* Rewrites @flow's XDP entry after a change of routes or interfaces. */
void fast_path_update(struct flow *flow);

/**
 * fast_path_release() - remove a flow from XDP
 * @flow: need not have the fast path
 */
void fast_path_release(struct flow *flow);

#endif /* INA_INAD_HOST_FAST_PATH_H */
