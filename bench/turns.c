// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each side's turn on the network. */
#include <err.h>
#include <glob.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "compare.h"

#define TRIAL_BYTES_MAX (1 << 20)
/* Calls are repeated until about this much is sent, to steady a short time. */
#define TIMED_BYTES (2 << 20)
#define ITERATIONS_MAX 200
#define SMALL_BYTES (64 << 10)
#define EAGER_BYTES_MAX (16 << 20)
#define DEADLINE_SECONDS "600"

struct algorithm {
	const char *name;
	const char *number; /* coll_tuned_allreduce_algorithm */
	bool for_large, for_quick;
};

/* Those that send the whole message many times cannot win with a large one. */
static const struct algorithm algorithms[] = {
	{ "ring", "4", true, true },
	{ "rabenseifner", "6", true, true },
	{ "segmented ring", "5", true, false },
	{ "default", "0", true, false },
	{ "recursive doubling", "3", true, false },
	{ "nonoverlapping", "2", false, false },
	{ "linear", "1", false, false },
	{},
};

struct tuning {
	const struct algorithm *algorithm;
	const char *congestion;
	bool eager;
	double time_us;
};

static void add_bench_options(struct command *command,
			      const struct comparison *comparison,
			      uint64_t size)
{
	uint64_t timed = comparison->lab.rate ? TIMED_BYTES : 16 * TIMED_BYTES;
	unsigned int iterations = MIN(MAX(timed / size, 1), ITERATIONS_MAX);
	char *bytes = format("%llu", (unsigned long long)size);

	command_add(command, "--json", "-b", bytes, "-e", bytes, "-w", "1",
		    "-n", format("%u", iterations), NULL);
}

static struct command on_node(const struct comparison *comparison,
			      const char *node)
{
	struct command command = {};

	command_add(&command, comparison->ina, "lab", "exec", node, "--", NULL);
	return command;
}

static void check_no_xdp(const struct comparison *comparison, const char *node)
{
	struct command command = on_node(comparison, node);
	FILE *output = output_open();
	char line[1024];

	command_add(&command, "ip", "link", NULL);
	command_run(&command, output, "ip link");
	output_rewind(output);
	while (fgets(line, sizeof(line), output))
		if (strstr(line, "xdp"))
			errx(1,
			     "%s still has an XDP program, which would slow the baseline",
			     node);
	fclose(output);
}

/* Those that the baseline does without: all for MPI, else the switches'. */
void set_daemons(const struct comparison *comparison, const char *action)
{
	glob_t configs = {};

	glob(LAB_DIR "/*/inad.conf", 0, NULL, &configs);
	for (size_t i = 0; i < configs.gl_pathc; i++) {
		char *node = basename(dirname(configs.gl_pathv[i]));
		struct command command = {};

		if (comparison->baseline == BASELINE_NO_SWITCH &&
		    !strncmp(node, "host", strlen("host")))
			continue;
		command_add(&command, comparison->ina, "lab", "daemon", node,
			    action, NULL);
		command_run(&command, NULL, "ina lab daemon");
		if (!strcmp(action, "stop"))
			check_no_xdp(comparison, node);
	}
	globfree(&configs);
}

static json_t *run_ina(const struct comparison *comparison, double *time_us)
{
	FILE *output = output_open();
	pid_t pids[INA_RANKS_MAX];

	for (unsigned int rank = 0; rank < comparison->lab.ranks; rank++) {
		struct command command =
			on_node(comparison, format("host%u", rank));

		command_add(&command, "env", format("INA_RANK=%u", rank),
			    format("INA_ENGINE=%s",
				   lab_rank_engine(&comparison->lab, rank)),
			    comparison->ina, "bench", NULL);
		add_bench_options(&command, comparison, comparison->size);
		pids[rank] = command_start(&command, rank ? NULL : output);
	}
	for (unsigned int rank = 0; rank < comparison->lab.ranks; rank++)
		command_wait(pids[rank], "ina bench");
	return output_report(output, time_us);
}

void measure_ina(const struct comparison *comparison, struct series *series)
{
	for (unsigned int i = 0; i < comparison->repeats; i++) {
		json_decref(series->last);
		series->last = run_ina(comparison, &series->time_us[i]);
	}
}

/* Spares each step of an algorithm the round trip of a rendezvous. */
static void add_eager_limits(struct command *command, uint64_t size)
{
	unsigned int limit = MIN(size, EAGER_BYTES_MAX) + SMALL_BYTES;
	char *bytes = format("%u", limit);

	command_add(command, "--mca", "btl_tcp_eager_limit", bytes, "--mca",
		    "btl_tcp_rndv_eager_limit", bytes, "--mca",
		    "btl_tcp_max_send_size", bytes, NULL);
}

