/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An allreduce as a pipeline of messages through a flow's ring. */
#ifndef INA_LIB_ALLREDUCE_H
#define INA_LIB_ALLREDUCE_H

#include "coding.h"
#include "owner.h"

#define INA_PIPELINE_RING_BYTES (4 << 20)

/* What a collective needs to know of its flow. */
struct ina_channel {
	struct ina_owner *owner;
	const struct ina_vector_ops *vector;
	u32 rank;
	u32 size;
	u32 payload_bytes;
};

struct ina_call {
	const void *send;
	void *recv;
	size_t count;
	enum ina_type type;
	enum ina_op op;
	u8 priority;
};

/* After an error from the owner, messages may still be in flight. */
int ina_run_allreduce(const struct ina_channel *channel,
		      const struct ina_call *call);

#endif /* INA_LIB_ALLREDUCE_H */
