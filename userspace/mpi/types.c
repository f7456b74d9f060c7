// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of MPI types that ina can reduce, and the translation of a call. */
#include <limits.h>

#include <util/macros.h>

#include "types.h"

enum number {
	SIGNED,
	UNSIGNED, /* sums as a signed integer does, but compares differently */
	REAL,
	COMPLEX, /* its sums are those of its two parts */
};

static const struct type {
	MPI_Datatype mpi;
	enum number number;
} types[] = {
	{ MPI_FLOAT, REAL },
	{ MPI_DOUBLE, REAL },
	{ MPI_REAL, REAL },
	{ MPI_DOUBLE_PRECISION, REAL },
	{ MPI_INT, SIGNED },
	{ MPI_LONG, SIGNED },
	{ MPI_LONG_LONG, SIGNED },
	{ MPI_INT32_T, SIGNED },
	{ MPI_INT64_T, SIGNED },
	{ MPI_INTEGER, SIGNED },
	{ MPI_UNSIGNED, UNSIGNED },
	{ MPI_UNSIGNED_LONG, UNSIGNED },
	{ MPI_UNSIGNED_LONG_LONG, UNSIGNED },
	{ MPI_UINT32_T, UNSIGNED },
	{ MPI_UINT64_T, UNSIGNED },
	{ MPI_C_FLOAT_COMPLEX, COMPLEX },
	{ MPI_C_DOUBLE_COMPLEX, COMPLEX },
	{ MPI_CXX_FLOAT_COMPLEX, COMPLEX },
	{ MPI_CXX_DOUBLE_COMPLEX, COMPLEX },
	{ MPI_COMPLEX, COMPLEX },
	{ MPI_DOUBLE_COMPLEX, COMPLEX },
/* An Open MPI without Fortran lacks these. */
#ifdef MPI_REAL8
	{ MPI_REAL4, REAL },
	{ MPI_REAL8, REAL },
	{ MPI_INTEGER4, SIGNED },
	{ MPI_INTEGER8, SIGNED },
	{ MPI_COMPLEX8, COMPLEX },
	{ MPI_COMPLEX16, COMPLEX },
#endif
};

static const struct type *find_type(MPI_Datatype mpi)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].mpi == mpi)
			return &types[i];
	return NULL;
}

static enum shim_choice translate_reduction(struct shim_call *call,
					    MPI_Count size)
{
	bool ordered = call->op == MPI_MIN || call->op == MPI_MAX, floats;
	const struct type *type = find_type(call->type);
	MPI_Count parts;

	if (call->op != MPI_SUM && !ordered)
		return SHIM_OPERATION;
	if (!type ||
	    (ordered && (type->number == UNSIGNED || type->number == COMPLEX)))
		return SHIM_TYPE;
	floats = type->number >= REAL;
	parts = type->number == COMPLEX ? 2 : 1;
	if (size == 4 * parts)
		call->ina.type = floats ? INA_FLOAT32 : INA_INT32;
	else if (size == 8 * parts)
		call->ina.type = floats ? INA_FLOAT64 : INA_INT64;
	else
		return SHIM_TYPE;
	call->ina.op = call->op == MPI_MIN ? INA_MIN :
		       call->op == MPI_MAX ? INA_MAX :
					     INA_SUM;
	call->ina.count = call->count * parts;
	call->float_sum = floats && !ordered;
	return call->count > INT_MAX ? SHIM_TOO_LARGE : SHIM_CARRIED;
}

/* Ranks may describe the same bytes by different types, so only bytes count. */
static enum shim_choice translate_broadcast(struct shim_call *call,
					    MPI_Count size)
{
	MPI_Count unused, extent;
	int combiner;

#if MPI_VERSION >= 4
	PMPI_Type_get_envelope_c(call->type, &unused, &unused, &unused, &unused,
				 &combiner);
#else
	PMPI_Type_get_envelope(call->type, &(int){ 0 }, &(int){ 0 },
			       &(int){ 0 }, &combiner);
#endif
	PMPI_Type_get_extent_x(call->type, &unused, &extent);
	call->packed = combiner != MPI_COMBINER_NAMED || extent != size;
	call->ina.count = call->bytes;
	return call->bytes > INT_MAX ? SHIM_TOO_LARGE : SHIM_CARRIED;
}

enum shim_choice shim_translate(struct shim_call *call)
{
	static const enum ina_kind kinds[SHIM_KINDS] = {
		[SHIM_ALLREDUCE] = INA_ALLREDUCE,
		[SHIM_IALLREDUCE] = INA_ALLREDUCE,
		[SHIM_REDUCE] = INA_REDUCE,
		[SHIM_BCAST] = INA_BROADCAST,
		[SHIM_BARRIER] = INA_BARRIER,
	};
	enum shim_choice choice;
	MPI_Count size;

	call->ina.kind = kinds[call->kind];
	call->ina.root = call->root;
	/* With MPI_PROC_NULL as the root, no other argument need be valid. */
	if (call->kind == SHIM_BARRIER || call->root < 0)
		return SHIM_CARRIED;
	if (call->count < 0 || !call->type || call->type == MPI_DATATYPE_NULL ||
	    PMPI_Type_size_x(call->type, &size) ||
	    __builtin_mul_overflow(call->count, size, &call->bytes))
		return SHIM_BAD_ARGUMENT;
	choice = call->kind == SHIM_BCAST ? translate_broadcast(call, size) :
					    translate_reduction(call, size);
	return choice ?: call->bytes ? SHIM_CARRIED : SHIM_TOO_SMALL;
}
