// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Broadcast and allgather. Only the source of a part puts it in the ring. */
#include "pipeline.h"

/* The part that this rank is the source of, or -1. */
static int own_part(const struct ina_pipeline *p, const struct ina_call *call)
{
	if (call->args.kind == INA_ALLGATHER)
		return p->channel.rank;
	return call->args.root == (int)p->channel.rank ? 0 : -1;
}

static struct ina_message describe_bytes(const struct ina_pipeline *p,
					 const struct ina_piece *piece)
{
	return ina_describe(p, piece->call, INA_WORD_SUM, sizeof(s16),
			    ina_stride(p, piece));
}

static void put_bytes(struct ina_pipeline *p, const struct ina_piece *piece,
		      void *span)
{
	const struct ina_call *call = piece->call;
	size_t stride = ina_stride(p, piece);
	int part = own_part(p, call);

	if (part >= 0) {
		span += part * stride;
		memcpy(span, call->args.send + piece->first, piece->count);
		memset(span + piece->count, 0, stride - piece->count);
	}
}

static void take_bytes(struct ina_pipeline *p, const struct ina_piece *piece,
		       const void *span)
{
	const struct ina_collective *args = &piece->call->args;
	size_t stride = ina_stride(p, piece);
	int parts = ina_parts(p, piece->call), own = own_part(p, piece->call);

	for (int part = 0; part < parts; part++) {
		void *to = args->recv + part * args->count;

		/* A broadcast's root may have a buffer that cannot be written. */
		if (part != own || to != args->send)
			memcpy(to + piece->first, span + part * stride,
			       piece->count);
	}
}

int ina_post_move(struct ina_pipeline *p, struct ina_call *call)
{
	static const struct ina_phase bytes = { describe_bytes, put_bytes,
						take_bytes };

	/* A message is whole words, so an odd length needs padding. */
	return ina_post_chunks(p, call, &bytes,
			       call->args.count % sizeof(s16) == 0);
}
