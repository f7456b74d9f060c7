// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A peer's turn on the network: trials find its best settings, which then run. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "compare.h"

#define SHAPED_TRIAL_BYTES (1 << 20)
#define TRIAL_BYTES (8 << 20)
#define SMALL_BYTES (256 << 10)
#define EAGER_BYTES_MAX (16 << 20)

struct algorithm {
	const char *name;
	const char *number; /* coll_tuned_allreduce_algorithm */
	bool for_large, for_quick, for_narrow;
};

/* Those that send the whole message many times cannot win with a large one. */
static const struct algorithm *const algorithms[] = {
	[SIDE_MPI] =
		(const struct algorithm[]){
			{ "ring", "4", .for_large = true, .for_quick = true },
			{ "rabenseifner", "6", .for_large = true,
			  .for_quick = true },
			{ "segmented ring", "5", .for_large = true },
			{ "default", "0", .for_large = true },
			{ "recursive doubling", "3", .for_large = true },
			{ "nonoverlapping", .number = "2" },
			{ "linear", .number = "1" },
			{},
		},
	[SIDE_GLOO] =
		(const struct algorithm[]){
			{ "ring", .for_large = true, .for_quick = true,
			  .for_narrow = true },
			{ "bcube", .for_large = true, .for_narrow = true },
			{ "halving-doubling", .for_large = true },
			{ "ring-chunked", .for_large = true },
			{},
		},
};

struct tuning {
	const struct algorithm *algorithm;
	const char *congestion; /* NULL on real hosts, whose settings stay */
	bool eager; /* MPI's */
	double time_us;
};

struct turn {
	const struct comparison *comparison;
	enum side side;
	struct tuning best;
	json_t *trials;
};

char *peer_program(enum side side)
{
	return command_beside(side == SIDE_MPI ? "mpi-bench" : "gloo-bench");
}

/* Spares each step of an algorithm the round trip of a rendezvous. */
static void add_eager_limits(struct command *command, uint64_t size)
{
	unsigned int limit = MIN(size, EAGER_BYTES_MAX) + SMALL_BYTES;
	char *bytes = must_format("%u", limit);

	command_add(command, "--mca", "btl_tcp_eager_limit", bytes, "--mca",
		    "btl_tcp_rndv_eager_limit", bytes, "--mca",
		    "btl_tcp_max_send_size", bytes, NULL);
}

static json_t *run(const struct turn *turn, const struct tuning *tuning,
		   uint64_t size)
{
	static const char enter_host[] =
		"exec \"$0\" lab exec host$OMPI_COMM_WORLD_RANK -- \"$@\"";
	static const char tune_tcp[] =
		"echo $0 >/proc/sys/net/ipv4/tcp_congestion_control && "
		"echo 0 >/proc/sys/net/ipv4/tcp_slow_start_after_idle && exec \"$@\"";
	const struct comparison *comparison = turn->comparison;
	struct command command = mpirun_command(comparison);

	if (turn->side == SIDE_MPI)
		command_add(&command, "--mca", "coll_tuned_allreduce_algorithm",
			    tuning->algorithm->number, NULL);
	else
		command_add(&command, "-x",
			    must_format("BENCH_GLOO_ALGORITHM=%s",
					tuning->algorithm->name),
			    NULL);
	if (tuning->eager)
		add_eager_limits(&command, size);
	if (!comparison->hosts)
		command_add(&command, "sh", "-c", enter_host, comparison->ina,
			    "sh", "-c", tune_tcp, tuning->congestion, NULL);
	command_add(&command, peer_program(turn->side), NULL);
	add_bench_options(&command, comparison, size);
	if (comparison->narrow)
		command_add(&command, "-d", "half", NULL);
	return command_json(&command, "mpirun");
}

static char *read_tcp_setting(const char *name)
{
	char *path = must_format("/proc/sys/net/ipv4/%s", name), line[256];
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read %s", path);
	fclose(file);
	free(path);
	return must_format("%.*s", (int)strcspn(line, "\n"), line);
}

static json_t *describe(const struct turn *turn, const struct tuning *tuning)
{
	return json_pack("{ss ss* so*}", "algorithm", tuning->algorithm->name,
			 "congestion_control", tuning->congestion, "eager",
			 turn->side == SIDE_MPI ? json_boolean(tuning->eager) :
						  NULL);
}

static void try(struct turn *turn, struct tuning tuning)
{
	const struct comparison *comparison = turn->comparison;
	uint64_t size = MIN(comparison->size, comparison->lab.rate ?
						      SHAPED_TRIAL_BYTES :
						      TRIAL_BYTES);
	json_t *report = run(turn, &tuning, size),
	       *trial = describe(turn, &tuning);

	tuning.time_us = time_of(report);
	json_decref(report);
	json_object_set_new(trial, "size", json_integer((json_int_t)size));
	json_object_set_new(trial, "time_us", json_real(tuning.time_us));
	json_array_append_new(turn->trials, trial);
	if (tuning.time_us < turn->best.time_us)
		turn->best = tuning;
}

static bool plausible(const struct comparison *comparison,
		      const struct algorithm *algorithm)
{
	if (comparison->narrow)
		return algorithm->for_narrow;
	if (comparison->size <= SMALL_BYTES && !comparison->quick)
		return true;
	return comparison->quick ? algorithm->for_quick : algorithm->for_large;
}

/* One setting at a time: congestion control, algorithm, rendezvous. */
static void find_best(struct turn *turn)
{
	const struct comparison *comparison = turn->comparison;
	struct tuning next = { algorithms[turn->side], NULL,
			       turn->side == SIDE_MPI, INFINITY };
	char *allowed =
		comparison->hosts ?
			NULL :
			read_tcp_setting("tcp_allowed_congestion_control");

	turn->best = next;
	do {
		next.congestion = strsep(&allowed, " ");
		try(turn, next);
	} while (allowed);
	next.congestion = turn->best.congestion;
	while ((++next.algorithm)->name)
		if (plausible(comparison, next.algorithm))
			try(turn, next);
	next = turn->best;
	next.eager = false;
	if (turn->side == SIDE_MPI && !comparison->quick)
		try(turn, next);
}

void measure_peer(const struct comparison *comparison, enum side side,
		  struct series *series)
{
	static struct turn turns[SIDES];
	struct turn *turn = &turns[side];

	if (!series->count) {
		*turn = (struct turn){ comparison, side,
				       .trials = json_array() };
		find_best(turn);
	}
	series_add(series, run(turn, &turn->best, comparison->size));
	json_object_update_new(series->last, describe(turn, &turn->best));
	json_object_set(series->last, "trials", turn->trials);
}
