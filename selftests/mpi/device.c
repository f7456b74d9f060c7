// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Collectives on buffers that the CPU cannot touch. A mapping without access
 * stands in for a GPU's memory, and PMPI_Sendrecv() for an MPI that knows it.
 */
#include <dlfcn.h>
#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <sys/mman.h>

#define COUNT 5000

static int behind[2 * COUNT], *device;

static int *resolve(const void *buffer)
{
	const int *at = buffer;

	if (at >= device && at < device + 2 * COUNT)
		return behind + (at - device);
	return (int *)at;
}

int PMPI_Sendrecv(const void *send, int send_count, MPI_Datatype send_type,
		  int to, int send_tag, void *recv, int recv_count,
		  MPI_Datatype recv_type, int from, int recv_tag, MPI_Comm comm,
		  MPI_Status *status)
{
	typeof(PMPI_Sendrecv) *real = dlsym(RTLD_NEXT, "PMPI_Sendrecv");

	return real(resolve(send), send_count, send_type, to, send_tag,
		    resolve(recv), recv_count, recv_type, from, recv_tag, comm,
		    status);
}

static void sum(int way, int *send, int *recv, int rank)
{
	void *from = send == recv ? MPI_IN_PLACE : send;
	MPI_Request request;

	if (way == 0) {
		MPI_Allreduce(from, recv, COUNT, MPI_INT, MPI_SUM,
			      MPI_COMM_WORLD);
	} else if (way == 1) {
		MPI_Iallreduce(from, recv, COUNT, MPI_INT, MPI_SUM,
			       MPI_COMM_WORLD, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	} else {
		MPI_Reduce(rank ? send : from, recv, COUNT, MPI_INT, MPI_SUM, 0,
			   MPI_COMM_WORLD);
		MPI_Bcast(recv, COUNT, MPI_INT, 0, MPI_COMM_WORLD);
	}
}

static void check(int *send, int *recv, int rank, int size)
{
	for (int way = 0; way < 3; way++) {
		for (int i = 0; i < COUNT; i++) {
			resolve(recv)[i] = -1;
			resolve(send)[i] = i + rank;
		}
		sum(way, send, recv, rank);
		for (int i = 0; i < COUNT; i++)
			if (resolve(recv)[i] !=
			    size * i + size * (size - 1) / 2)
				errx(1, "value %d is %d", i, resolve(recv)[i]);
	}
}

int main(int argc, char **argv)
{
	static int host[2 * COUNT];
	int rank, size;

	device = mmap(NULL, sizeof(behind), PROT_NONE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (device == MAP_FAILED)
		err(1, "mmap");
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	/* Each rank has every mix, and never the same as the next rank. */
	for (int mix = rank; mix < rank + 4; mix++)
		check(mix & 1 ? device : host,
		      (mix & 2 ? device : host) + COUNT, rank, size);
	check(device, device, rank, size);
	printf("rank %d: right\n", rank);
	return MPI_Finalize();
}
