/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The switch's side of joins: sessions, which reject replayed messages. */
#ifndef INA_INAD_JOINS_SESSION_H
#define INA_INAD_JOINS_SESSION_H

#include <util/net/datagram.h>

#include "join.h"

#define SESSION_JOINERS_MAX 256

/**
 * session_joiner() - list the machines that opened a session most recently
 * @index: 0 for the latest
 *
 * Return: an address, or NULL past the end.
 */
const struct ina_addr *session_joiner(u32 index);

/**
 * session_input() - check that a join or leave is fresh, and challenge it if not
 * @message: authentic; overwritten if it is challenged
 * @addrs: its source and destination
 *
 * Return: true if the caller should act on it.
 */
bool session_input(struct join_message *message,
		   const struct ina_datagram_addrs *addrs);

/**
 * session_wrong_version() - refuse a join of another protocol version
 * @join: authentic; overwritten with the reply
 * @addrs: its source and destination
 */
void session_wrong_version(struct join_message *join,
			   const struct ina_datagram_addrs *addrs);

/**
 * session_wrong_key() - refuse a join that fails authentication
 * @join: overwritten with the reply
 * @addrs: its source and destination
 */
void session_wrong_key(struct join_message *join,
		       const struct ina_datagram_addrs *addrs);

/**
 * session_answer() - send a join back as its answer
 * @join: with @status and @ranks set for the answer
 * @addrs: its source and destination
 */
void session_answer(const struct join_message *join,
		    const struct ina_datagram_addrs *addrs);

#endif /* INA_INAD_JOINS_SESSION_H */
