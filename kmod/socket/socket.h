/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The system calls of an AF_INA socket. socket.c registers the family, and
 * creates, polls and releases sockets. connect.c, message.c and option.c have
 * the other calls, and responder.c the option INA_RESPONDER. sock.h describes
 * the locks.
 *
 * May use: kmod/flow, kmod/udp.
 */
#ifndef INA_KMOD_SOCKET_SOCKET_H
#define INA_KMOD_SOCKET_SOCKET_H

/**
 * ina_socket_init() - register the address family
 *
 * Context: last at loading, since sockets can be made at once.
 * Return: 0 or a negative errno.
 */
int ina_socket_init(void);

/**
 * ina_socket_exit() - unregister the address family, and free what lingers
 *
 * Context: at unloading, after the workqueue has been drained.
 */
void ina_socket_exit(void);

#endif /* INA_KMOD_SOCKET_SOCKET_H */
