/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Copying and merging payloads for an owner. The core names a fragment's bytes
 * by their offset in the flow's memory. If a message was posted with the
 * caller's own buffers, its bytes lie at the same offset from the start of those
 * as from the start of the ring, and have no padding.
 */
#ifndef INA_CORE_OWNER_MOVE_H
#define INA_CORE_OWNER_MOVE_H

#include "state.h"
#include <core/stream.h>

/* With this many bytes still to come, results are stored past the CPU's cache. */
#define INA_STREAM_BYTES (2 << 20)

/*
 * Clamps @len, which comes from the flow and is untrusted, to a valid payload
 * length.
 */
INA_INLINE u32 ina_host_len(const struct ina_host *host, u32 len)
{
	return ina_at_most(len, host->hs.params.payload) & -INA_GRANULE;
}

/**
 * ina_memory_at() - turn an offset in the flow's memory into a pointer
 * @host: the owner's state of the flow
 * @at: untrusted; clamped to the result store, the staged floats and the ring
 * @len: bytes to be accessed, from ina_host_len()
 *
 * Return: a pointer to @len accessible bytes.
 */
INA_INLINE u64 *ina_memory_at(const struct ina_host *host, u32 at, u32 len)
{
	u32 last = INA_RING_AT + host->ring_bytes - len - INA_STORE_AT;

	at = ina_at_most(at - INA_STORE_AT, last) & -sizeof(u64);
	return (u64 *)((u8 *)host->memory + INA_STORE_AT + at);
}

/* The buffers of @seq's message, or NULL if it lies in the ring. */
INA_INLINE const struct ina_buffers *ina_buffers_of(struct ina_host *host,
						    u32 seq)
{
	struct ina_flow *flow = &host->memory->flow;
	const struct ina_buffers *buffers =
		ina_wrap(host->buffers, *ina_wrap(flow->message_of, seq));

	return buffers->send || buffers->recv ? buffers : NULL;
}

/* How many of the @len bytes at @at are not padding. */
INA_INLINE u32 ina_unpadded(struct ina_host *host, u32 seq, u32 at, u32 len)
{
	u32 desc = ina_message_of(&host->memory->flow, seq)->desc;

	return ina_min(len, INA_DESC_BYTES(desc) - (at - INA_RING_AT));
}

/*
 * @len readable bytes of fragment @seq in @buffer. Where the buffer ends before
 * them, they are copied to @spare and padded.
 */
INA_INLINE const void *ina_buffer_read(struct ina_host *host, u32 seq,
				       const void *buffer, u32 at, u32 len,
				       void *spare)
{
	const void *from = buffer + (at - INA_RING_AT);
	u32 bytes = ina_unpadded(host, seq, at, len);

	if (bytes == len)
		return from;
	memcpy(spare, from, bytes);
	memset(spare + bytes, 0, len - bytes);
	return spare;
}

/*
 * This rank's contribution to @seq, at offset @at. @spare is room for a padded
 * copy.
 */
INA_INLINE const void *ina_message_source(struct ina_host *host, u32 seq,
					  u32 at, u32 len, void *spare)
{
	const struct ina_buffers *buffers = ina_buffers_of(host, seq);

	if (!buffers)
		return ina_memory_at(host, at, len);
	return ina_buffer_read(host, seq, buffers->send, at, len, spare);
}

/* Stores the result of @seq at offset @at, in the ring or in the caller's buffer. */
INA_INLINE void ina_message_write(struct ina_host *host, u32 seq, u32 at,
				  const void *result, u32 len)
{
	const struct ina_buffers *buffers = ina_buffers_of(host, seq);

	if (!buffers)
		memmove(ina_memory_at(host, at, len), result, len);
	else if (buffers->following < INA_STREAM_BYTES)
		memcpy(buffers->recv + (at - INA_RING_AT), result,
		       ina_unpadded(host, seq, at, len));
	else
		ina_stream_copy(buffers->recv + (at - INA_RING_AT), result,
				ina_unpadded(host, seq, at, len));
}

/* The payload of @out, which has one. */
INA_INLINE const void *ina_out_payload(struct ina_host *host,
				       const struct ina_out *out, void *spare)
{
	const struct ina_buffers *buffers = ina_buffers_of(host, out->hdr.seq);

	if (out->at < INA_RING_AT || !buffers)
		return ina_memory_at(host, out->at, out->len);
	return ina_buffer_read(host, out->hdr.seq,
			       out->hdr.type == INA_PKT_RESULT ? buffers->recv :
								 buffers->send,
			       out->at, out->len, spare);
}

/**
 * ina_host_move_own() - copy or merge this rank's own contribution, or deliver a
 *     result
 * @host: the owner's state of the flow
 * @move: what the transfer code has asked for; untrusted
 */
INA_INLINE void ina_host_move_own(struct ina_host *host,
				  const struct ina_move *move)
{
	u32 len = ina_host_len(host, move->own_len);
	u64 *at = ina_memory_at(host, move->at, len);

	if (move->own & (INA_OWN_COPY | INA_OWN_MERGE)) {
		const void *own = ina_message_source(
			host, move->seq, move->own_at, len, host->aligned);

		if (move->own & INA_OWN_COPY)
			memmove(at, own, len);
		if (move->own & INA_OWN_MERGE) {
			if ((unsigned long)own % sizeof(u64))
				own = memcpy(host->aligned, own, len);
			ina_payload_merge(own, own + len, at, move->desc);
		}
	}
	if (move->own & INA_OWN_WRITE)
		ina_message_write(host, move->seq, move->own_at, at, len);
}

/**
 * ina_host_move() - store or merge a received payload, and then do
 *     ina_host_move_own()
 * @host: the owner's state of the flow
 * @move: what ina_transfer_take() has asked for; untrusted
 * @payload: of the received packet
 */
INA_INLINE void ina_host_move(struct ina_host *host,
			      const struct ina_move *move, const u64 *payload)
{
	u32 len = ina_host_len(host, move->len);
	u64 *at = ina_memory_at(host, move->at, len);

	if (move->zeros)
		payload = ina_zeros();
	if (move->op == INA_MOVE_STORE && move->at >= INA_RING_AT)
		ina_message_write(host, move->seq, move->at, payload, len);
	else if (move->op == INA_MOVE_STORE)
		memcpy(at, payload, len);
	else if (move->op == INA_MOVE_MERGE)
		ina_payload_merge(payload, payload + len / 8, at, move->desc);
	if (move->keep_at)
		memcpy(ina_memory_at(host, move->keep_at, len), payload, len);
	ina_host_move_own(host, move);
}

#endif /* INA_CORE_OWNER_MOVE_H */
