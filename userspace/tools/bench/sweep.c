// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/console/args.h"
#include "sweep.h"

const char *const sweep_op_names[] = {
	[INA_SUM] = "sum", [INA_MIN] = "min",	[INA_MAX] = "max",
	[INA_AVG] = "avg", [BENCH_OPS] = "all", NULL,
};

struct run {
	const struct sweep *sweep;
	const struct bench_peer *peer;
	void *send, *recv;
	json_t *results;
	uint64_t wrong;
};

static void print_heading(const struct run *run)
{
	const struct bench_method *method = &run->sweep->method;

	printf("# ranks %u  warmup iters %u  iters %u  validation %d",
	       run->peer->size, method->warmups, method->iterations,
	       method->check);
	if (method->collective != BENCH_ALLREDUCE)
		printf("  %s", bench_collective_names[method->collective]);
	if (method->zeros)
		printf("  zeros %g%%", 100 * method->zeros);
	puts("\n#");
	puts("#       size        count      type  redop         time     algbw     busbw  #wrong");
	puts("#        (B)   (elements)                          (us)    (GB/s)    (GB/s)");
}

static void report_case(const struct run *run, const struct bench_case *what,
			struct bench_result result)
{
	const struct bench_type *type = &bench_types[what->type];
	size_t size = what->count * type->size;
	double algbw = (double)size / result.time_us / 1e3;
	bool checked = run->sweep->method.check;
	double busbw = algbw;

	if (run->sweep->method.collective == BENCH_ALLREDUCE)
		busbw *= 2.0 * (run->peer->size - 1) / run->peer->size;
	if (run->results) {
		json_array_append_new(
			run->results,
			json_pack("{sI sI ss ss sf sf sf sf so}", "size",
				  (json_int_t)size, "count",
				  (json_int_t)what->count, "type", type->name,
				  "op", sweep_op_names[what->op], "time_us",
				  result.time_us, "cpu_us", result.cpu_us,
				  "algbw_gbps", 8 * algbw, "busbw_gbps",
				  8 * busbw, "wrong",
				  checked ? json_integer(result.wrong) :
					    json_null()));
		return;
	}
	printf("%12zu %12zu %9s %6s %12.1f %9.4f %9.4f ", size, what->count,
	       type->name, sweep_op_names[what->op], result.time_us, algbw,
	       busbw);
	if (checked)
		printf("%7" PRIu64 "\n", result.wrong);
	else
		printf("%7s\n", "N/A");
	fflush(stdout);
}

static uint64_t next_size(const struct sweep *sweep, uint64_t size)
{
	if (sweep->step_factor == 1)
		return size + sweep->step_bytes;
	return MAX(size * sweep->step_factor, 1);
}

static void run_sizes(struct run *run, enum ina_type type, enum ina_op op)
{
	const struct sweep *sweep = run->sweep;

	for (uint64_t size = sweep->min_bytes; size <= sweep->max_bytes;
	     size = next_size(sweep, size)) {
		struct bench_case what = { size / bench_types[type].size, type,
					   op };
		struct bench_result result = bench_measure(
			run->peer, &sweep->method, &what, run->send, run->recv);

		run->wrong += result.wrong;
		if (!run->peer->rank)
			report_case(run, &what, result);
	}
}

int sweep_run(const struct sweep *sweep, const struct bench_peer *peer,
	      json_t *report)
{
	struct run run = {
		.sweep = sweep,
		.peer = peer,
		.send = malloc(sweep->max_bytes + 1),
		.recv = malloc(sweep->max_bytes + 1),
	};

	if (!run.send || !run.recv)
		errx(1,
		     "no memory for two buffers of %" PRIu64 " bytes; lower -e",
		     sweep->max_bytes);
	if (sweep->json) {
		run.results = json_array();
		json_object_set_new(report, "results", run.results);
		json_object_set_new(report, "ranks", json_integer(peer->size));
		json_object_set_new(
			report, "collective",
			json_string(
				bench_collective_names[sweep->method
							       .collective]));
		json_object_set_new(report, "zeros",
				    json_real(sweep->method.zeros));
	} else if (!peer->rank) {
		print_heading(&run);
	}
	for (unsigned int type = 0; type < BENCH_TYPES; type++)
		for (unsigned int op = 0; op < BENCH_OPS; op++)
			if (sweep->types & 1 << type && sweep->ops & 1 << op)
				run_sizes(&run, type, op);
	free(run.send);
	free(run.recv);
	if (run.wrong && !peer->rank)
		warnx("%" PRIu64 " values were wrong", run.wrong);
	return !!run.wrong;
}
