// SPDX-License-Identifier: GPL-2.0
/* The two locks on a flow: the module's, and the one shared with XDP. */
#include <linux/delay.h>

#include "internal.h"

/*
 * XDP holds a flow's lock for one frame, but a hypervisor can stop its CPU
 * meanwhile. Tries are counted, since time also passes while this one is
 * stopped.
 */
#define INA_QUICK_TRIES 1000
#define INA_SLOW_TRIES 100000
#define INA_SLOW_TRY_US 10

void ina_owner_lock_flow(struct ina_sock *isk)
{
	u32 *lock;

	if (!isk->pages.pinned || isk->broken)
		return;
	lock = &isk->pages.memory->flow.lock;
	for (u32 i = 0; i < INA_QUICK_TRIES + INA_SLOW_TRIES; i++) {
		if (!READ_ONCE(*lock) && !cmpxchg_acquire(lock, 0, 1)) {
			isk->holds_flow_lock = true;
			return;
		}
		if (i < INA_QUICK_TRIES)
			cpu_relax();
		else
			udelay(INA_SLOW_TRY_US);
	}
	ina_owner_break(
		isk, EIO,
		"the fast path kept the flow's lock; turn fast_path off in inad.conf");
}

void __ina_owner_lock(struct ina_sock *isk) __acquires(&isk->lock)
{
	spin_lock(&isk->lock);
	ina_owner_lock_flow(isk);
}

void __ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock)
{
	if (isk->holds_flow_lock) {
		isk->holds_flow_lock = false;
		/* Pairs with the compare-and-swap here and in XDP. */
		smp_store_release(&isk->pages.memory->flow.lock, 0);
	}
	spin_unlock(&isk->lock);
}

void ina_owner_lock(struct ina_sock *isk) __acquires(&isk->lock)
{
	local_bh_disable();
	__ina_owner_lock(isk);
}

void ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock)
{
	__ina_owner_unlock(isk);
	local_bh_enable();
}
