// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <util/clock.h>
#include <util/must.h>
#include <nccl/abi.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "ranks.h"

#define PATIENCE_NS 120000000000ULL

int rank, ranks;

void find_ranks(const char *folder)
{
	rank = atoi(getenv("INA_RANK") ?: "0");
	ranks = atoi(getenv("INA_WORLD_SIZE") ?: "0");
	if (rank < 0 || rank >= ranks || ranks > RANKS_MAX)
		errx(2, "set INA_RANK and INA_WORLD_SIZE, for 1 to %d ranks",
		     RANKS_MAX);
	if (chdir(folder))
		err(2, "%s", folder);
}

static bool read_whole(const char *name, void *to, size_t bytes)
{
	FILE *file = fopen(name, "re");
	bool whole = file && fread(to, bytes, 1, file) == 1;

	if (file)
		fclose(file);
	return whole;
}

void gather(const void *mine, void *all, size_t bytes)
{
	uint64_t deadline = ina_now_ns() + PATIENCE_NS;
	static int step;
	char name[64];
	FILE *file;

	snprintf(name, sizeof(name), "gather.%d.%d", ++step, rank);
	file = fopen(name, "wxe");
	if (!file || fwrite(mine, bytes, 1, file) != 1 || fclose(file))
		err(1, "%s", name);
	for (int from = 0; from < ranks; from++) {
		snprintf(name, sizeof(name), "gather.%d.%d", step, from);
		while (!read_whole(name, (char *)all + from * bytes, bytes)) {
			if (ina_now_ns() > deadline)
				errx(1, "rank %d never wrote %s", from, name);
			usleep(2000);
		}
	}
}

size_t type_bytes(int type)
{
	static const size_t bytes[] = { 0, 0, 4, 4, 8, 8, 2, 4, 8, 2 };

	return type <= NCCL_BFLOAT16 ? bytes[type] : 0;
}

/* Rank r has base + (r + 1) * slope, both of which look random along the array. */
static int value(int whose, uint64_t index, int op)
{
	uint64_t hash = (index + 1) * 0x9e3779b97f4a7c15ULL;
	int base = (int)(hash >> 60) - 8;
	int slope = (int)(hash >> 40 & 3) - 1;

	if (whose != RESULT)
		return base + (whose + 1) * slope;
	if (op == NCCL_SUM)
		return ranks * base + ranks * (ranks + 1) / 2 * slope;
	return base + ((op == NCCL_MAX) == (slope > 0) ? ranks : 1) * slope;
}

/* Of a small integer, which is exact. */
static uint16_t narrow(float real, int type)
{
	uint32_t bits;

	memcpy(&bits, &real, sizeof(bits));
	if (type == NCCL_BFLOAT16 || !bits)
		return bits >> 16;
	return (bits >> 16 & 0x8000) | (((bits << 1) >> 14) - (112 << 10));
}

/* Integers are spread over all their bytes, and their sums wrap. */
void make_values(void *to, int whose, uint64_t first, size_t count, int type,
		 int op)
{
	for (size_t i = 0; i < count; i++) {
		int small = value(whose, first + i, op);

		if (type == NCCL_FLOAT32)
			((float *)to)[i] = small;
		else if (type == NCCL_FLOAT64)
			((double *)to)[i] = small;
		else if (type_bytes(type) == 2)
			((uint16_t *)to)[i] = narrow(small, type);
		else if (type_bytes(type) == 4)
			((uint32_t *)to)[i] = small * 0x04030201U;
		else
			((uint64_t *)to)[i] = small * 0x0403020104030201ULL;
	}
}
