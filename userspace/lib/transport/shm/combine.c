// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What each kind of message does to the rings.
 *
 * The flow's blocks are equal, one for each host. Where hosts have as many
 * ranks, a host's block is those of its ranks. Where they do not, an allgather
 * or a reduce-scatter crosses the flow as an allreduce.
 */
#include <core/transfer/message.h>
#include <core/payload.h>

#include "internal.h"

#define MERGE_BYTES (INA_PAYLOAD_MAX / INA_GRANULE * INA_GRANULE)

static size_t block_bytes(const struct ina_local *local,
			  const struct ina_message *message)
{
	return message->bytes / local->roster.size;
}

static void copy_all(u8 *to, const u8 *from, const struct ina_message *message)
{
	memcpy(to + message->offset, from + message->offset, message->bytes);
}

static void copy_block(const struct ina_local *local,
		       const struct ina_message *message, u8 *to, u32 to_block,
		       const u8 *from, u32 from_block)
{
	size_t bytes = block_bytes(local, message);

	memcpy(to + message->offset + to_block * bytes,
	       from + message->offset + from_block * bytes, bytes);
}

/* As the reducer does it. A span ends on a whole granule. */
static void merge(u8 *to, const u8 *from, const struct ina_message *message)
{
	size_t end = message->offset + ina_pad(message->bytes);
	u32 shape = ina_message_shape(message);

	for (size_t at = message->offset; at < end; at += MERGE_BYTES)
		ina_payload_merge((const u64 *)(from + at),
				  from + ina_min(at + MERGE_BYTES, end),
				  (u64 *)(to + at), shape);
}

void ina_local_add(struct ina_local *local, u32 seat,
		   const struct ina_message *message)
{
	const u8 *ring = ina_local_ring(local, seat);
	u32 rank = local->rank_at[seat];

	if (message->kind == INA_KIND_ALLGATHER) {
		copy_block(local, message, local->sums, rank, ring, rank);
	} else if (message->kind == INA_KIND_BROADCAST) {
		if (rank == message->root)
			copy_all(local->sums, ring, message);
	} else if (seat) {
		merge(local->sums, ring, message);
	} else {
		copy_all(local->sums, ring, message);
	}
}

/* A base to which @message's offset can be added, as to the other rings. */
static u8 *flow_ring(const struct ina_local *local,
		     const struct ina_message *message)
{
	return ina_owner_span(local->flow, message->offset) - message->offset;
}

static void pack_blocks(struct ina_local *local, struct ina_message *message)
{
	const struct ina_roster *roster = &local->roster;
	bool gathers = message->kind == INA_KIND_ALLGATHER;
	u8 *ring = flow_ring(local, message);

	if (gathers && !local->even)
		memset(ring + message->offset, 0, message->bytes);
	for (u32 i = 0; i < roster->size; i++) {
		u32 rank = roster->order[i];

		if (!gathers || roster->host_of[rank] == local->host)
			copy_block(local, message, ring, i, local->sums, rank);
	}
	if (!local->even) {
		message->kind = INA_KIND_ALLREDUCE;
		message->op = gathers ? INA_WORD_OR : message->op;
	}
}

static bool root_is_here(const struct ina_local *local,
			 const struct ina_message *message)
{
	return local->roster.host_of[message->root] == local->host;
}

struct ina_message ina_local_pack(struct ina_local *local,
				  const struct ina_message *message)
{
	struct ina_message packed = *message;

	packed.op = ina_local_flow_op(local, message);
	packed.root = local->roster.host_of[message->root];
	if (ina_kind_in_blocks(message->kind))
		pack_blocks(local, &packed);
	else if (message->kind != INA_KIND_BROADCAST ||
		 root_is_here(local, message))
		copy_all(flow_ring(local, message), local->sums, message);
	return packed;
}

void ina_local_unpack(struct ina_local *local,
		      const struct ina_message *message)
{
	const struct ina_roster *roster = &local->roster;
	u8 *ring = flow_ring(local, message);

	if (message->kind == INA_KIND_REDUCE && !root_is_here(local, message))
		return;
	ina_local_finish_mean(local, message, ring + message->offset);
	if (!ina_kind_in_blocks(message->kind)) {
		copy_all(local->results, ring, message);
		return;
	}
	for (u32 i = 0; i < roster->size; i++) {
		u32 rank = roster->order[i];

		if (message->kind == INA_KIND_ALLGATHER ||
		    roster->host_of[rank] == local->host)
			copy_block(local, message, local->results, rank, ring,
				   i);
	}
}

void ina_local_deliver(struct ina_local *local,
		       const struct ina_message *message)
{
	const u8 *from = local->roster.hosts > 1 ? local->results : local->sums;
	u32 rank = local->config.rank;
	u8 *ring = local->owner.ring;

	if (message->kind == INA_KIND_REDUCE_SCATTER)
		copy_block(local, message, ring, rank, from, rank);
	else if (message->kind == INA_KIND_REDUCE    ? rank == message->root :
		 message->kind == INA_KIND_BROADCAST ? rank != message->root :
						       true)
		copy_all(ring, from, message);
}
