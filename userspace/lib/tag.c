// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tag.h"
#include "text.h"

union tag {
	u64 bits;
	struct {
		u64 count : INA_COUNT_BITS;
		u64 type : 4;
		u64 op : 3;
		u64 phase : 2;
		u64 root : 8; /* 0 for an allreduce, which has none */
		u64 collective : 3; /* 0 is left to plain sockets */
	};
};

#define ALLREDUCE 1

static const char *const op_names[INA_OPS] = {
	[INA_SUM] = "sum",
	[INA_MIN] = "min",
	[INA_MAX] = "max",
	[INA_AVG] = "avg",
};

u64 ina_call_tag(size_t count, enum ina_type type, enum ina_op op,
		 enum ina_phase phase)
{
	union tag tag = { .count = count,
			  .type = type,
			  .op = op,
			  .phase = phase,
			  .collective = ALLREDUCE };

	return tag.bits;
}

static bool is_known(union tag tag)
{
	return tag.collective == ALLREDUCE && tag.type < INA_TYPES &&
	       tag.op < INA_OPS;
}

static const char *difference(union tag a, union tag b)
{
	if (a.count != b.count)
		return "count";
	if (a.type != b.type)
		return "type";
	return a.op != b.op ? "operation" : NULL;
}

void ina_explain_calls(const struct ina_fault *fault,
		       char error[INA_ERROR_BYTES])
{
	int first = fault->rank[0] > fault->rank[1];
	union tag a = { fault->message[first].tag };
	union tag b = { fault->message[!first].tag };

	if (fault->cause != INA_CAUSE_MISMATCH || !is_known(a) ||
	    !is_known(b) || !difference(a, b))
		return;
	ina_explain(
		error, 0,
		"ranks differ in the %s of an allreduce: rank %u passed count %llu, %s, %s and rank %u passed count %llu, %s, %s; all ranks must make the same calls in the same order",
		difference(a, b), fault->rank[first], (u64)a.count,
		ina_formats[a.type].name, op_names[a.op], fault->rank[!first],
		(u64)b.count, ina_formats[b.type].name, op_names[b.op]);
}
