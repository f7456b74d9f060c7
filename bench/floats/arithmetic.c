// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The time that one core takes for the arithmetic of one packet. */
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <core/packet.h>
#include <lib/math/format.h>
#include <lib/math/isa.h>
#include <stdlib.h>
#include <time.h>

#include "../common/median.h"
#include "floats.h"
#include "util/clock.h"

#define PAYLOAD 1408
#define PACKET (sizeof(struct ina_hdr) + PAYLOAD)
#define MEMBERS 8
#define TURNS 5
#define TURN_NS 10e6

static const char help[] =
	"Usage: arithmetic [--json]\n"
	"\n"
	"Prints the nanoseconds that one core takes to combine 8 payloads of 1408 bytes,\n"
	"to convert one and to digest one, with each instruction set that it has. The\n"
	"payloads cycle through 256 KiB and through 8 MiB. Each figure is the median of\n"
	"5 turns of 10 ms.\n";

static const size_t pool_sizes[] = { 256 << 10, 8 << 20 };

struct run {
	const struct ina_isa *isa;
	const struct task *task;
	void *pool, *out;
	size_t pool_bytes, next;
};

struct task {
	const char *name;
	void (*step)(struct run *run);
	enum ina_float format;
	u8 op;
	u32 divisor;
};

static const void *next_payload(struct run *run)
{
	if (run->next + PACKET > run->pool_bytes)
		run->next = 0;
	run->next += PACKET;
	return run->pool + run->next - PAYLOAD;
}

static void combine(struct run *run)
{
	const struct task *task = run->task;
	const void *member[MEMBERS];
	const struct ina_float_group group = {
		.member = member,
		.members = MEMBERS,
		.divisor = task->divisor,
		.type = task->format == INA_BF16 ? INA_WORD_BFLOAT :
						   INA_WORD_FLOAT,
		.width = ina_float_width(task->format),
		.op = task->op,
	};

	for (int m = 0; m < MEMBERS; m++)
		member[m] = next_payload(run);
	run->isa->combine(run->out, &group, PAYLOAD);
}

static void to_bfloat16(struct run *run)
{
	run->isa->convert(run->out, INA_BF16, next_payload(run), INA_F32,
			  PAYLOAD / 4);
}

static void from_bfloat16(struct run *run)
{
	run->isa->convert(run->out, INA_F32, next_payload(run), INA_BF16,
			  PAYLOAD / 2);
}

static void digest(struct run *run)
{
	*(u32 *)run->out = run->isa->digest(next_payload(run), PAYLOAD);
}

static void copy_digest(struct run *run)
{
	run->isa->copy_digest(run->out, next_payload(run), PAYLOAD);
}

static void header_digest(struct run *run)
{
	*(u32 *)run->out = ina_hdr_digest(
		next_payload(run) - sizeof(struct ina_hdr), PAYLOAD);
}

static const struct task tasks[] = {
	{ "float32 sum", combine, INA_F32, INA_WORD_SUM, 1 },
	{ "float32 mean by 8", combine, INA_F32, INA_WORD_MEAN, 8 },
	{ "float32 mean by 9", combine, INA_F32, INA_WORD_MEAN, 9 },
	{ "float32 max", combine, INA_F32, INA_WORD_MAX, 1 },
	{ "float64 sum", combine, INA_F64, INA_WORD_SUM, 1 },
	{ "bfloat16 sum", combine, INA_BF16, INA_WORD_SUM, 1 },
	{ "float16 sum", combine, INA_F16, INA_WORD_SUM, 1 },
	{ "float32 to bfloat16", to_bfloat16, INA_F32, 0, 0 },
	{ "bfloat16 to float32", from_bfloat16, INA_BF16, 0, 0 },
	{ "digest", digest, INA_F32, 0, 0 },
	{ "copy and digest", copy_digest, INA_F32, 0, 0 },
	{ "header digest", header_digest, INA_F32, 0, 0 },
};

/* Magnitudes from 2^-8 to 1, of either sign. */
static void fill(const struct run *run)
{
	enum ina_float f = run->task->format;
	u64 mask = ina_float_sign(f) | ((8ULL << f) - 1);
	int width = (int)ina_float_width(f);

	for (size_t i = 0; i < run->pool_bytes / width; i++)
		ina_put(run->pool, i, width,
			ina_float_power(f, -8) + (ina_scramble(i) & mask));
}

static double cpu_ns(void)
{
	return ina_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static double ns_per_step(struct run *run)
{
	double start = cpu_ns(), spent;
	size_t steps = 0;

	/* Doubles the steps, so that the clock is seldom read. */
	do {
		for (size_t end = 2 * steps + 1; steps < end; steps++)
			run->task->step(run);
		spent = cpu_ns() - start;
	} while (spent < TURN_NS);
	return spent / (double)steps;
}

static void measure(struct run *run, json_t *rows)
{
	if (!rows)
		printf("%-9s %-20s", run->isa->name, run->task->name);
	for (size_t i = 0; i < ARRAY_SIZE(pool_sizes); i++) {
		double turns[TURNS], ns;

		run->pool_bytes = pool_sizes[i];
		fill(run);
		for (int turn = 0; turn < TURNS; turn++)
			turns[turn] = ns_per_step(run);
		ns = sort_for_median(turns, TURNS);
		if (rows)
			json_array_append_new(
				rows, json_pack("{ss ss sI sf}", "isa",
						run->isa->name, "task",
						run->task->name, "pool",
						(json_int_t)run->pool_bytes,
						"ns", ns));
		else
			printf(" %10.1f", ns);
	}
	if (!rows)
		putchar('\n');
}

int main(int argc, char **argv)
{
	json_t *rows = wants_json(argc, argv, help) ? json_array() : NULL;
	struct run run = { .pool = allocate(pool_sizes[1]),
			   .out = allocate(2UL * PAYLOAD) };
	const struct ina_isa *isas[INA_ISAS_MAX];

	if (!rows)
		printf("%-30s %10s %10s\n", "ns, with payloads in", "256 KiB",
		       "8 MiB");
	for (int i = ina_isas(isas) - 1; i >= 0; i--) {
		run.isa = isas[i];
		for (size_t j = 0; j < ARRAY_SIZE(tasks); j++) {
			run.task = &tasks[j];
			measure(&run, rows);
		}
	}
	if (rows)
		cli_print_json(json_pack("{so}", "results", rows));
	free(run.pool);
	free(run.out);
	return cli_finish(0);
}
