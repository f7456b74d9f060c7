/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The places in struct ina_tenants. A tenant is one user's job number: all its
 * tokens count together, so that more flows buy a job no more slots.
 */
#ifndef INA_INAD_SWITCH_TENANT_H
#define INA_INAD_SWITCH_TENANT_H

#include <core/switch/switch.h>

/* Returns the index, with a reference, or -1 if all are taken. */
int tenant_get(u32 uid, u32 job);
/* Takes a reference to an index that an earlier inad gave out. */
void tenant_adopt(u32 index);
/* Trades that reference for one to the same index, if it can, with a name. */
int tenant_name(u32 index, u32 uid, u32 job);
void tenant_put(u32 index);

#endif /* INA_INAD_SWITCH_TENANT_H */
