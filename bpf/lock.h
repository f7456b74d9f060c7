/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lock of one word in a map, which the owner can map and take too. A
 * bpf_spin_lock can be neither mapped nor held across a call.
 */
#ifndef INA_BPF_LOCK_H
#define INA_BPF_LOCK_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>
#include <core/types.h>

struct lock_attempt {
	u32 *lock;
	bool taken;
};

static long lock_again(u32 index, struct lock_attempt *attempt)
{
	attempt->taken = !__sync_val_compare_and_swap(attempt->lock, 0, 1);
	return attempt->taken;
}

/* Takes @lock, or returns false after @tries more attempts. */
INA_INLINE bool lock_within(u32 *lock, u32 tries)
{
	struct lock_attempt attempt = { lock, false };

	if (!__sync_val_compare_and_swap(lock, 0, 1))
		return true;
	bpf_loop(tries, lock_again, &attempt, 0);
	return attempt.taken;
}

/* An exchange, since BPF on 6.1 has no store with release order. */
INA_INLINE void unlock(u32 *lock)
{
	__sync_lock_test_and_set(lock, 0);
}

#endif /* INA_BPF_LOCK_H */
