// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Decides for each call, by its arguments and by its communicator's job. */
#include <core/types.h>

#include "choice.h"
#include "comm.h"
#include "join.h"
#include "report.h"
#include "request.h"
#include "types.h"

/* The size from which ina is faster than MPI over TCP, by bench/mpi. */
static const size_t gains_from[SHIM_KINDS] = {
	[SHIM_ALLREDUCE] = 0, [SHIM_IALLREDUCE] = 65536, [SHIM_REDUCE] = 65536,
	[SHIM_BCAST] = 65536, [SHIM_BARRIER] = 0,
};

/*
 * A communicator gets its job once the calls that it has missed would have saved
 * about what forming one costs. A call weighs its bytes, or CALL_WEIGHT if more.
 */
#define JOIN_WEIGHT (1 << 20)
#define CALL_WEIGHT 4096

/* A call with invalid arguments is left to MPI, which reports them. */
static bool is_erroneous(const struct shim_call *call)
{
	bool receives = call->kind != SHIM_REDUCE ||
			call->root == call->comm->rank;

	return call->root < 0 || call->root >= call->comm->size ||
	       (receives ? call->recv : call->send) == MPI_IN_PLACE ||
	       (call->kind == SHIM_IALLREDUCE && !call->request);
}

static enum shim_choice choose_by_arguments(const struct shim_call *call)
{
	const struct shim_settings *settings = &call->comm->settings;
	size_t least = settings->min_bytes;

	if (is_erroneous(call))
		return SHIM_BAD_ARGUMENT;
	if (call->float_sum && settings->float_sums_by_mpi)
		return SHIM_FLOAT_SUM;
	if (call->float_sum)
		least = ina_max(least, (size_t)settings->float_sum_min_bytes);
	if (settings->mode == SHIM_AUTO)
		least = ina_max(least, gains_from[call->kind]);
	if (call->bytes < least)
		return SHIM_TOO_SMALL;
	return call->request && !shim_can_start() ? SHIM_NO_PROGRESS_HOOK :
						    SHIM_CARRIED;
}

/* Forming a job waits for all ranks, which a nonblocking call must not do. */
static enum shim_choice find_job(struct shim_call *call)
{
	struct shim_comm *comm = call->comm;

	if (comm->ina)
		return SHIM_CARRIED;
	comm->missed += ina_max(call->bytes, (size_t)CALL_WEIGHT);
	if (call->request ||
	    (comm->settings.mode == SHIM_AUTO && comm->missed < JOIN_WEIGHT))
		return SHIM_NO_JOB_YET;
	call->err = shim_join(comm, shim_names[call->kind]);
	return comm->choice;
}

bool shim_choose(struct shim_call *call)
{
	enum shim_choice choice = shim_translate(call);

	if (!choice)
		call->err = shim_comm_of(call->mpi, !call->request, &call->comm,
					 &choice);
	if (call->comm)
		choice = call->comm->choice		   ?:
				 choose_by_arguments(call) ?:
							     find_job(call);
	if (call->err)
		return true;
	shim_count(call, choice);
	return choice == SHIM_CARRIED;
}
