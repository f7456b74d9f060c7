// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <tools/console/args.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "floats.h"

bool wants_json(int argc, char **argv, const char *help)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	bool json = false;

	while (cli_option(argc, argv, ":", options, help) >= 0)
		json = true;
	cli_no_operands(argc, argv);
	return json;
}

void *allocate(size_t bytes)
{
	void *memory;

	if (posix_memalign(&memory, 4096, bytes))
		errx(1, "no memory for %zu bytes", bytes);
	return memset(memory, 0, bytes);
}
