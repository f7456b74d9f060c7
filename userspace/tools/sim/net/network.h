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

/**
 * sim_packet_free() - free a packet, or in a study keep it for reuse
 * @sim: the simulation
 * @packet: the packet
 */
void sim_packet_free(struct sim *sim, struct sim_packet *packet);

/**
 * sim_wire_bytes() - the bytes that a datagram takes on a link
 * @size: the datagram's length, with ina's header
 */
u32 sim_wire_bytes(u32 size);

/**
 * sim_link_init() - set a link's rate, and give it the scenario's queue
 * @sim: the simulation
 * @link: one direction of the link
 * @gbps: the rate, in Gbit/s
 */
void sim_link_init(const struct sim *sim, struct sim_link *link, double gbps);

/* @packet reaches @node, which forwards it or, as its destination, takes it. */
void sim_arrive(struct sim *sim, u32 node, struct sim_packet *packet);

/**
 * sim_watch() - show an undamaged packet to the scenario's watch function
 * @sim: the simulation
 * @node: the node to report it at
 * @packet: the packet
 */
void sim_watch(const struct sim *sim, u32 node,
	       const struct sim_packet *packet);

/* Gives a host's link another rate, each way. */
void sim_set_rate(struct sim *sim, u32 host, double gbps);
/* Hands a datagram to a host or an endpoint, as if @from had sent it. */
void sim_inject(struct sim *sim, u32 from, u32 to, const void *data, u32 size);

/**
 * sim_toward() - the neighbour of a switch that a host lies behind
 * @sim: the simulation
 * @node: the switch's node
 * @host: the host's node
 */
u32 sim_toward(const struct sim *sim, u32 node, u32 host);

#endif /* INA_SIM_NET_NETWORK_H */
