// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdint.h>
#include <stdio.h>

#include "call.h"
#include "util/text.h"

const struct ina_collective_traits ina_collectives[INA_COLLECTIVES] = {
	[INA_ALLREDUCE] = { "ina_allreduce", INA_KIND_ALLREDUCE,
			    .reduces = true },
	[INA_BARRIER] = { "ina_barrier", INA_KIND_ALLREDUCE },
	[INA_BROADCAST] = { "ina_broadcast", INA_KIND_BROADCAST,
			    .rooted = true },
	[INA_ALLGATHER] = { "ina_allgather", INA_KIND_ALLGATHER,
			    .receives_parts = true },
	[INA_REDUCE] = { "ina_reduce", INA_KIND_REDUCE, .reduces = true,
			 .rooted = true },
	[INA_REDUCE_SCATTER] = { "ina_reduce_scatter", INA_KIND_REDUCE_SCATTER,
				 .reduces = true, .sends_parts = true },
};

int ina_check_priority(const char *who, int priority,
		       char error[INA_ERROR_BYTES])
{
	if (priority >= 0 && priority <= UINT8_MAX)
		return 0;
	return ina_explain(
		error, -EINVAL,
		"%s: priority is %d; give 1 to 255, or 0 for the default", who,
		priority);
}

static bool is_precision(int bits)
{
	return bits == 16 || bits == 32 || bits == 64;
}

int ina_check_precision(const char *who, int bits, char error[INA_ERROR_BYTES])
{
	if (!bits || is_precision(bits))
		return 0;
	return ina_explain(
		error, -EINVAL,
		"%s: precision is %d; give 16, 32 or 64, or 0 for the default",
		who, bits);
}

int ina_choose_precision(int *bits, char error[INA_ERROR_BYTES])
{
	const char *text = ina_getenv("INA_PRECISION");
	u32 number;

	if (*bits || !text)
		return ina_check_precision("ina_init_with", *bits, error);
	if (ina_parse_number("INA_PRECISION", text, 16, 64, &number, error) ||
	    !is_precision(number))
		return ina_explain(
			error, -EINVAL,
			"INA_PRECISION is \"%.40s\"; give 16, 32 or 64", text);
	*bits = number;
	return 0;
}

static void clear_unused(struct ina_collective *args, u32 rank)
{
	const struct ina_collective_traits *traits =
		&ina_collectives[args->kind];
	bool root = args->root == (int)rank;

	if (!traits->reduces) {
		args->type = 0;
		args->op = 0;
	}
	if (!traits->rooted)
		args->root = 0;
	if (args->kind == INA_BARRIER)
		args->count = 0;
	if (args->kind == INA_BROADCAST)
		args->send = args->recv;
	if (args->kind == INA_REDUCE && !root)
		args->recv = NULL;
}

static int check_choices(const struct ina_collective *args, u32 ranks,
			 char *error)
{
	const char *name = ina_collectives[args->kind].name;

	if ((unsigned int)args->type >= INA_TYPES)
		return ina_explain(error, -EINVAL,
				   "%s: type %d is no enum ina_type", name,
				   args->type);
	if ((unsigned int)args->op >= INA_OPS)
		return ina_explain(error, -EINVAL,
				   "%s: operation %d is no enum ina_op", name,
				   args->op);
	if ((unsigned int)args->root >= ranks)
		return ina_explain(error, -EINVAL,
				   "%s: root is %d; give a rank from 0 to %u",
				   name, args->root, ranks - 1);
	return ina_check_priority(name, args->priority, error) ?:
		       ina_check_precision(name, args->precision, error);
}

static int measure(struct ina_call *call, u32 rank, u32 ranks, char *error)
{
	const struct ina_collective *args = &call->args;
	const struct ina_collective_traits *traits =
		&ina_collectives[args->kind];
	bool parts = traits->sends_parts || traits->receives_parts;
	u64 most;

	call->value_bytes = traits->reduces ? ina_formats[args->type].bytes : 1;
	most = ina_min(INA_COUNT_MAX,
		       SIZE_MAX / call->value_bytes / (parts ? ranks : 1));
	if (args->count > most)
		return ina_explain(
			error, -EINVAL,
			"%s: count %zu is too large; the limit is %llu",
			traits->name, args->count, most);
	call->send_bytes = args->count * call->value_bytes;
	call->recv_bytes = call->send_bytes;
	if (traits->sends_parts)
		call->send_bytes *= ranks;
	if (traits->receives_parts)
		call->recv_bytes *= ranks;
	if (args->kind == INA_REDUCE && args->root != (int)rank)
		call->recv_bytes = 0;
	return 0;
}

static int check_buffers(const struct ina_call *call, u32 rank, char *error)
{
	const struct ina_collective *args = &call->args;
	const struct ina_collective_traits *traits =
		&ina_collectives[args->kind];
	size_t part = rank * args->count * call->value_bytes;
	uintptr_t send = (uintptr_t)args->send + traits->sends_parts * part;
	uintptr_t recv = (uintptr_t)args->recv + traits->receives_parts * part;
	const char *missing = args->send ? "recv" : "send";

	if ((call->send_bytes && !args->send) ||
	    (call->recv_bytes && !args->recv))
		return ina_explain(
			error, -EINVAL, "%s: %s is NULL, with count %zu",
			traits->name,
			args->kind == INA_BROADCAST ? "the buffer" : missing,
			args->count);
	if (send == recv || !ina_overlap(args->send, call->send_bytes,
					 args->recv, call->recv_bytes))
		return 0;
	return ina_explain(
		error, -EINVAL,
		"%s: send and recv overlap; pass separate buffers, or %s",
		traits->name,
		traits->sends_parts || traits->receives_parts ?
			"this rank's part of the larger as the smaller" :
			"the same one");
}

/* The bits of a value on the wire for a sum or mean of floats; else 0. */
static int precision_in_effect(const struct ina_collective *args, bool fixed)
{
	const struct ina_format *f = &ina_formats[args->type];

	if (!f->fraction_bits || args->op == INA_MIN || args->op == INA_MAX)
		return 0;
	return args->precision ?: 8 * (fixed ? f->word_bytes : f->bytes);
}

int ina_call_prepare(struct ina_call *call, const struct ina_collective *args,
		     u32 rank, u32 ranks, bool fixed,
		     char error[INA_ERROR_BYTES])
{
	int err;

	if ((unsigned int)args->kind >= INA_COLLECTIVES)
		return ina_explain(error, -EINVAL,
				   "kind %d is no enum ina_kind", args->kind);
	*call = (struct ina_call){ .args = *args };
	clear_unused(&call->args, rank);
	err = check_choices(&call->args, ranks, error);
	if (err)
		return err;
	call->args.precision = precision_in_effect(&call->args, fixed);
	call->fixed = fixed && call->args.precision;
	return measure(call, rank, ranks, error) ?:
		       check_buffers(call, rank, error);
}
