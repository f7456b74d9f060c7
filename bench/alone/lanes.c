// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * How the number of lanes changes the load on the busiest receiving thread, which
 * limits the rate when other cores are idle. Without XDP, that is an engine
 * thread.
 */
#include <err.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "../common/median.h"
#include "alone.h"

#define BYTES ((size_t)32 * MIB)
#define ITERATIONS 8
#define COUNTS 3
#define ROUNDS 5

static const char *const lane_counts[COUNTS] = { "1", "2", "4" };

static void read_line(const char *task, const char *name, char line[64])
{
	char *path = must_format("%s/%s", task, name);
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, 64, file))
		err(1, "cannot read %s", path);
	fclose(file);
	free(path);
}

/* The most CPU time that one of the engines' threads has had. */
static int64_t busiest_thread_ns(void)
{
	glob_t tasks = {};
	int64_t most = 0;
	char line[64];

	glob("/proc/self/task/*", 0, NULL, &tasks);
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		int64_t ns;

		read_line(tasks.gl_pathv[i], "comm", line);
		if (strcmp(line, "ina\n") != 0)
			continue;
		read_line(tasks.gl_pathv[i], "schedstat", line);
		ns = strtoll(line, NULL, 10);
		most = ns > most ? ns : most;
	}
	globfree(&tasks);
	return most;
}

json_t *measure_lanes(void)
{
	void *send = alone_buffer(BYTES), *recv = alone_buffer(BYTES);
	double gbps[COUNTS][ROUNDS], busy[COUNTS][ROUNDS];
	json_t *report = json_array();

	for (int turn = 0; turn < ROUNDS * COUNTS; turn++) {
		int i = turn % COUNTS, round = turn / COUNTS;
		struct bench_peer peer;

		setenv("INA_LANES", lane_counts[i], 1);
		peer = alone_join();
		gbps[i][round] =
			8e-3 * BYTES /
			alone_sum(&peer, BYTES, ITERATIONS, send, recv);
		busy[i][round] = 1e-6 * MIB / BYTES / ITERATIONS *
				 (double)alone_max(&peer, busiest_thread_ns());
		ina_destroy(peer.library);
	}
	for (int i = 0; i < COUNTS; i++)
		json_array_append_new(
			report, json_pack("{ss sf sf}", "lanes", lane_counts[i],
					  "algbw_gbps",
					  sort_for_median(gbps[i], ROUNDS),
					  "busiest_thread_ms_per_mib",
					  sort_for_median(busy[i], ROUNDS)));
	return report;
}
