/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A flow's state as its socket shows it, and waking those who wait. All under
 * isk->lock.
 */
#ifndef INA_KMOD_FLOW_STATE_H
#define INA_KMOD_FLOW_STATE_H

#include "sock.h"

/**
 * ina_owner_running() - whether the core may be called to change the flow
 * @isk: the AF_INA socket
 *
 * Context: under isk->lock.
 * Return: true from connect() until the flow has ended or is broken.
 */
bool ina_owner_running(const struct ina_sock *isk);

/**
 * ina_owner_waiting() - whether the flow waits for its first flow-set
 * @isk: the AF_INA socket
 *
 * Context: under isk->lock.
 * Return: true while inad can still offer it memory.
 */
bool ina_owner_waiting(const struct ina_sock *isk);

/* Whether XDP works on the flow too, so that its lock must be held only briefly. */
bool ina_owner_beside_xdp(const struct ina_sock *isk);

/**
 * ina_owner_state() - the flow's state, made safe against overwritten memory
 * @isk: the AF_INA socket
 *
 * Context: under isk->lock.
 * Return: an enum ina_state, never earlier than the last one reported.
 */
u32 ina_owner_state(const struct ina_sock *isk);

/**
 * ina_owner_info() - report the flow's state and statistics
 * @isk: the AF_INA socket
 * @info: gets them; zeros before connect()
 *
 * Context: under isk->lock.
 */
void ina_owner_info(struct ina_sock *isk, struct ina_info *info);

/*
 * Wakes those who wait for a message or a state that has been reached since the
 * last call.
 */
void ina_owner_report(struct ina_sock *isk);

/*
 * Fails the flow with the positive errno @err. The other ranks are not told, and
 * will time out.
 */
void ina_owner_break(struct ina_sock *isk, int err, const char *why);

/**
 * ina_owner_corrupt() - fail a flow whose shared memory holds what the protocol
 *     never writes
 * @isk: the AF_INA socket
 *
 * Context: under isk->lock.
 */
void ina_owner_corrupt(struct ina_sock *isk);

#endif /* INA_KMOD_FLOW_STATE_H */
