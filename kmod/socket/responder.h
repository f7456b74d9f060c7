/* SPDX-License-Identifier: GPL-2.0 */
/* A UDP port at which the module answers liveness probes for a process. */
#ifndef INA_KMOD_SOCKET_RESPONDER_H
#define INA_KMOD_SOCKET_RESPONDER_H

#include <net/sock.h>

/**
 * ina_responder_set() - the option INA_RESPONDER
 * @sk: an AF_INA socket, under lock_sock()
 * @value: a struct ina_addr with the wildcard address and a port
 * @len: its size, or 0 to close the port at once
 *
 * Return: 0 or a negative errno.
 */
int ina_responder_set(struct sock *sk, sockptr_t value, unsigned int len);

/**
 * ina_responder_release() - let a socket's responder, if any, outlive its file
 * @sk: an AF_INA socket whose file has gone; no lock is held
 */
void ina_responder_release(struct sock *sk);

/* At unloading, when there is no AF_INA socket. */
void ina_responders_exit(void);

#endif /* INA_KMOD_SOCKET_RESPONDER_H */
