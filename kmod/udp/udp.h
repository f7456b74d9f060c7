/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A flow's way into the IP stack. batch.c collects datagrams into GSO skbs,
 * routes.c finds and caches their routes, and udp.c has the socket that sends
 * them. address.c formats and checks addresses. sock.h describes the locks.
 *
 * May use: core.
 */
#ifndef INA_KMOD_UDP_UDP_H
#define INA_KMOD_UDP_UDP_H

#include "sock.h"

/**
 * ina_udp_open() - make a flow's UDP socket
 * @isk: the AF_INA socket
 *
 * It is not a kernel socket, so that cgroup and LSM hooks apply and its packets
 * hold the namespace. It has a file but no descriptor, since netfilter's owner
 * match reads the user from the file.
 *
 * Context: in connect(). ina_udp_close() must follow, even if this fails.
 * Return: 0 or a negative errno.
 */
int ina_udp_open(struct ina_sock *isk);

/**
 * ina_udp_bind() - bind a flow's UDP socket to the wildcard address
 * @isk: the AF_INA socket
 * @port: after an error, another can be tried
 *
 * Context: under ina_mutex; takes isk->lock.
 * Return: 0 or a negative errno.
 */
int ina_udp_bind(struct ina_sock *isk, __be16 port);

/**
 * ina_udp_close() - close a flow's UDP socket, if it has one
 * @isk: the AF_INA socket
 *
 * Context: may sleep. For a bound socket, in a worker and after
 * ina_receive_stop(); its port is then free on return.
 */
void ina_udp_close(struct ina_sock *isk);

/**
 * ina_udp_has_room() - whether the send buffer has room beside the packets in
 *     queues
 * @isk: the AF_INA socket
 *
 * Context: the CPU that is draining.
 * Return: true if so. Otherwise drain_work is queued once it has.
 */
bool ina_udp_has_room(struct ina_sock *isk);

/* An empty skb with room for all headers, or NULL. Does not sleep. */
struct sk_buff *ina_udp_alloc(void);

/*
 * Routes and sends @skb, or drops it like a lost packet. For the CPU that is
 * draining.
 */
void ina_udp_send(struct ina_sock *isk, struct sk_buff *skb,
		  const struct ina_addr *from, const struct ina_addr *to,
		  bool cache_route);

#endif /* INA_KMOD_UDP_UDP_H */
