/* SPDX-License-Identifier: GPL-2.0 */
/* Adding flows to the list, and retiring them. */
#ifndef INA_KMOD_FLOW_FLOWS_H
#define INA_KMOD_FLOW_FLOWS_H

#include "sock.h"

/**
 * ina_flows_total() - sum a counter over all flows, those that have ended included
 * @counter: its index in struct ina_counters
 *
 * Context: takes ina_mutex and each flow's lock.
 * Return: the sum.
 */
u64 ina_flows_total(unsigned int counter);

/**
 * ina_flows_add() - give a connecting socket its id and port, and list it
 * @isk: the AF_INA socket
 *
 * The list holds the socket and its pages until ina_flows_retire().
 *
 * Context: under lock_sock() and ina_mutex.
 * Return: 0 or a negative errno.
 */
int ina_flows_add(struct ina_sock *isk);

/**
 * ina_flows_retire() - free the port and the resources of a flow that has ended
 * @work: the socket's retire_work
 *
 * Context: a worker; takes ina_mutex.
 */
void ina_flows_retire(struct work_struct *work);

#endif /* INA_KMOD_FLOW_FLOWS_H */
