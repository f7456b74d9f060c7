/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Packets, and the links that carry them. */
#ifndef INA_SIM_NET_NETWORK_H
#define INA_SIM_NET_NETWORK_H

#include "world.h"

/**
 * sim_addr() - a node's address
 * @node: the node
 *
 * Return: an IPv4 address from which the node can be read back.
 */
struct ina_addr sim_addr(u32 node);

struct sim_packet *sim_packet(u32 from, u32 to, const void *data, u32 size);

/**
 * sim_send() - send a copy of a datagram, unless the scenario's filter drops it
 * @sim: the simulation
 * @from: the sending node
 * @to: the destination node
 * @data: the datagram
 * @size: its length
 */
void sim_send(struct sim *sim, u32 from, u32 to, const struct ina_packet *data,
	      u32 size);

/**
 * sim_send_header() - send a study's packet, whose payload is only counted
 * @sim: the simulation
 * @from: the sending node
 * @to: the destination node
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 */
void sim_send_header(struct sim *sim, u32 from, u32 to,
		     const struct ina_hdr *hdr, u32 len);

/* Frees @packet, or in a study keeps it for reuse. */
void sim_packet_free(struct sim *sim, struct sim_packet *packet);
/* The bytes that a datagram of @size takes on a link. */
u32 sim_wire_bytes(u32 size);
/* Sets one direction of a link to @gbps, with the scenario's queue. */
void sim_link_init(const struct sim *sim, struct sim_link *link, double gbps);
/* @packet reaches @node, which forwards it or, as its destination, takes it. */
void sim_arrive(struct sim *sim, u32 node, struct sim_packet *packet);
/* Shows @packet to the scenario's watch function, unless it is damaged. */
void sim_watch(const struct sim *sim, u32 node,
	       const struct sim_packet *packet);
/* Gives a host's link another rate, each way. */
void sim_set_rate(struct sim *sim, u32 host, double gbps);
/* Hands a datagram to a host or an endpoint, as if @from had sent it. */
void sim_inject(struct sim *sim, u32 from, u32 to, const void *data, u32 size);
/* The neighbour of the switch @node that @host lies behind. */
u32 sim_toward(const struct sim *sim, u32 node, u32 host);

#endif /* INA_SIM_NET_NETWORK_H */
