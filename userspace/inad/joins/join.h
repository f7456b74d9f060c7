/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Joins on the wire. Every message has this one form, so that none is larger
 * than its cause. Numbers are little-endian. See docs/inad.md.
 */
#ifndef INAD_JOIN_H
#define INAD_JOIN_H

#include <sodium.h>

#include "inad/server/config.h"
#include "inad/server/loop.h"

#define JOIN_RENEW SECOND
#define JOIN_LEASE (4 * SECOND)
/* A loop of parents counts up to this, and so dies out. */
#define JOIN_HEIGHT_MAX 32

#define JOIN_VERSION 2

/*
 * The high half of a type is the version. So that versions can tell each other
 * apart, all keep the length of a message and the places of its type, status,
 * session, counter and code, and all give a join the low half 0.
 */
enum join_type {
	JOIN_WRONG_VERSION = 0x0f, /* @status is the switch's version */
	JOIN_JOIN = JOIN_VERSION << 4,
	JOIN_LEAVE,
	JOIN_CHALLENGE,
	JOIN_ANSWER,
	JOIN_WRONG_KEY, /* has no code, so it is only ever reported */
	/* The four trips of a check; see switch/check.h. */
	JOIN_CHECK,
	JOIN_REFLECT,
	JOIN_REFLECTED, /* from XDP, it still has the code of JOIN_REFLECT */
	JOIN_ECHO,
};

/* The @status of a check: how it is reflected. With XDP, @job names the CPU. */
enum join_check {
	CHECK_BY_XDP,
	CHECK_BY_FIRST_CPU, /* by XDP too */
	CHECK_BY_SOCKET,
	CHECK_GIVEN_UP /* by a socket, since XDP's frames do not arrive */
};

#define JOIN_REFUSALS(X)                                                      \
	X(KEY, "the cluster keys differ")                                     \
	X(FULL, "its table of jobs is full")                                  \
	X(SIZE, "the ranks disagree on the job's size")                       \
	X(ADDRESS, "the join came from another address than the data will")   \
	X(LOOP, "the switches' parents form a loop") \
	X(PEER, "this machine has as many leases there as peer_leases allows") \
	X(USER, "its user has as many jobs there as user_jobs allows") \
	X(SESSIONS, "this machine has too many sessions there") \
	X(VERSION, "its inad is of another version; run the same release on both")

#define JOIN_REFUSAL_NAME(name, text) JOIN_REFUSED_##name,
enum join_status {
	JOIN_ACCEPTED,
	JOIN_REFUSALS(JOIN_REFUSAL_NAME)
};

/* For any status but JOIN_ACCEPTED. */
const char *refusal_text(u32 status);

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

struct join_message {
	u8 type;
	u8 status; /* answer: enum join_status */
	u8 height; /* 0 from a host; from a switch, one above its children */
	u8 dedicated; /* the last so many ranks only reduce */
	u32 job;
	u64 token;
	u64 session; /* the joiner's random number */
	u64 challenge; /* the switch's, for that session */
	u64 counter; /* rises with each message of the joiner; else an echo */
	u64 serial; /* rises with each answer under one challenge */
	/* Join: those behind the joiner. Answer: all other members. */
	struct ina_ranks ranks;
	struct ina_addr addr; /* where the joiner takes fragments */
	u16 size;
	u16 payload; /* of the job's full fragments */
	u32 uid; /* whose job it is, as its host's kernel has it */
	struct tenancy tenancy; /* what the operators below have given */
	u32 jobs; /* answer: how many share the switch */
	u64 plan; /* its id, or 0; an answer repeats it if the switch holds it */
	u8 code[crypto_auth_BYTES];
};

_Static_assert(sizeof(struct join_message) == 168,
	       "a join has no padding, and the length of no packet of a flow");
_Static_assert(KEY_BYTES == crypto_auth_KEYBYTES, "the key must fit");

static inline void join_seal(struct join_message *message, const u8 *key)
{
	crypto_auth(message->code, (const u8 *)message,
		    offsetof(struct join_message, code), key);
}

static inline bool join_authentic(const struct join_message *message,
				  const u8 *key)
{
	return !crypto_auth_verify(message->code, (const u8 *)message,
				   offsetof(struct join_message, code), key);
}

/* Never 0. */
static inline u64 join_random(void)
{
	u64 number;

	randombytes_buf(&number, sizeof(number));
	return number ?: 1;
}

#endif /* INAD_JOIN_H */
