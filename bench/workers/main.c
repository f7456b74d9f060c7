// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What one switch worker takes in, and what several do together. */
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <err.h>
#include <inad/switch/worker/workers.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "../common/median.h"
#include "feed.h"

#define REPEATS_MAX 99
#define WARM_UP_US 100000
#define MEASURE_US 500000

static const char help[] =
	"Usage: workers [--workers N] [--mixed] [--repeats N] [--json]\n"
	"\n"
	"Measures the float contributions that one of inad's workers takes in, and that\n"
	"several do, each on a CPU of its own. Batches are copied from memory and results\n"
	"are dropped, so the kernel's network stack is not measured. It needs idle CPUs.\n"
	"\n"
	"  --workers N  to compare with one, 2 to 8 (2)\n"
	"  --mixed      half of each batch comes to the wrong worker\n"
	"  --repeats N  of each, in turns (7)\n";

static cpu_set_t allowed;

static int work(void *arg)
{
	struct worker *worker = arg;
	cpu_set_t own = {};
	int cpu = -1;

	for (u32 i = 0; i <= worker->number; i += CPU_ISSET(cpu, &allowed))
		cpu++;
	CPU_SET(cpu, &own);
	sched_setaffinity(0, sizeof(own), &own);
	for (;;) {
		worker_wait(worker);
		worker_turn(worker);
	}
	return 0;
}

/* Reads without the lock, since waiting for it would distort the measurement. */
static u64 answered(u32 workers)
{
	u64 sum = 0;

	for (u32 i = 0; i < workers; i++)
		sum += __atomic_load_n(&feed_worker[i]->core.count.answered,
				       __ATOMIC_RELAXED);
	return sum;
}

/* In Gbit/s of payload. Only contributions that came to a result count. */
static double run(const struct feed *feed)
{
	u64 start, before;
	thrd_t thread;

	feed_start(feed);
	for (u32 i = 0; i < feed->workers; i++)
		if (thrd_create(&thread, work, feed_worker[i]) != thrd_success)
			errx(1, "cannot start a thread");
	usleep(WARM_UP_US);
	before = answered(feed->workers);
	start = ina_now_ns();
	usleep(MEASURE_US);
	return 8.0 * (answered(feed->workers) - before) * FEED_RANKS *
	       FEED_PAYLOAD / (ina_now_ns() - start);
}

/* Workers never end, so each measurement has a process of its own. */
static double measure(u32 workers, bool mixed)
{
	double gbps = 0,
	       *result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = result == MAP_FAILED ? -1 : fork();

	if (child < 0)
		err(1, "cannot start a process");
	if (!child) {
		*result = run(
			&(struct feed){ .workers = workers, .mixed = mixed });
		_exit(0);
	}
	waitpid(child, NULL, 0);
	gbps = *result;
	munmap(result, sizeof(*result));
	if (gbps <= 0)
		errx(1, "%u workers made no result", workers);
	return gbps;
}

static void compare(u32 workers, bool mixed, u32 repeats, bool json)
{
	double alone[REPEATS_MAX], together[REPEATS_MAX], one, all;

	for (u32 i = 0; i < repeats; i++) {
		alone[i] = measure(1, mixed);
		together[i] = measure(workers, mixed);
	}
	one = sort_for_median(alone, repeats);
	all = sort_for_median(together, repeats);
	if (json)
		cli_print_json(json_pack("{si sb si sf sf sf}", "workers",
					 workers, "mixed", mixed, "repeats",
					 repeats, "one_gbps", one, "all_gbps",
					 all, "ratio", all / one));
	else
		printf("%u ranks, payload %u B, medians of %u\n"
		       "1 worker   %6.1f Gbit/s (%.1f to %.1f)\n"
		       "%u workers  %6.1f Gbit/s (%.1f to %.1f), %.2f times as much\n",
		       FEED_RANKS, FEED_PAYLOAD, repeats, one, alone[0],
		       alone[repeats - 1], workers, all, together[0],
		       together[repeats - 1], all / one);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "workers", required_argument, NULL, 'w' },
		{ "mixed", no_argument, NULL, 'm' },
		{ "repeats", required_argument, NULL, 'r' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS
	};
	bool mixed = false, json = false;
	u32 workers = 2, repeats = 7;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1) {
		mixed |= option == 'm';
		json |= option == 'j';
		if (option == 'w')
			workers =
				cli_number("--workers", optarg, 2, FEED_RANKS);
		if (option == 'r')
			repeats =
				cli_number("--repeats", optarg, 1, REPEATS_MAX);
	}
	cli_no_operands(argc, argv);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	if ((u32)CPU_COUNT(&allowed) < workers)
		errx(1, "%u workers need as many CPUs, and there are %d",
		     workers, CPU_COUNT(&allowed));
	compare(workers, mixed, repeats, json);
	return cli_finish(0);
}
