/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * joins/ is the join protocol, by which a host or a switch gets a lease at a switch
 * endpoint, and the plans that say where to join. The wire format is in
 * control/rank/join_abi.h. Main thread only.
 *
 * join.c authenticates and sends. member.c and members.c are the joining side.
 * session.c is the switch's side, which rejects replays. plan.c parses a plan,
 * plans.c stores those in force, and plan_layout.c derives the order of float sums.
 *
 * May use: control, inad/log, inad/net.
 */
#ifndef INA_INAD_JOINS_JOIN_H
#define INA_INAD_JOINS_JOIN_H

#include <sodium.h>

#include <control/config/config.h>
#include <control/rank/join_abi.h>
#include <util/loop.h>

#define JOIN_COUNTERS(X)                                                      \
	X(accepted, "joins and renewals accepted")                            \
	X(left, "leases ended by a leave")                                    \
	X(expired, "leases that ran out")                                     \
	X(challenged, "first joins of a session, answered with a challenge")  \
	X(stale, "joins and leaves refused for an old challenge")             \
	X(replayed, "joins and leaves refused for a counter seen before")     \
	X(wrong_key, "messages refused for their authentication code")        \
	X(malformed, "messages dropped for their form")                       \
	X(refused, "authentic joins refused for what they ask")

struct join_counters {
	JOIN_COUNTERS(INA_COUNTER_FIELD)
};

extern struct join_counters join_count;

_Static_assert(KEY_BYTES == crypto_auth_KEYBYTES, "the key must fit");
_Static_assert(JOIN_CODE_BYTES == crypto_auth_BYTES, "the code must fit");

/**
 * join_seal() - set a message's authentication code
 * @message: otherwise complete
 * @key: the cluster key
 */
static inline void join_seal(struct join_message *message, const u8 *key)
{
	crypto_auth(message->code, (const u8 *)message,
		    offsetof(struct join_message, code), key);
}

/**
 * join_authentic() - check a message's authentication code
 * @message: as received
 * @key: the cluster key
 *
 * Return: true if it was sealed with @key.
 */
static inline bool join_authentic(const struct join_message *message,
				  const u8 *key)
{
	return !crypto_auth_verify(message->code, (const u8 *)message,
				   offsetof(struct join_message, code), key);
}

/**
 * join_random() - draw a token, session id or challenge
 *
 * Return: a random number that is not 0.
 */
static inline u64 join_random(void)
{
	u64 number;

	randombytes_buf(&number, sizeof(number));
	return number ?: 1;
}

struct netns;

/**
 * join_send() - seal a message and send it
 * @netns: whose join socket to use
 * @message: its code is overwritten
 * @from: the source address
 * @to: the destination
 *
 * Return: 0 or a negative errno.
 */
int join_send(struct netns *netns, struct join_message *message,
	      const struct ina_addr *from, const struct ina_addr *to);

#endif /* INA_INAD_JOINS_JOIN_H */
