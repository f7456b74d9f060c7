// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs a range of seeds with all faults mixed, for as long as one cares to. */

#include <stdlib.h>

#include "runs.h"

int main(int argc, char **argv)
{
	u64 first, count, failed = 0;
	struct totals totals;

	if (argc != 3) {
		fputs("usage: seeds FIRST COUNT\n", stderr);
		return 2;
	}
	first = strtoull(argv[1], NULL, 0);
	count = strtoull(argv[2], NULL, 0);
	for (u64 seed = first; seed < first + count; seed++) {
		struct sim_scenario scenario = mixed_faults(seed);

		failed += !run_exact(&scenario, &totals);
	}
	printf("%llu of %llu runs failed\n", failed, count);
	return !!failed;
}
