/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What both sides of the handshake keep. handshake.h explains. */
#ifndef INA_CORE_HANDSHAKE_STATE_H
#define INA_CORE_HANDSHAKE_STATE_H

#include "parameters.h"

#define INA_HELLO_GAP_MIN (2 * INA_MS)
#define INA_HELLO_GAP_MAX (100 * INA_MS)

struct ina_handshake {
	/* Given by the owner. */
	struct ina_job job;
	u32 id, rank;
	u32 payload; /* the most that this rank's routes carry */
	u64 nonce, token; /* random; only rank 0's token is used */
	u32 first_seq; /* random, so that a wrap is nothing rare */

	bool agreed; /* @terms and @peer hold */
	struct ina_terms terms;
	struct ina_addr peer[INA_RANKS_MAX];
	struct ina_fault fault;
	struct ina_ranks present;
	u32 timeout_ms;
	u64 deadline;

	/* Rank 0 only. */
	u64 nonce_of[INA_RANKS_MAX];
	u64 heard_at[INA_RANKS_MAX];
	u16 owed_parts[INA_RANKS_MAX];
	struct ina_ranks owed; /* a welcome, or with a fault a refusal */
	struct ina_ranks polled; /* owed a wait that asks for a hello */
	struct ina_ranks unconfirmed; /* not heard since the last rank joined */

	/* The other ranks only. */
	u64 cookie; /* 0 until rank 0 has proved the key */
	u64 hello_at, hello_gap;
	u64 unanswered; /* ns of hellos since the last answer */
	u64 rival_heard_at; /* rank 0's @heard_at of another process with this rank */
	u32 parts; /* bit i: part i of the welcome has come */
	bool hello_due;
};

/* Part 0 is the terms. Bit 0 of a hello's and of the owed parts is part 1. */
INA_INLINE u32 ina_peer_parts(const struct ina_handshake *hs)
{
	u32 parts =
		(hs->job.size + INA_PEERS_PER_PART - 1) / INA_PEERS_PER_PART;

	return (1U << parts) - 1;
}

INA_INLINE u64 ina_hello_gap_max(const struct ina_handshake *hs)
{
	return ina_max(INA_HELLO_GAP_MAX, hs->job.size * 2 * INA_MS);
}

/* Those that have joined, and are not in doubt. */
INA_INLINE struct ina_ranks ina_handshake_joined(const struct ina_handshake *hs)
{
	struct ina_ranks joined = hs->present;

	ina_ranks_drop(&joined, &hs->unconfirmed);
	return joined;
}

INA_INLINE void ina_handshake_fail_version(struct ina_handshake *hs, u8 rank,
					   u32 version)
{
	hs->fault.cause = INA_CAUSE_VERSION;
	hs->fault.value = version;
	ina_ranks_add(&hs->fault.ranks, rank);
}

#endif /* INA_CORE_HANDSHAKE_STATE_H */
