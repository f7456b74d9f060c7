// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The shortest use of libina. Two ranks on this host:
 *
 *	export INA_WORLD_SIZE=2 INA_ROOT=127.0.0.1
 *	INA_RANK=1 ./allreduce & INA_RANK=0 ./allreduce
 */
#include <ina/ina.h>
#include <stdio.h>

int main(void)
{
	struct ina_comm *comm;
	float value;
	int err;

	if (ina_init(&comm)) {
		fprintf(stderr, "allreduce: %s\n", ina_last_error(NULL));
		return 1;
	}
	value = ina_rank(comm) + 1;
	err = ina_allreduce(comm, &value, &value, 1, INA_FLOAT32, INA_SUM);
	if (err)
		fprintf(stderr, "allreduce: %s\n", ina_last_error(comm));
	else
		printf("rank %d: the sum of 1 to %d is %g\n", ina_rank(comm),
		       ina_size(comm), value);
	ina_destroy(comm);
	return err ? 1 : 0;
}
