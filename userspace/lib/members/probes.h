/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Liveness probes. While a collective makes no progress, a rank probes the
 * others, and fails the job if one is gone. Call these with the monitor's lock
 * held.
 */
#ifndef INA_LIB_MEMBERS_PROBES_H
#define INA_LIB_MEMBERS_PROBES_H

#include "state.h"

/* Runs at each tick of the monitor. Returns false if @ms needs no further tick. */
bool ina_membership_tick(struct ina_membership *ms);
/*
 * Tells the transport not to wait at its close for ranks that are lost. After
 * the agreement that is all of them, since the survivors have already told each
 * other of the failure.
 */
void ina_membership_forget_lost(struct ina_membership *ms);

#endif /* INA_LIB_MEMBERS_PROBES_H */
