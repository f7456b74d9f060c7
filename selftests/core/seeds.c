// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs a range of seeds with all faults mixed, on several threads. */

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "trial.h"

#define THREADS_MAX 1024
/* A shorter range, as when one seed is repeated, need not meet everything. */
#define THOROUGH 4000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct coverage total;
static u64 next, end;

static void *work(void *unused)
{
	struct coverage coverage = {};
	u64 seed;

	while ((seed = __sync_fetch_and_add(&next, 1)) < end)
		trial_run(seed, &coverage);
	pthread_mutex_lock(&lock);
	coverage_add(&total, &coverage);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static bool read_number(const char *text, u64 least, u64 most, u64 *number)
{
	char *rest;

	*number = strtoull(text, &rest, 10);
	return *text && !*rest && *number >= least && *number <= most;
}

int main(int argc, char **argv)
{
	static pthread_t thread[THREADS_MAX];
	u64 count, threads = 1;

	if (argc < 3 || argc > 4 ||
	    !read_number(argv[1], 0, 1ULL << 62, &next) ||
	    !read_number(argv[2], 1, 1ULL << 62, &count) ||
	    (argc == 4 && !read_number(argv[3], 1, THREADS_MAX, &threads))) {
		fputs("usage: seeds FIRST COUNT [THREADS]\n", stderr);
		return 2;
	}
	end = next + count;
	setlinebuf(stdout);
	/* What one run frees, the next one wants. */
	mallopt(M_TRIM_THRESHOLD, 1 << 30);
	mallopt(M_MMAP_THRESHOLD, 16 << 20);
	for (u64 i = 1; i < threads; i++) {
		errno = pthread_create(&thread[i], NULL, work, NULL);
		if (errno) {
			perror("seeds: cannot start a thread");
			return 1;
		}
	}
	work(NULL);
	for (u64 i = 1; i < threads; i++)
		pthread_join(thread[i], NULL);
	if (coverage_print(&total) && count >= THOROUGH) {
		puts("# some of the above never happened");
		return 1;
	}
	return !!total.failed;
}
