// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>

#include "tag.h"
#include "util/text.h"

#define CALL_TEXT 128

union tag {
	u64 bits;
	struct {
		u64 count : INA_COUNT_BITS;
		u64 type : 3;
		u64 op : 2;
		u64 fixed : 1;
		u64 precision : 3; /* in units of 16 bits */
		u64 root : 8;
		u64 collective : 3; /* the kind plus 1; 0 is left to plain sockets */
	};
};

static const char *const op_names[INA_OPS] = {
	[INA_SUM] = "sum",
	[INA_MIN] = "min",
	[INA_MAX] = "max",
	[INA_AVG] = "avg",
};

u64 ina_call_tag(const struct ina_call *call)
{
	union tag tag = { .count = call->args.count,
			  .type = call->args.type,
			  .op = call->args.op,
			  .fixed = call->fixed,
			  .precision = call->args.precision / 16,
			  .root = call->args.root,
			  .collective = call->args.kind + 1 };

	return tag.bits;
}

static bool is_known(union tag tag)
{
	return tag.collective && tag.collective <= INA_COLLECTIVES &&
	       tag.type < INA_TYPES;
}

static const char *difference(union tag a, union tag b)
{
	if (a.collective != b.collective)
		return "kind";
	if (a.count != b.count)
		return "count";
	if (a.type != b.type)
		return "type";
	if (a.op != b.op)
		return "operation";
	if (a.root != b.root)
		return "root";
	return a.fixed != b.fixed ? "floats (INA_FLOATS)" : "precision";
}

static const char *describe(union tag tag, char text[CALL_TEXT])
{
	const struct ina_collective_traits *traits =
		&ina_collectives[tag.collective - 1];
	char *at = text, *end = text + CALL_TEXT;

	at += snprintf(at, end - at, "%s", traits->name);
	if (traits != &ina_collectives[INA_BARRIER])
		at += snprintf(at, end - at, " with count %llu",
			       (u64)tag.count);
	if (traits->rooted)
		at += snprintf(at, end - at, ", root %u", (u32)tag.root);
	if (tag.precision)
		at += snprintf(at, end - at, ", %u-bit %s",
			       (u32)tag.precision * 16,
			       tag.fixed ? "fixed point" : "floats");
	if (traits->reduces)
		snprintf(at, end - at, ", %s, %s", ina_formats[tag.type].name,
			 op_names[tag.op]);
	return text;
}

void ina_explain_call_mismatch(const struct ina_fault *fault,
			       char error[INA_ERROR_BYTES])
{
	int first = fault->rank[0] > fault->rank[1];
	union tag a = { fault->message[first].tag };
	union tag b = { fault->message[!first].tag };
	char one[CALL_TEXT], other[CALL_TEXT];

	if (fault->cause != INA_CAUSE_MISMATCH || !is_known(a) ||
	    !is_known(b) || a.bits == b.bits)
		return;
	ina_explain(
		error, 0,
		"ranks differ in the %s of a collective: rank %u called %s and rank %u called %s; all ranks must make the same calls in the same order",
		difference(a, b), fault->rank[first], describe(a, one),
		fault->rank[!first], describe(b, other));
}
