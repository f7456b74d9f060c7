// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A job that goes on when ranks are lost. Start three, and kill any of them:
 *
 *	export INA_WORLD_SIZE=3 INA_ROOT=127.0.0.1
 *	for r in 0 1 2; do INA_RANK=$r ./survive & done
 */
#include <err.h>
#include <ina/ina.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COUNT 65536

static void say(const char *what, const char *detail)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	printf("%lld.%06ld %s: %s\n", (long long)now.tv_sec, now.tv_nsec / 1000,
	       what, detail);
	fflush(stdout);
}

static int sum(struct ina_comm *comm)
{
	static float values[COUNT];
	int error;

	for (int i = 0; i < COUNT; i++)
		values[i] = i;
	error = ina_allreduce(comm, values, values, COUNT, INA_FLOAT32,
			      INA_SUM);
	for (int i = 0; !error && i < COUNT; i++)
		if (values[i] != (float)i * ina_size(comm))
			errx(1, "value %d is wrong", i);
	return error;
}

/* Survivors may differ in whether the last step succeeded, so all repeat it. */
static int work(struct ina_comm *comm, int64_t *step, int64_t steps)
{
	int64_t first;
	int error = ina_allreduce(comm, step, &first, 1, INA_INT64, INA_MIN);
	char who[32];

	if (error)
		return error;
	snprintf(who, sizeof(who), "rank %d of %d", ina_rank(comm),
		 ina_size(comm));
	for (*step = first; !error && *step < steps; *step += !error) {
		error = sum(comm);
		if (!error && *step == first)
			say("summing", who);
	}
	return error;
}

int main(int argc, char **argv)
{
	int64_t step = 0, steps = argc > 1 ? atoll(argv[1]) : INT64_MAX;
	struct ina_comm *comm, *survivors;

	if (ina_init(&comm))
		errx(1, "%s", ina_last_error(NULL));
	while (work(comm, &step, steps)) {
		say("failed", ina_last_error(comm));
		if (ina_shrink(comm, &survivors))
			errx(1, "%s", ina_last_error(comm));
		ina_destroy(comm);
		comm = survivors;
	}
	ina_destroy(comm);
	return 0;
}
