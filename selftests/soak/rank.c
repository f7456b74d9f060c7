// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * rank SEED STEPS: runs seeded collectives and checks every value, which
 * differs from step to step. With 0 steps it goes on until a rank gets SIGTERM.
 */
#include <err.h>
#include <ina/ina.h>
#include <signal.h>
#include <stdlib.h>

#include "rank.h"

#define COUNT_MAX 30000
#define RANKS_MAX 8

static volatile sig_atomic_t stop;
static struct ina_comm *comm;
static int rank, ranks;

struct step {
	struct ina_collective call;
	u64 seed;
};

union word {
	s32 integer;
	float real;
};

/* Floats are whole and small, so that their sums are exact. */
static s64 value_of(const struct step *step, int of, size_t index)
{
	u64 state = step->seed + index * RANKS_MAX + of;
	s32 value = draw(&state);

	return step->call.type == INA_FLOAT32 ? value >> 20 : value;
}

static union word word_of(const struct step *step, s64 value)
{
	if (step->call.type == INA_FLOAT32)
		return (union word){ .real = value };
	return (union word){ .integer = value };
}

static s64 combined(const struct step *step, size_t index)
{
	s64 all = value_of(step, 0, index);

	for (int of = 1; of < ranks; of++) {
		s64 value = value_of(step, of, index);

		if (step->call.op == INA_SUM)
			all += value;
		else if (value > all)
			all = value;
	}
	return all;
}

static s64 expected(const struct step *step, size_t count, size_t index)
{
	switch (step->call.kind) {
	case INA_BROADCAST:
		return value_of(step, step->call.root, index);
	case INA_ALLGATHER:
		return value_of(step, index / count, index % count);
	case INA_REDUCE_SCATTER:
		return combined(step, rank * count + index);
	default:
		return combined(step, index);
	}
}

static struct step choose(u64 *state)
{
	static const enum ina_kind kinds[] = {
		INA_ALLREDUCE, INA_ALLREDUCE, INA_ALLREDUCE, INA_ALLREDUCE,
		INA_BROADCAST, INA_ALLGATHER, INA_REDUCE,    INA_REDUCE_SCATTER,
	};
	struct step step = { .seed = draw(state) };

	step.call.kind = kinds[draw(state) % (sizeof(kinds) / sizeof(*kinds))];
	step.call.type = draw(state) % 2 ? INA_FLOAT32 : INA_INT32;
	step.call.op = draw(state) % 4 ? INA_SUM : INA_MAX;
	step.call.root = draw(state) % ranks;
	step.call.count = draw(state) % COUNT_MAX;
	step.call.count >>= draw(state) % 4 ? 0 : 8;
	if (step.call.kind != INA_ALLREDUCE)
		step.call.count /= ranks;
	return step;
}

static int fail(void)
{
	warnx("%s", ina_last_error(comm));
	return RANK_FAILED;
}

static int run(struct step *step)
{
	static union word mine[COUNT_MAX], result[COUNT_MAX];
	struct ina_collective *call = &step->call;
	size_t count = call->count, given = count, taken = count;

	given *= call->kind == INA_REDUCE_SCATTER ? ranks : 1;
	taken *= call->kind == INA_ALLGATHER ? ranks : 1;
	taken *= call->kind != INA_REDUCE || call->root == rank;
	for (size_t i = 0; i < given; i++)
		mine[i] = result[i] = word_of(step, value_of(step, rank, i));
	if (call->kind == INA_BROADCAST || call->kind == INA_ALLGATHER)
		call->count *= sizeof(*mine);
	call->send = mine;
	call->recv = result;
	if (ina_run(comm, call, sizeof(*call)))
		return fail();
	for (size_t i = 0; i < taken; i++) {
		union word right = word_of(step, expected(step, count, i));

		if (result[i].integer == right.integer)
			continue;
		warnx("kind %d, value %zu of %zu: %#x, not %#x", call->kind, i,
		      taken, result[i].integer, right.integer);
		return RANK_WRONG;
	}
	return RANK_DONE;
}

static void on_term(int signal)
{
	stop = true;
}

static int run_steps(u64 state, u64 steps)
{
	s32 ended = false;
	u64 done;

	for (done = 0; !ended; done++) {
		struct step step = choose(&state);
		int status = run(&step);

		if (status)
			return status;
		ended = stop || done + 1 == steps;
		if (!steps &&
		    ina_allreduce(comm, &ended, &ended, 1, INA_INT32, INA_MAX))
			return fail();
	}
	printf("%llu steps\n", done);
	return RANK_DONE;
}

int main(int argc, char **argv)
{
	int status;

	if (argc != 3)
		errx(2, "usage: rank SEED STEPS");
	signal(SIGTERM, on_term);
	if (ina_init(&comm))
		return fail();
	rank = ina_rank(comm);
	ranks = ina_size(comm);
	status = run_steps(strtoull(argv[1], NULL, 0),
			   strtoull(argv[2], NULL, 0));
	ina_destroy(comm);
	return status;
}
