// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A backward pass in outline: each layer's gradient is averaged, as bfloat16
 * and within pairs of ranks, while the next is computed. Start it as allreduce.c.
 */
#include <err.h>
#include <ina/ina.h>
#include <stdio.h>

#define LAYERS 4
#define WEIGHTS 100000

static float gradient[LAYERS][WEIGHTS];

int main(void)
{
	struct ina_request *requests[LAYERS];
	struct ina_comm *world, *pair;
	int rank;

	if (ina_init(&world))
		errx(1, "%s", ina_last_error(NULL));
	rank = ina_rank(world);
	if (ina_split(world, rank / 2, 0, &pair))
		errx(1, "%s", ina_last_error(world));

	for (int layer = LAYERS - 1; layer >= 0; layer--) {
		struct ina_collective mean = {
			.kind = INA_ALLREDUCE,
			.type = INA_FLOAT32,
			.op = INA_AVG,
			.send = gradient[layer],
			.recv = gradient[layer],
			.count = WEIGHTS,
			.precision = 16,
			/* The next step needs the first layer first. */
			.priority = 200 - layer,
		};

		for (int i = 0; i < WEIGHTS; i++)
			gradient[layer][i] = (float)(rank + layer);
		if (ina_start(pair, &mean, sizeof(mean), &requests[layer]))
			errx(1, "%s", ina_last_error(pair));
	}
	for (int layer = 0; layer < LAYERS; layer++) {
		if (ina_wait(requests[layer]))
			errx(1, "%s", ina_last_error(pair));
		printf("rank %d: layer %d has %g\n", rank, layer,
		       gradient[layer][0]);
	}
	ina_destroy(pair);
	ina_destroy(world);
	return 0;
}
