/* SPDX-License-Identifier: GPL-2.0 */
/*
 * GSO batches of a flow's datagrams. They are sent in the order in which they
 * are closed.
 */
#ifndef INA_KMOD_UDP_BATCH_H
#define INA_KMOD_UDP_BATCH_H

#include "sock.h"

/**
 * ina_batch_init() - set up a new socket's batches
 * @batches: all zeros
 */
void ina_batch_init(struct ina_batches *batches);

/**
 * ina_batch_room() - find room for the next datagram
 * @batches: the socket's
 * @most: its largest possible size
 *
 * Context: the CPU that is draining.
 * Return: where to write it, or NULL without memory.
 */
struct ina_packet *ina_batch_room(struct ina_batches *batches, u32 most);

/**
 * ina_batch_close_all() - end all open batches, so that they can be sent
 * @batches: the socket's
 *
 * Context: the CPU that is draining.
 */
void ina_batch_close_all(struct ina_batches *batches);

/**
 * ina_batch_add() - put a datagram into the batch for its destination
 * @batches: the socket's
 * @packet: what the last ina_batch_room() gave; may be added more than once
 * @size: of the datagram
 * @to: its destination
 *
 * Without memory for a new batch, the datagram is lost.
 *
 * Context: the CPU that is draining.
 */
void ina_batch_add(struct ina_batches *batches, const struct ina_packet *packet,
		   u32 size, const struct ina_addr *to);

/**
 * ina_batch_send() - send the closed batches
 * @isk: the AF_INA socket
 *
 * Context: the CPU that is draining, with BHs off and without isk->lock.
 */
void ina_batch_send(struct ina_sock *isk);

/**
 * ina_batch_free() - release the page that datagrams are written to
 * @batches: those of a flow that has ended
 */
void ina_batch_free(struct ina_batches *batches);

#endif /* INA_KMOD_UDP_BATCH_H */
