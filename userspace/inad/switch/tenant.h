/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Allocates the indexes of struct ina_tenants. A tenant is one user's job number.
 * All its tokens count together, so a job gets no more slots by opening more flows.
 */
#ifndef INA_INAD_SWITCH_TENANT_H
#define INA_INAD_SWITCH_TENANT_H

#include <core/switch/switch.h>

/* Returns the index, with a reference, or -1 if all are taken. */
int tenant_get(u32 uid, u32 job);
/* Takes a reference to an index that an earlier inad gave out. */
void tenant_adopt(u32 index);
/*
 * Exchanges an adopted reference for one to the tenant of @uid and @job, keeping the
 * index if possible. Returns the index, or -1 if all are taken.
 */
int tenant_name(u32 index, u32 uid, u32 job);
void tenant_put(u32 index);

#endif /* INA_INAD_SWITCH_TENANT_H */
