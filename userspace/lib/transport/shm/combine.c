// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * In an allgather or a reduce-scatter, the flow's message has one block of
 * equal size for each host. If all hosts have the same number of ranks, a
 * host's block is those of its ranks. If not, the message crosses the flow as
 * an allreduce.
 */
#include <core/transfer/message.h>
#include <core/payload.h>

#include "combine.h"
#include "floats.h"

#define MERGE_BYTES (INA_PAYLOAD_MAX / INA_GRANULE * INA_GRANULE)

static size_t block_bytes(const struct ina_shm *shm,
			  const struct ina_message *message)
{
	return message->bytes / shm->roster.size;
}

static void copy_all(u8 *to, const u8 *from, const struct ina_message *message)
{
	memcpy(to + message->offset, from + message->offset, message->bytes);
}

static void copy_block(const struct ina_shm *shm,
		       const struct ina_message *message, u8 *to, u32 to_block,
		       const u8 *from, u32 from_block)
{
	size_t bytes = block_bytes(shm, message);

	memcpy(to + message->offset + to_block * bytes,
	       from + message->offset + from_block * bytes, bytes);
}

/* Merges integers with the reducer's own code, which works on whole granules. */
static void merge(u8 *to, const u8 *from, const struct ina_message *message)
{
	size_t end = message->offset + ina_pad(message->bytes);
	u32 desc = ina_message_desc(message);

	for (size_t at = message->offset; at < end; at += MERGE_BYTES)
		ina_payload_merge((const u64 *)(from + at),
				  from + ina_min(at + MERGE_BYTES, end),
				  (u64 *)(to + at), desc);
}

void ina_shm_add(struct ina_shm *shm, u32 local,
		 const struct ina_message *message)
{
	const u8 *ring = ina_shm_ring(shm, local);
	u32 rank = shm->rank_at[local];

	if (message->kind == INA_KIND_ALLGATHER) {
		copy_block(shm, message, shm->sums, rank, ring, rank);
	} else if (message->kind == INA_KIND_BROADCAST) {
		if (rank == message->root)
			copy_all(shm->sums, ring, message);
	} else if (local) {
		merge(shm->sums, ring, message);
	} else {
		copy_all(shm->sums, ring, message);
	}
}

/* A base to which @message's offset can be added, as to the other rings. */
static u8 *flow_ring(const struct ina_shm *shm,
		     const struct ina_message *message)
{
	return ina_owner_span(shm->flow, message->offset) - message->offset;
}

static void pack_blocks(struct ina_shm *shm, struct ina_message *message)
{
	const struct ina_roster *roster = &shm->roster;
	bool gathers = message->kind == INA_KIND_ALLGATHER;
	u8 *ring = flow_ring(shm, message);

	if (gathers && !shm->even)
		memset(ring + message->offset, 0, message->bytes);
	for (u32 i = 0; i < roster->size; i++) {
		u32 rank = roster->order[i];

		if (!gathers || roster->host_of[rank] == shm->host)
			copy_block(shm, message, ring, i, shm->sums, rank);
	}
	if (!shm->even) {
		message->kind = INA_KIND_ALLREDUCE;
		message->op = gathers ? INA_WORD_OR : message->op;
	}
}

static bool root_is_here(const struct ina_shm *shm,
			 const struct ina_message *message)
{
	return shm->roster.host_of[message->root] == shm->host;
}

struct ina_message ina_shm_pack(struct ina_shm *shm,
				const struct ina_message *message)
{
	struct ina_message packed = *message;

	packed.op = ina_shm_flow_op(shm, message);
	packed.root = shm->roster.host_of[message->root];
	if (ina_kind_in_blocks(message->kind))
		pack_blocks(shm, &packed);
	else if (message->kind != INA_KIND_BROADCAST ||
		 root_is_here(shm, message))
		copy_all(flow_ring(shm, message), shm->sums, message);
	return packed;
}

void ina_shm_unpack(struct ina_shm *shm, const struct ina_message *message)
{
	const struct ina_roster *roster = &shm->roster;
	u8 *ring = flow_ring(shm, message);

	if (message->kind == INA_KIND_REDUCE && !root_is_here(shm, message))
		return;
	ina_shm_finish_mean(shm, message, ring + message->offset);
	if (!ina_kind_in_blocks(message->kind)) {
		copy_all(shm->results, ring, message);
		return;
	}
	for (u32 i = 0; i < roster->size; i++) {
		u32 rank = roster->order[i];

		if (message->kind == INA_KIND_ALLGATHER ||
		    roster->host_of[rank] == shm->host)
			copy_block(shm, message, shm->results, rank, ring, i);
	}
}

void ina_shm_deliver(struct ina_shm *shm, const struct ina_message *message)
{
	const u8 *from = shm->roster.hosts > 1 ? shm->results : shm->sums;
	u32 rank = shm->config.rank;
	u8 *ring = shm->owner.ring;

	if (message->kind == INA_KIND_REDUCE_SCATTER)
		copy_block(shm, message, ring, rank, from, rank);
	else if (message->kind == INA_KIND_REDUCE    ? rank == message->root :
		 message->kind == INA_KIND_BROADCAST ? rank != message->root :
						       true)
		copy_all(ring, from, message);
}
