/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The switch's side of joins: it lets only fresh ones through to the jobs. */
#ifndef INA_INAD_JOINS_SESSION_H
#define INA_INAD_JOINS_SESSION_H

#include <util/net/datagram.h>

#include "join.h"

#define SESSION_JOINERS_MAX 256

/* The machines that have joined here last, from 0 for the latest; then NULL. */
const struct ina_addr *session_joiner(u32 index);

/* Takes an authentic join or leave. */
bool session_input(struct join_message *message, const struct ina_datagram_addrs *addrs);
void session_wrong_version(struct join_message *join,
			   const struct ina_datagram_addrs *addrs);
void session_wrong_key(struct join_message *join,
		       const struct ina_datagram_addrs *addrs);

/* Sends @join back as its own answer, with its @status and @ranks as they are. */
void session_answer(const struct join_message *join,
		    const struct ina_datagram_addrs *addrs);

#endif /* INA_INAD_JOINS_SESSION_H */
