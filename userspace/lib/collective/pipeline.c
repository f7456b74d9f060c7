// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/packet.h>

#include "pipeline.h"
#include "lib/math/exact.h"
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

int ina_pipeline_retire(struct ina_pipeline *p)
{
	const struct ina_piece *piece = &p->in_flight[p->retired % spans(p)];
	struct ina_owner *owner = p->channel.owner;
	int err = owner->ops->wait(owner);

	if (err)
		return err;
	if (piece->count && !piece->call->direct)
		piece->phase->take(p, piece, span_of(p, p->retired));
	if (++p->retired == piece->call->last)
		p->ended(p->context);
	return 0;
}

/* Calls that had their results before the flow failed still get them. */
static void salvage(struct ina_pipeline *p)
{
	while (p->retired < p->posted && !ina_pipeline_retire(p))
		continue;
}

static int post_direct(struct ina_owner *owner, const struct ina_piece *piece,
		       const struct ina_message *message)
{
	const struct ina_call *call = piece->call;
	size_t later = call->args.count - piece->first - piece->count;
	struct ina_buffers buffers = {
		.send = ina_input(call, piece->first),
		.recv = call->recv_bytes ? ina_output(piece) : NULL,
		.following = later * call->wire_bytes,
	};

	return owner->ops->post_direct(owner, message, &buffers);
}

int ina_post(struct ina_pipeline *p, struct ina_call *call,
	     const struct ina_phase *phase, size_t first, size_t most)
{
	struct ina_piece *piece = &p->in_flight[p->posted % spans(p)];
	struct ina_owner *owner = p->channel.owner;
	struct ina_message message;
	int err = 0;

	if (p->posted - p->retired == spans(p))
		err = ina_pipeline_retire(p);
	if (err)
		return err;
	*piece = (struct ina_piece){ call, phase, first,
				     ina_min(call->args.count - first, most) };
	if (piece->count && !call->direct)
		phase->put(p, piece, span_of(p, p->posted));
	message = phase->describe(p, piece);
	message.tag = ina_call_tag(call);
	message.offset = offset_of(p, p->posted);
	message.priority = call->args.priority;
	message.flags = INA_MESSAGE_IN_RING;
	err = call->direct ? post_direct(owner, piece, &message) :
			     owner->ops->post(owner, &message);
	if (err)
		salvage(p);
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

/* Of one part of a message: whole blocks, or else fragments, if any fit. */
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
 * Whether @call would read what a call in flight has yet to write. A direct call
 * also writes out of turn, so nobody else may still be using its recv.
 */
static bool depends(const struct ina_pipeline *p, const struct ina_call *call)
{
	size_t written = call->direct ? call->recv_bytes : 0;

	for (size_t i = p->retired; i < p->posted; i++) {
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
		err = ina_pipeline_retire(p);
	return err;
}

int ina_post_chunks(struct ina_pipeline *p, struct ina_call *call,
		    const struct ina_phase *phase, bool verbatim)
{
	int err;

	call->direct = verbatim && p->channel.owner->direct &&
		       ina_parts(p, call) == 1 &&
		       ina_min(call->args.count * call->wire_bytes,
			       INA_RING_MAX) > p->channel.fast_path_bytes;
	err = ina_await_buffers(p, call);
	for (size_t i = 0; !err && i < call->args.count; i += call->chunk)
		err = ina_post(p, call, phase, i, call->chunk);
	return err;
}

/* A float sum, because a switch answers that in one round trip. */
static struct ina_message describe_empty(const struct ina_pipeline *p,
					 const struct ina_piece *piece)
{
	return (struct ina_message){ .type = INA_WORD_FLOAT,
				     .width = sizeof(float) };
}

static int post_all(struct ina_pipeline *p, struct ina_call *call)
{
	/* Even with no values, ranks wait for each other and compare calls. */
	static const struct ina_phase empty = { .describe = describe_empty };

	if (!call->args.count)
		return ina_post(p, call, &empty, 0, 0);
	call->wire_bytes = wire_bytes(&call->args);
	call->chunk =
		chunk_bytes(p->channel.payload_bytes, ina_parts(p, call)) /
		call->wire_bytes;
	if (!ina_collectives[call->args.kind].reduces)
		return ina_post_move(p, call);
	return call->fixed ? ina_post_fixed(p, call) :
			     ina_post_reduction(p, call);
}

int ina_pipeline_add(struct ina_pipeline *p, struct ina_call *call)
{
	int err = 0;

	if (p->channel.owner)
		err = post_all(p, call);
	else if (call->recv_bytes && call->args.recv != call->args.send)
		memcpy(call->args.recv, call->args.send, call->recv_bytes);
	if (err)
		return err;
	call->last = p->posted;
	if (p->retired == p->posted)
		p->ended(p->context);
	return 0;
}
