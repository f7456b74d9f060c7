// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A tensor is cut into chunks of one message each. The tensor of a
 * reduce-scatter has a part for each rank, and a chunk takes the same range of
 * each part.
 *
 * The flow combines each word with the same word of the other ranks, floats in
 * an agreed order. So no result depends on the cut, and all three collectives
 * give the same bits. Most values travel as they are. These are converted on
 * their way into the ring and out of it:
 *
 *	a float sum or mean at another precision	math/convert.h
 *	a float min or max, and a mean of integers	math/exact.h
 */
#include "reduce.h"
#include "lib/math/convert.h"
#include "lib/math/exact.h"

static const u8 word_ops[INA_OPS] = {
	[INA_SUM] = INA_WORD_SUM,
	[INA_MIN] = INA_WORD_MIN,
	[INA_MAX] = INA_WORD_MAX,
	[INA_AVG] = INA_WORD_SUM,
};

/* The float type that a sum or a mean travels as. */
static enum ina_type wire_type(const struct ina_call *call)
{
	if (call->wire_bytes == call->value_bytes)
		return call->args.type;
	if (call->wire_bytes == sizeof(u16))
		return INA_BFLOAT16;
	return call->wire_bytes == sizeof(u32) ? INA_FLOAT32 : INA_FLOAT64;
}

static bool needs_conversion(const struct ina_call *call)
{
	if (ina_formats[call->args.type].fraction_bits && !call->args.precision)
		return true;
	return call->wire_bytes != call->value_bytes;
}

static struct ina_message describe_values(const struct ina_pipeline *p,
					  const struct ina_chunk *chunk)
{
	const struct ina_call *call = chunk->call;
	const struct ina_collective *args = &call->args;
	struct ina_message message = ina_describe(
		p, call, word_ops[args->op],
		ina_exact_width(args->type, args->op), ina_stride(p, chunk));

	if (!args->precision)
		return message;
	message.op = args->op == INA_AVG ? INA_WORD_MEAN : INA_WORD_SUM;
	message.width = call->wire_bytes;
	message.type = wire_type(call) == INA_BFLOAT16 ? INA_WORD_BFLOAT :
							 INA_WORD_FLOAT;
	return message;
}

static void values_to_ring(struct ina_pipeline *p,
			   const struct ina_chunk *chunk, void *span)
{
	const struct ina_call *call = chunk->call;
	const struct ina_collective *args = &call->args;
	size_t bytes = chunk->count * call->wire_bytes;
	size_t stride = ina_stride(p, chunk);

	for (u32 part = 0; part < ina_parts(p, call); part++, span += stride) {
		const void *values = ina_input(call, ina_index_of(chunk, part));

		if (!needs_conversion(call))
			memcpy(span, values, bytes);
		else if (args->precision)
			ina_floats_convert(span, wire_type(call), values,
					   args->type, chunk->count);
		else
			ina_exact_encode(args->type, args->op, p->channel.size,
					 span, values, chunk->count);
		memset(span + bytes, 0, stride - bytes);
	}
}

static void values_from_ring(struct ina_pipeline *p,
			     const struct ina_chunk *chunk, const void *span)
{
	const struct ina_call *call = chunk->call;
	const struct ina_collective *args = &call->args;

	if (!call->recv_bytes)
		return;
	span += ina_own_part(p, call) * ina_stride(p, chunk);
	if (!needs_conversion(call))
		memcpy(ina_output(chunk), span,
		       chunk->count * call->wire_bytes);
	else if (args->precision)
		ina_floats_convert(ina_output(chunk), args->type, span,
				   wire_type(call), chunk->count);
	else
		ina_exact_decode(args->type, args->op, p->channel.size,
				 ina_output(chunk), span, chunk->count);
}

int ina_post_reduction(struct ina_pipeline *p, struct ina_call *call)
{
	static const struct ina_chunk_ops values = { describe_values,
						     values_to_ring,
						     values_from_ring };

	return ina_post_chunks(p, call, &values, !needs_conversion(call));
}
