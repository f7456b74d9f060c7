// SPDX-License-Identifier: GPL-2.0
/*
 * The two locks on a flow: the module's, and the one shared with XDP.
 *
 * The shared lock is tried once, under the module's. If XDP has it, a softirq
 * leaves its work to a worker, and a task waits with BHs on and no spinlock.
 */
#include <linux/delay.h>

#include "lock.h"
#include "sock.h"
#include "state.h"
#include "trace.h"

/*
 * XDP holds a flow's lock for one frame, but a hypervisor can stop its CPU
 * meanwhile. Tries are counted, since time also passes while this one is
 * stopped.
 */
#define INA_QUICK_TRIES 1000
#define INA_SLOW_TRIES 1000
#define INA_SLOW_TRY_US 1000

bool ina_owner_has_flow(const struct ina_sock *isk)
{
	return isk->holds_flow_lock || !isk->pages.pinned || isk->broken ||
	       isk->ended;
}

bool ina_owner_try_flow(struct ina_sock *isk)
{
	if (!ina_owner_has_flow(isk))
		isk->holds_flow_lock =
			!cmpxchg_acquire(&isk->pages.memory->flow.lock, 0, 1);
	trace_ina_lock(isk, ina_owner_has_flow(isk));
	return ina_owner_has_flow(isk);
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

void ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock)
{
	__ina_owner_unlock(isk);
	local_bh_enable();
}

bool ina_owner_trylock(struct ina_sock *isk)
{
	local_bh_disable();
	spin_lock(&isk->lock);
	if (ina_owner_try_flow(isk)) {
		__release(&isk->lock);
		return true;
	}
	ina_owner_unlock(isk);
	return false;
}

void ina_owner_lock(struct ina_sock *isk) __acquires(&isk->lock)
{
	might_sleep();
	for (u32 i = 0; !ina_owner_trylock(isk); i++) {
		const u32 *lock = &isk->pages.memory->flow.lock;

		if (i == INA_SLOW_TRIES) {
			spin_lock_bh(&isk->lock);
			ina_owner_break(
				isk, EIO,
				"the fast path kept the flow's lock; turn fast_path off in inad.conf");
			spin_unlock_bh(&isk->lock);
		}
		for (u32 k = 0; k < INA_QUICK_TRIES && READ_ONCE(*lock); k++)
			cpu_relax();
		if (READ_ONCE(*lock))
			usleep_range(INA_SLOW_TRY_US, 2 * INA_SLOW_TRY_US);
	}
	__acquire(&isk->lock);
}
