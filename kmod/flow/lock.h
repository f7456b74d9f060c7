/* SPDX-License-Identifier: GPL-2.0 */
/* The two locks on a flow. sock.h gives their order. */
#ifndef INA_KMOD_FLOW_LOCK_H
#define INA_KMOD_FLOW_LOCK_H

#include "sock.h"

/* Whether the holder of isk->lock may call the core. */
bool ina_owner_has_flow(const struct ina_sock *isk);

/* Tries the shared lock, under isk->lock. Returns ina_owner_has_flow(). */
bool ina_owner_try_flow(struct ina_sock *isk);

/* Drops both locks, and leaves BHs off. */
void __ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock);

/**
 * ina_owner_unlock() - drop both locks, and turn BHs on
 * @isk: the AF_INA socket
 *
 * Context: after ina_owner_lock(), if the flow has not been changed.
 */
void ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock);

/**
 * ina_owner_trylock() - take both locks, unless XDP has the shared one
 * @isk: the socket
 *
 * Context: any but a hard interrupt.
 * Return: true with both locks held and BHs off, or false with neither.
 */
bool ina_owner_trylock(struct ina_sock *isk);

/**
 * ina_owner_lock() - take both locks, and turn BHs off
 * @isk: the socket; the caller keeps its pages from being freed
 *
 * If the shared lock stays taken for over a second, the flow is broken.
 *
 * Context: may sleep.
 */
void ina_owner_lock(struct ina_sock *isk) __acquires(&isk->lock);

#endif /* INA_KMOD_FLOW_LOCK_H */
