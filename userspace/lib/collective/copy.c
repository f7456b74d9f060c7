// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A message has one part for each source, and only the source fills its part. */
#include "copy.h"

/* The part that this rank is the source of, or -1. */
static int own_part(const struct ina_pipeline *p, const struct ina_call *call)
{
	if (call->args.kind == INA_ALLGATHER)
		return p->channel.rank;
	return call->args.root == (int)p->channel.rank ? 0 : -1;
}

static struct ina_message describe_bytes(const struct ina_pipeline *p,
					 const struct ina_chunk *chunk)
{
	return ina_describe(p, chunk->call, INA_WORD_SUM, sizeof(s16),
			    ina_stride(p, chunk));
}

static void bytes_to_ring(struct ina_pipeline *p, const struct ina_chunk *chunk,
			  void *span)
{
	const struct ina_call *call = chunk->call;
	size_t stride = ina_stride(p, chunk);
	int part = own_part(p, call);

	if (part >= 0) {
		span += part * stride;
		memcpy(span, call->args.send + chunk->first, chunk->count);
		memset(span + chunk->count, 0, stride - chunk->count);
	}
}

static void bytes_from_ring(struct ina_pipeline *p,
			    const struct ina_chunk *chunk, const void *span)
{
	const struct ina_collective *args = &chunk->call->args;
	size_t stride = ina_stride(p, chunk);
	int parts = ina_parts(p, chunk->call), own = own_part(p, chunk->call);

	for (int part = 0; part < parts; part++) {
		void *to = args->recv + part * args->count;

		/* A broadcast's root may have a buffer that cannot be written. */
		if (part != own || to != args->send)
			memcpy(to + chunk->first, span + part * stride,
			       chunk->count);
	}
}

int ina_post_copy(struct ina_pipeline *p, struct ina_call *call)
{
	static const struct ina_chunk_ops bytes = { describe_bytes,
						    bytes_to_ring,
						    bytes_from_ring };

	/* A message is whole words, so an odd length needs padding. */
	return ina_post_chunks(p, call, &bytes,
			       call->args.count % sizeof(s16) == 0);
}
