// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Runs a target without libFuzzer: each file as it is, and then RUNS times
 * changed at random, from a fixed seed. It needs only the compiler of the rest.
 */
#include <core/payload.h>
#include <err.h>
#include <stdlib.h>

#include "fuzz.h"

#define INPUT_BYTES_MAX (64 << 10)

static u32 below(u32 end)
{
	static u64 count;

	return ina_fold(++count) % end;
}

/* Sets a byte, cuts a piece out, or copies one over another. */
static size_t change(u8 *data, size_t size)
{
	size_t at = below(size), from = below(size);
	size_t length = below(ina_min(size - ina_max(at, from), 16)) + 1;

	switch (below(4)) {
	case 0:
		data[at] = below(256);
		return size;
	case 1:
		data[at] ^= 1 << below(8);
		return size;
	case 2:
		memmove(data + at, data + from, length);
		return size;
	default:
		memmove(data + at, data + at + length, size - at - length);
		return size - length;
	}
}

/* In a block of just its size, so that ASan sees a read past the end. */
static void run(const u8 *data, size_t size)
{
	u8 *exact = malloc(size ?: 1);

	MUST(exact);
	LLVMFuzzerTestOneInput(memcpy(exact, data, size), size);
	free(exact);
}

static void replay(const char *path, long runs)
{
	static u8 seed[INPUT_BYTES_MAX], data[INPUT_BYTES_MAX];
	FILE *file = fopen(path, "re");
	size_t whole;

	if (!file)
		err(2, "%s", path);
	whole = fread(seed, 1, sizeof(seed), file);
	fclose(file);
	dprintf(1, "%s\n", path);
	run(seed, whole);
	while (runs-- > 0) {
		size_t size = whole;

		memcpy(data, seed, size);
		for (u32 i = 1 + below(4); i && size; i--)
			size = change(data, size);
		run(data, size);
	}
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: %s RUNS FILE...", argv[0]);
	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 2; i < argc; i++)
		replay(argv[i], strtol(argv[1], NULL, 10));
	return 0;
}
