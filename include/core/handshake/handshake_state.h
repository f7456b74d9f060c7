/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state of the handshake, for rank 0 and for the ranks that join it. */
#ifndef INA_CORE_HANDSHAKE_HANDSHAKE_STATE_H
#define INA_CORE_HANDSHAKE_HANDSHAKE_STATE_H

#include "parameters.h"

#define INA_HELLO_GAP_MIN (2 * INA_MS)
#define INA_HELLO_GAP_MAX (100 * INA_MS)

struct ina_handshake {
	/* Given by the owner. */
	struct ina_job job;
	u32 id, rank;
	u32 payload; /* the largest that this rank's routes carry */
	u64 nonce, token; /* random; only rank 0's token is used */
	u32 first_seq; /* random, so that wrapping is exercised often */

	bool agreed; /* @params and @peer are valid */
	struct ina_params params;
	struct ina_addr peer[INA_RANKS_MAX];
	struct ina_fault fault;
	struct ina_ranks present;
	u32 timeout_ms;
	u64 deadline;

	/* Rank 0 only. */
	u64 nonce_of[INA_RANKS_MAX];
	u64 heard_at[INA_RANKS_MAX];
	u16 owed_parts[INA_RANKS_MAX];
	struct ina_ranks owed; /* to get a welcome, or after a fault a refusal */
	struct ina_ranks polled; /* to get a wait that asks for a hello */
	struct ina_ranks unconfirmed; /* not heard since the last rank joined */

	/* The other ranks only. */
	u64 cookie; /* 0 until rank 0 has proved the key */
	u64 hello_at, hello_gap;
	u64 unanswered; /* ns of hellos since the last answer */
	u64 duplicate_heard_at; /* when rank 0 heard another process with this rank */
	u32 parts; /* bit i: part i of the welcome has come */
	bool hello_due;
};

/*
 * A mask of the welcome's parts that hold addresses. Bit 0 is part 1, since part
 * 0 holds the parameters.
 */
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

/* The ranks that have joined, less those that have yet to answer rank 0's poll. */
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

#endif /* INA_CORE_HANDSHAKE_HANDSHAKE_STATE_H */
