/* SPDX-License-Identifier: GPL-2.0 */
/* Receiving a flow's packets. */
#ifndef INA_KMOD_FLOW_RECEIVE_H
#define INA_KMOD_FLOW_RECEIVE_H

#include "sock.h"

/*
 * Begins to receive from the flow's bound UDP socket. Under ina_mutex. It is not
 * done by a tunnel's encap_rcv(), for which the stack splits GRO batches again.
 */
void ina_receive_start(struct ina_sock *isk);

/* Undoes ina_receive_start(), and waits for all receiving to end. Takes ina_mutex. */
void ina_receive_stop(struct ina_sock *isk);

/**
 * ina_receive_init() - allocate the dummy network device that NAPI needs
 *
 * Context: Process context. May sleep.
 *
 * Return: 0 or -ENOMEM.
 */
int ina_receive_init(void);

/**
 * ina_receive_exit() - free the dummy network device that NAPI needs
 *
 * Context: Process context. May sleep.
 */
void ina_receive_exit(void);

#endif /* INA_KMOD_FLOW_RECEIVE_H */
