// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/packet.h>

#include "pipeline.h"
#include "tag.h"

static size_t round_up(size_t value, size_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static size_t spans(const struct ina_pipeline *p)
{
	return ina_spans(p->channel.owner->lanes);
}

static size_t offset_of(const struct ina_pipeline *p, size_t message)
{
	return message % spans(p) * INA_SPAN_BYTES;
}

static void *span_of(const struct ina_pipeline *p, size_t message)
{
	return ina_owner_span(p->channel.owner, offset_of(p, message));
}

int ina_complete_oldest(struct ina_pipeline *p)
{
	const struct ina_chunk *chunk = &p->in_flight[p->completed % spans(p)];
	struct ina_owner *owner = p->channel.owner;
	int err = owner->ops->wait(owner);

	if (err)
		return err;
	if (chunk->count && !chunk->call->direct)
		chunk->ops->from_ring(p, chunk, span_of(p, p->completed));
	if (++p->completed == chunk->call->last)
		p->ended(p->context);
	return 0;
}

/* Calls that had their results before the flow failed still get them. */
static void complete_remaining(struct ina_pipeline *p)
{
	while (p->completed < p->posted && !ina_complete_oldest(p))
		continue;
}

static int post_direct(struct ina_owner *owner, const struct ina_chunk *chunk,
		       const struct ina_message *message)
{
	const struct ina_call *call = chunk->call;
	size_t later = call->args.count - chunk->first - chunk->count;
	struct ina_buffers buffers = {
		.send = ina_input(call, chunk->first),
		.recv = call->recv_bytes ? ina_output(chunk) : NULL,
		.following = later * call->wire_bytes,
	};

	return owner->ops->post_direct(owner, message, &buffers);
}

int ina_post_chunk(struct ina_pipeline *p, struct ina_call *call,
		   const struct ina_chunk_ops *ops, size_t first, size_t most)
{
	struct ina_chunk *chunk = &p->in_flight[p->posted % spans(p)];
	struct ina_owner *owner = p->channel.owner;
	struct ina_message message;
	int err = 0;

	if (p->posted - p->completed == spans(p))
		err = ina_complete_oldest(p);
	if (err)
		return err;
	*chunk = (struct ina_chunk){ call, ops, first,
				     ina_min(call->args.count - first, most) };
	if (chunk->count && !call->direct)
		ops->to_ring(p, chunk, span_of(p, p->posted));
	message = ops->describe(p, chunk);
	message.tag = ina_call_tag(call);
	message.offset = offset_of(p, p->posted);
	message.priority = call->args.priority;
	message.flags = INA_MESSAGE_IN_RING;
	err = call->direct ? post_direct(owner, chunk, &message) :
			     owner->ops->post(owner, &message);
	if (err)
		complete_remaining(p);
	else
		p->posted++;
	return err;
}

u32 ina_parts(const struct ina_pipeline *p, const struct ina_call *call)
{
	const struct ina_collective_traits *traits =
		&ina_collectives[call->args.kind];

	return traits->sends_parts || traits->receives_parts ? p->channel.size :
							       1;
}

size_t ina_part_stride(const struct ina_pipeline *p,
		       const struct ina_call *call, size_t bytes)
{
	return round_up(bytes,
			ina_parts(p, call) > 1 ? INA_BLOCK_ALIGN : sizeof(s16));
}

struct ina_message ina_describe(const struct ina_pipeline *p,
				const struct ina_call *call,
				enum ina_word_op op, size_t width,
				size_t stride)
{
	return (struct ina_message){
		.op = op,
		.width = width,
		.bytes = stride * ina_parts(p, call),
		.kind = ina_collectives[call->args.kind].kind,
		.root = call->args.root,
	};
}

/*
 * Whether @call would read what a call in flight has yet to write. A direct
 * call also writes before earlier ones have ended, so none of them may still
 * use its recv.
 */
static bool depends(const struct ina_pipeline *p, const struct ina_call *call)
{
	size_t written = call->direct ? call->recv_bytes : 0;

	for (size_t i = p->completed; i < p->posted; i++) {
		const struct ina_call *earlier =
			p->in_flight[i % spans(p)].call;

		if (ina_overlap(call->args.send, call->send_bytes,
				earlier->args.recv, earlier->recv_bytes) ||
		    ina_overlap(call->args.recv, written, earlier->args.recv,
				earlier->recv_bytes) ||
		    ina_overlap(call->args.recv, written, earlier->args.send,
				earlier->send_bytes))
			return true;
	}
	return false;
}

int ina_await_buffers(struct ina_pipeline *p, const struct ina_call *call)
{
	int err = 0;

	while (!err && depends(p, call))
		err = ina_complete_oldest(p);
	return err;
}

int ina_post_chunks(struct ina_pipeline *p, struct ina_call *call,
		    const struct ina_chunk_ops *ops, bool unconverted)
{
	int err;

	call->direct = unconverted && p->channel.owner->direct &&
		       ina_parts(p, call) == 1 &&
		       ina_min(call->args.count * call->wire_bytes,
			       INA_RING_MAX) > p->channel.fast_path_bytes;
	err = ina_await_buffers(p, call);
	for (size_t i = 0; !err && i < call->args.count;
	     i += call->chunk_values)
		err = ina_post_chunk(p, call, ops, i, call->chunk_values);
	return err;
}