static json_t *run_mpi(const struct comparison *comparison,
		       const struct tuning *tuning, uint64_t size,
		       double *time_us)
{
	static const char enter_host[] =
		"exec \"$0\" lab exec host$OMPI_COMM_WORLD_RANK -- \"$@\"";
	static const char tune_tcp[] =
		"echo $0 >/proc/sys/net/ipv4/tcp_congestion_control && "
		"echo 0 >/proc/sys/net/ipv4/tcp_slow_start_after_idle && exec \"$@\"";
	FILE *output = output_open();
	struct command command = {};

	command_add(&command, "mpirun", "--allow-run-as-root",
		    "--oversubscribe", "--bind-to", "none", "--timeout",
		    DEADLINE_SECONDS, "-np",
		    format("%u", comparison->lab.ranks), "--mca",
		    "coll_tuned_allreduce_algorithm", tuning->algorithm->number,
		    NULL);
	if (tuning->eager)
		add_eager_limits(&command, size);
	command_add(&command, "sh", "-c", enter_host, comparison->ina, "sh",
		    "-c", tune_tcp, tuning->congestion, comparison->mpi_peer,
		    NULL);
	add_bench_options(&command, comparison, size);
	command_run(&command, output, "mpirun");
	return output_report(output, time_us);
}

/* A caller's own settings win, so that others can be tried. */
static void set_mpi_environment(void)
{
	static const char *const settings[][2] = {
		/* The ranks reach mpirun over the lab's network. */
		{ "PMIX_MCA_ptl_tcp_remote_connections", "1" },
		{ "PMIX_MCA_ptl_base_if_include", "eth0" },
		{ "PMIX_MCA_gds", "hash" },
		{ "OMPI_MCA_orte_tmpdir_base", LAB_DIR },
		{ "OMPI_MCA_pml", "ob1" },
		{ "OMPI_MCA_btl", "tcp,self" },
		{ "OMPI_MCA_btl_tcp_if_include", "eth0" },
		{ "OMPI_MCA_coll_tuned_use_dynamic_rules", "1" },
		/* There are more ranks than cores. */
		{ "OMPI_MCA_mpi_yield_when_idle", "1" },
	};

	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++)
		setenv(settings[i][0], settings[i][1], 0);
}

static char *read_tcp_setting(const char *name)
{
	char *path = format("/proc/sys/net/ipv4/%s", name), line[256];
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read %s", path);
	fclose(file);
	free(path);
	return format("%.*s", (int)strcspn(line, "\n"), line);
}

static void try(const struct comparison *comparison, struct tuning tuning,
		struct tuning *best, json_t *trials)
{
	uint64_t size = MIN(comparison->size, TRIAL_BYTES_MAX);

	json_decref(run_mpi(comparison, &tuning, size, &tuning.time_us));
	json_array_append_new(
		trials,
		json_pack("{ss ss sb sI sf}", "algorithm",
			  tuning.algorithm->name, "congestion_control",
			  tuning.congestion, "eager", tuning.eager, "size",
			  (json_int_t)size, "time_us", tuning.time_us));
	if (tuning.time_us < best->time_us)
		*best = tuning;
}

/* One setting at a time: congestion control, algorithm, rendezvous. */
static struct tuning find_best(const struct comparison *comparison,
			       json_t *trials)
{
	char *allowed = read_tcp_setting("tcp_allowed_congestion_control"),
	     *name;
	struct tuning best = { algorithms, "reno", true, INFINITY };

	while ((name = strsep(&allowed, " ")))
		try(comparison, (struct tuning){ algorithms, name, true, 0 },
		    &best, trials);
	for (const struct algorithm *next = algorithms + 1; next->name;
	     next++) {
		bool plausible = comparison->quick ? next->for_quick :
						     next->for_large;

		if (plausible || comparison->size <= SMALL_BYTES)
			try(comparison,
			    (struct tuning){ next, best.congestion, true, 0 },
			    &best, trials);
	}
	if (!comparison->quick)
		try(comparison,
		    (struct tuning){ best.algorithm, best.congestion, false,
				     0 },
		    &best, trials);
	return best;
}

void measure_mpi(const struct comparison *comparison, struct series *series)
{
	json_t *trials = json_array();
	struct tuning best;

	set_mpi_environment();
	best = find_best(comparison, trials);
	for (unsigned int i = 0; i < comparison->repeats; i++) {
		json_decref(series->last);
		series->last = run_mpi(comparison, &best, comparison->size,
				       &series->time_us[i]);
	}
	json_object_set_new(series->last, "algorithm",
			    json_string(best.algorithm->name));
	json_object_set_new(series->last, "congestion_control",
			    json_string(best.congestion));
	json_object_set_new(series->last, "eager", json_boolean(best.eager));
	json_object_set_new(series->last, "trials", trials);
}
