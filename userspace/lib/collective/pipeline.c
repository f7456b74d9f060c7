// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "pipeline.h"
#include "lib/math/exact.h"
#include "tag.h"

/* A little more than the largest link window holds. */
#define CHUNK_BYTES (INA_SPAN_BYTES / 2)

static size_t round_up(size_t value, size_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static size_t offset_of(size_t message)
{
	return message % INA_SPANS * INA_SPAN_BYTES;
}

static void *span_of(const struct ina_pipeline *p, size_t message)
{
	return ina_owner_ring(p->channel.owner, offset_of(message)) +
	       offset_of(message);
}

int ina_pipeline_retire(struct ina_pipeline *p)
{
	const struct ina_piece *piece = &p->in_flight[p->retired % INA_SPANS];
	struct ina_owner *owner = p->channel.owner;
	int err = owner->ops->wait(owner);

	if (err)
		return err;
	if (piece->phase->take)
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

int ina_post(struct ina_pipeline *p, struct ina_call *call,
	     const struct ina_phase *phase, size_t first, size_t most)
{
	struct ina_piece *piece = &p->in_flight[p->posted % INA_SPANS];
	struct ina_owner *owner = p->channel.owner;
	void *span = span_of(p, p->posted);
	struct ina_message message;
	int err = 0;

	if (p->posted - p->retired == INA_SPANS)
		err = ina_pipeline_retire(p);
	if (err)
		return err;
	*piece = (struct ina_piece){ call, phase, first,
				     ina_min(call->args.count - first, most) };
	message = phase->put(p, piece, span);
	message.tag = ina_call_tag(call);
	message.offset = offset_of(p->posted);
	message.priority = call->args.priority;
	message.flags = INA_MESSAGE_IN_RING;
	err = owner->ops->post(owner, &message);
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

struct ina_message ina_shape(const struct ina_pipeline *p,
			     const struct ina_call *call, enum ina_word_op op,
			     size_t width, size_t stride)
{
	return (struct ina_message){
		.op = op,
		.width = width,
		.bytes = stride * ina_parts(p, call),
		.kind = ina_collectives[call->args.kind].kind,
		.root = call->args.root,
	};
}

/* Of one part of a message: whole fragments, where the span has room. */
static size_t chunk_bytes(size_t payload_bytes, u32 parts)
{
	size_t unit = payload_bytes, bytes;

	while (unit % INA_BLOCK_ALIGN)
		unit *= 2;
	bytes = round_up(CHUNK_BYTES / parts, unit);
	if (bytes * parts <= INA_SPAN_BYTES)
		return bytes;
	return round_up(CHUNK_BYTES / parts, INA_BLOCK_ALIGN);
}

static size_t wire_bytes(const struct ina_collective *args)
{
	if (!ina_collectives[args->kind].reduces)
		return 1;
	return args->precision ? (size_t)args->precision / 8 :
				 ina_exact_bytes(args->type, args->op);
}

static struct ina_message put_nothing(struct ina_pipeline *p,
				      const struct ina_piece *piece, void *span)
{
	return (struct ina_message){ .width = sizeof(s32) };
}

/* Even with no values, ranks meet and compare their calls. */
static const struct ina_phase meeting = { put_nothing, NULL };

/* Whether @call would read what a call in flight has yet to write. */
static bool depends(const struct ina_pipeline *p, const struct ina_call *call)
{
	for (size_t i = p->retired; i < p->posted; i++) {
		const struct ina_call *earlier =
			p->in_flight[i % INA_SPANS].call;

		if (ina_overlap(call->args.send, call->send_bytes,
				earlier->args.recv, earlier->recv_bytes))
			return true;
	}
	return false;
}

static int post_all(struct ina_pipeline *p, struct ina_call *call)
{
	int err = 0;

	if (!call->args.count)
		return ina_post(p, call, &meeting, 0, 0);
	while (!err && depends(p, call))
		err = ina_pipeline_retire(p);
	if (err)
		return err;
	call->wire_bytes = wire_bytes(&call->args);
	call->chunk =
		chunk_bytes(p->channel.payload_bytes, ina_parts(p, call)) /
		call->wire_bytes;
	return ina_collectives[call->args.kind].reduces ?
		       ina_post_reduction(p, call) :
		       ina_post_move(p, call);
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
