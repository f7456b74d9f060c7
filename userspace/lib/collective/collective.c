// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Chooses a collective's chunk size and the kind of messages that carry it. */
#include <core/packet.h>

#include "collective.h"
#include "copy.h"
#include "fixed.h"
#include "reduce.h"
#include "lib/math/exact.h"

/*
 * The bytes of one part of a message: as many whole blocks as fit in a span, or
 * else whole fragments.
 */
static size_t chunk_bytes(size_t payload_bytes, u32 parts)
{
	size_t unit = ina_block_max(payload_bytes) * payload_bytes;
	size_t room = INA_SPAN_BYTES / parts;

	if (unit > room)
		unit = payload_bytes > room ? INA_BLOCK_ALIGN : payload_bytes;
	return room - room % unit;
}

static size_t wire_bytes(const struct ina_collective *args)
{
	if (!ina_collectives[args->kind].reduces)
		return 1;
	return args->precision ? (size_t)args->precision / 8 :
				 ina_exact_bytes(args->type, args->op);
}

/*
 * An empty message is typed as a float sum, which a switch answers in one round
 * trip.
 */
static struct ina_message describe_empty(const struct ina_pipeline *p,
					 const struct ina_chunk *chunk)
{
	return (struct ina_message){ .type = INA_WORD_FLOAT,
				     .width = sizeof(float) };
}

static int post_messages(struct ina_pipeline *p, struct ina_call *call)
{
	/*
	 * An empty collective still sends a message, so that ranks wait and
	 * compare calls.
	 */
	static const struct ina_chunk_ops empty = { .describe =
							    describe_empty };

	if (!call->args.count)
		return ina_post_chunk(p, call, &empty, 0, 0);
	call->wire_bytes = wire_bytes(&call->args);
	call->chunk_values =
		chunk_bytes(p->channel.payload_bytes, ina_parts(p, call)) /
		call->wire_bytes;
	if (!ina_collectives[call->args.kind].reduces)
		return ina_post_copy(p, call);
	return call->fixed ? ina_post_fixed(p, call) :
			     ina_post_reduction(p, call);
}

int ina_post_collective(struct ina_pipeline *p, struct ina_call *call)
{
	int err = 0;

	if (p->channel.owner)
		err = post_messages(p, call);
	else if (call->recv_bytes && call->args.recv != call->args.send)
		memcpy(call->args.recv, call->args.send, call->recv_bytes);
	if (err)
		return err;
	call->last = p->posted;
	if (p->completed == p->posted)
		p->ended(p->context);
	return 0;
}
