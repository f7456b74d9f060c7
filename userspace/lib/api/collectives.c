// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The blocking collectives by name. */
#include "comm.h"

static int run(struct ina_comm *comm, struct ina_collective args)
{
	if (!comm)
		return ina_no_comm(ina_collectives[args.kind].name);
	return ina_run(comm, &args, sizeof(args));
}

int ina_barrier(struct ina_comm *comm)
{
	return run(comm, (struct ina_collective){ .kind = INA_BARRIER });
}

int ina_broadcast(struct ina_comm *comm, void *buffer, size_t bytes, int root)
{
	return run(comm,
		   (struct ina_collective){ INA_BROADCAST, .root = root,
					    .recv = buffer, .count = bytes });
}

int ina_allgather(struct ina_comm *comm, const void *send, void *recv,
		  size_t bytes)
{
	return run(comm,
		   (struct ina_collective){ INA_ALLGATHER, .send = send,
					    .recv = recv, .count = bytes });
}

int ina_allreduce(struct ina_comm *comm, const void *send, void *recv,
		  size_t count, enum ina_type type, enum ina_op op)
{
	return run(comm, (struct ina_collective){ INA_ALLREDUCE, type, op, 0,
						  send, recv, .count = count });
}

int ina_reduce(struct ina_comm *comm, const void *send, void *recv,
	       size_t count, enum ina_type type, enum ina_op op, int root)
{
	return run(comm, (struct ina_collective){ INA_REDUCE, type, op, root,
						  send, recv, .count = count });
}

int ina_reduce_scatter(struct ina_comm *comm, const void *send, void *recv,
		       size_t count, enum ina_type type, enum ina_op op)
{
	return run(comm,
		   (struct ina_collective){ INA_REDUCE_SCATTER, type, op, 0,
					    send, recv, .count = count });
}
