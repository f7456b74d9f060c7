// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tensors far larger than the ring, and the memory that they take. */
#include <kselftest_harness.h>
#include <sys/resource.h>

#include "ranks.h"

#define MIB (1UL << 20)
#define RANKS 2
/* A prime, so that a misplaced chunk or fragment shows. */
#define PERIOD 65521

static size_t tensor_size;

static long kib_available(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	long kib = 0;

	CHECK(file);
	while (!kib && fgets(line, sizeof(line), file))
		sscanf(line, "MemAvailable: %ld", &kib);
	fclose(file);
	return kib;
}

static void sum_in_place(int rank)
{
	size_t count = tensor_size / sizeof(float), wrong = 0;
	float *values = malloc(tensor_size);
	struct ina_comm *comm;
	struct rusage usage;
	long beyond_kib;

	CHECK(values);
	for (size_t i = 0; i < count; i++)
		values[i] = (rank + 1) * (int)(i % PERIOD);
	comm = join();
	CHECK_ERROR(comm,
		    ina_allreduce(comm, values, values, count, INA_FLOAT32,
				  INA_SUM),
		    0, "");
	ina_destroy(comm);
	for (size_t i = 0; i < count; i++)
		wrong += values[i] != 3 * (int)(i % PERIOD);
	CHECK(!wrong);

	getrusage(RUSAGE_SELF, &usage);
	beyond_kib = usage.ru_maxrss - tensor_size / 1024;
	printf("# rank %d: a peak of %ld KiB beyond its %zu bytes\n", rank,
	       beyond_kib, tensor_size);
	CHECK(beyond_kib <= 64 * 1024);
}

FIXTURE(tensor){};
FIXTURE_SETUP(tensor)
{
}
FIXTURE_TEARDOWN(tensor)
{
}

FIXTURE_VARIANT(tensor)
{
	size_t bytes;
	const char *name, *value; /* of a variable */
};

FIXTURE_VARIANT_ADD(tensor, of_1_mib){ MIB };
FIXTURE_VARIANT_ADD(tensor, of_1_gib){ 1024 * MIB };
FIXTURE_VARIANT_ADD(tensor, on_one_host){ 128 * MIB, "INA_SHM", "on" };
FIXTURE_VARIANT_ADD(tensor, on_4_lanes){ 128 * MIB, "INA_LANES", "4" };
FIXTURE_VARIANT_ADD(tensor, in_fixed_point){ 128 * MIB, "INA_FLOATS", "fixed" };
FIXTURE_VARIANT_ADD(tensor, past_2_gib){ 2049 * MIB + sizeof(float) };

TEST_F_TIMEOUT(tensor, is_exact_in_bounded_memory, 240)
{
	size_t need = RANKS * (variant->bytes + 256 * MIB);

	if (kib_available() * 1024UL < need)
		SKIP(return, "needs %zu MiB of free memory", need / MIB);
	tensor_size = variant->bytes;
	ASSERT_TRUE(describe_job("127.0.0.1", RANKS));
	setenv("INA_TIMEOUT", "120", 1);
	if (variant->name)
		setenv(variant->name, variant->value, 1);
	EXPECT_TRUE(run_ranks(RANKS, sum_in_place));
}

TEST_HARNESS_MAIN
