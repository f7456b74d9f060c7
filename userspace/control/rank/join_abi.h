/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Joins on the wire, and a joiner's session: for inad, and for libina with
 * INA_ENDPOINTS. All messages have one size, so that no reply is larger than
 * its request. Numbers are little-endian. See docs/design/protocol.md.
 */
#ifndef INA_CONTROL_RANK_JOIN_ABI_H
#define INA_CONTROL_RANK_JOIN_ABI_H

#include <core/blake2s.h>
#include <core/packet.h>
#include <core/ranks.h>
#include <core/secret.h>

#include "tenancy_abi.h"

#define JOIN_CODE_BYTES 32
#define JOIN_RENEW (1000 * INA_MS)
#define JOIN_LEASE (4 * JOIN_RENEW)
#define JOIN_RETRY_FIRST (4 * INA_MS)
/* A leave has no answer; if all are lost, the lease runs out. */
#define JOIN_LEAVE_COPIES 3
/* The height at which joins are refused. It ends a loop among the switches' parents. */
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
	JOIN_WRONG_KEY, /* is not authenticated, so it is only ever reported */
	/* The four trips of a check; see inad/switch/check.h. */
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

#define JOIN_REFUSAL_TEXT(name, text) (text),

/**
 * refusal_text() - put a switch's refusal into words
 * @status: any but JOIN_ACCEPTED
 */
static inline const char *refusal_text(u32 status)
{
	static const char *const texts[] = { NULL,
					     JOIN_REFUSALS(JOIN_REFUSAL_TEXT) };

	return status < sizeof(texts) / sizeof(*texts) ?
		       texts[status] :
		       "a reason that this release is too old to know";
}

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
	u8 code[JOIN_CODE_BYTES];
};

_Static_assert(sizeof(struct join_message) == 168,
	       "a join has no padding, and the length of no packet of a flow");

/**
 * join_claim_of() - make the join for one rank's flow, without tenancy or plan
 * @job: the job's number
 * @params: what its ranks have agreed on
 * @rank: the rank
 * @local: where it receives fragments
 * @uid: its user
 */
static inline struct join_message
join_claim_of(u32 job, const struct ina_params *params, u32 rank,
	      const struct ina_addr *local, u32 uid)
{
	struct join_message claim = {
		.job = job,
		.token = params->token,
		.addr = *local,
		.size = params->size,
		.dedicated = params->dedicated,
		.payload = params->payload,
		.uid = uid,
	};

	ina_ranks_add(&claim.ranks, rank);
	return claim;
}

/**
 * join_user_seal() - set a message's MAC under a user's key
 * @message: complete but for its code
 * @key: INA_KEY_BYTES; the cluster key has another MAC, from libsodium
 */
static inline void join_user_seal(struct join_message *message, const u8 *key)
{
	struct ina_blake2s mac;

	ina_blake2s_start(&mac, JOIN_CODE_BYTES, key, INA_KEY_BYTES);
	ina_blake2s_add(&mac, message, offsetof(struct join_message, code));
	ina_blake2s_end(&mac, message->code);
}

/**
 * join_user_authentic() - check the MAC of join_user_seal(), in constant time
 * @message: as received
 * @key: INA_KEY_BYTES
 */
static inline bool join_user_authentic(const struct join_message *message,
				       const u8 *key)
{
	struct join_message expected = *message;

	join_user_seal(&expected, key);
	return ina_secrets_equal(expected.code, message->code, JOIN_CODE_BYTES);
}

/* A joiner's state with one switch. It starts as zeros and a random @id. */
struct join_session {
	u64 id, challenge, counter, serial;
	u64 challenged_after; /* @counter when @challenge was taken */
};

/**
 * join_stamp() - make a claim the session's next message
 * @session: its counter advances
 * @message: from join_claim_of()
 * @type: JOIN_JOIN or JOIN_LEAVE
 */
static inline void join_stamp(struct join_session *session,
			      struct join_message *message, enum join_type type)
{
	message->type = type;
	message->session = session->id;
	message->challenge = session->challenge;
	message->counter = ++session->counter;
}

/**
 * join_next_gap() - back off after a join that got no answer
 * @gap: the last wait, in ns
 *
 * Return: the next wait.
 */
static inline u64 join_next_gap(u64 gap)
{
	return ina_min(gap * 5 / 4, JOIN_RENEW);
}

/**
 * join_is_reply() - check that a message answers one that this session has sent
 * @session: the joiner's
 * @message: as received
 */
static inline bool join_is_reply(const struct join_session *session,
				 const struct join_message *message)
{
	return message->session == session->id &&
	       message->counter <= session->counter;
}

/**
 * join_take_challenge() - take a new challenge from a reply
 * @session: the joiner's
 * @message: an authentic reply
 *
 * Only a reply to something sent under the present challenge replaces it.
 *
 * Return: true if the challenge is new, and the joiner should join again.
 */
static inline bool join_take_challenge(struct join_session *session,
				       const struct join_message *message)
{
	if (message->type != JOIN_CHALLENGE ||
	    message->counter <= session->challenged_after ||
	    message->challenge == session->challenge)
		return false;
	session->challenge = message->challenge;
	session->challenged_after = session->counter;
	session->serial = 0;
	return true;
}

/**
 * join_take_answer() - accept an answer, unless it is a replay
 * @session: the joiner's
 * @message: an authentic reply
 *
 * Return: true if it is an answer newer than any before.
 */
static inline bool join_take_answer(struct join_session *session,
				    const struct join_message *message)
{
	if (message->type != JOIN_ANSWER ||
	    message->challenge != session->challenge ||
	    message->serial <= session->serial)
		return false;
	session->serial = message->serial;
	return true;
}

#endif /* INA_CONTROL_RANK_JOIN_ABI_H */
