// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include <util/macros.h>

#include "launch.h"

/*
 * A run repeats its call until it has sent TIMED_BYTES, or half a second's worth
 * if that is more, but at most two seconds' worth. On unshaped links it sends 64
 * times TIMED_BYTES.
 */
#define TIMED_BYTES (2 << 20)
#define ITERATIONS_MAX 400

uint64_t slowest_rate(const struct comparison *comparison)
{
	uint64_t rate = comparison->lab.rate;

	for (unsigned int host = 0; host < INA_RANKS_MAX; host++)
		for (int way = 0; way < LAB_WAYS; way++)
			rate = MIN(rate,
				   lab_host_rate(&comparison->lab, host, way));
	return rate;
}

unsigned int calls_to_time(const struct comparison *comparison, uint64_t size)
{
	uint64_t second = slowest_rate(comparison) / 8,
		 timed = 64 * TIMED_BYTES;

	if (second)
		timed = MIN(MAX(TIMED_BYTES, second / 2), 2 * second);
	return MIN(MAX(timed / size, 1), ITERATIONS_MAX);
}

void add_bench_options(struct command *command,
		       const struct comparison *comparison, uint64_t size,
		       unsigned int calls)
{
	char *bytes = must_format("%llu", (unsigned long long)size);

	command_add(command, "--json", "-b", bytes, "-e", bytes, "-w",
		    must_format("%u", 1 + calls / 8), "-n",
		    must_format("%u", calls), "--collective",
		    bench_collective_names[comparison->collective], "--zeros",
		    must_format("%f%%", 100 * comparison->zeros), NULL);
}

double time_of(const json_t *report)
{
	double time_us =
		number_of(json_array_get(json_object_get(report, "results"), 0),
			  "time_us");

	if (!time_us)
		errx(1, "a benchmark's report has no time");
	return time_us;
}

void series_add(struct series *series, json_t *report)
{
	json_decref(series->last);
	series->last = report;
	series->cpu_us[series->count] =
		number_of(json_array_get(json_object_get(report, "results"), 0),
			  "cpu_us");
	series->time_us[series->count++] = time_of(report);
}

struct command mpirun_command(const struct comparison *comparison,
			      unsigned int deadline_seconds)
{
	struct command command = {};

	command_add(&command, "mpirun", "--allow-run-as-root",
		    "--oversubscribe", "--bind-to", "none", "--timeout",
		    must_format("%u", deadline_seconds), "-np",
		    must_format("%u", comparison->lab.ranks), NULL);
	if (comparison->hosts)
		command_add(&command, "--host", comparison->hosts, NULL);
	if (comparison->interface)
		command_add(&command, "--mca", "btl_tcp_if_include",
			    comparison->interface, "-x",
			    must_format("GLOO_SOCKET_IFNAME=%s",
					comparison->interface),
			    "-x",
			    must_format("INA_IFNAME=%s", comparison->interface),
			    NULL);
	return command;
}

/* Variables that the user has set are kept, so that other settings can be tried. */
void set_mpi_environment(const struct comparison *comparison)
{
	static const char *const in_lab[][2] = {
		/* The ranks reach mpirun over the lab's network. */
		{ "PMIX_MCA_ptl_tcp_remote_connections", "1" },
		{ "PMIX_MCA_ptl_base_if_include", "eth0" },
		{ "PMIX_MCA_gds", "hash" },
		{ "OMPI_MCA_orte_tmpdir_base", LAB_DIR },
		/* There are more ranks than cores. */
		{ "OMPI_MCA_mpi_yield_when_idle", "1" },
	};

	setenv("OMPI_MCA_pml", "ob1", 0);
	setenv("OMPI_MCA_btl", "tcp,self", 0);
	setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 0);
	for (size_t i = 0; !comparison->hosts && i < ARRAY_SIZE(in_lab); i++)
		setenv(in_lab[i][0], in_lab[i][1], 0);
}
