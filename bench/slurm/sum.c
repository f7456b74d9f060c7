// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An MPI program that knows nothing of ina. Rank 0 prints how many ranks it summed. */
#include <mpi.h>
#include <stdio.h>

#define COUNT (1 << 16)

int main(void)
{
	static float values[COUNT];
	int rank;

	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < COUNT; i++)
		values[i] = 1;
	MPI_Allreduce(MPI_IN_PLACE, values, COUNT, MPI_FLOAT, MPI_SUM,
		      MPI_COMM_WORLD);
	if (!rank)
		printf("%g\n", values[COUNT - 1]);
	return MPI_Finalize();
}
