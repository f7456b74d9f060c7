// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe.h"

/* GCC has the function but not its header. */
size_t heap_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes");

static _Atomic int last_signal;
static sem_t asked;

static void ask(int signal)
{
	last_signal = signal;
	sem_post(&asked);
}

static void *answer(void *folder)
{
	char path[PATH_MAX], text[32];

	snprintf(path, sizeof(path), "%s/heap.%d", (char *)folder, getpid());
	while (!TEMP_FAILURE_RETRY(sem_wait(&asked))) {
		if (last_signal == PROBE_LEAKS)
			__lsan_do_recoverable_leak_check();
		snprintf(text, sizeof(text), "%zu", heap_bytes());
		/* A link appears whole, and takes no memory to write. */
		if (symlink(text, path))
			perror(path);
	}
	return NULL;
}

static void __attribute__((constructor)) start(void)
{
	char *folder = getenv("SOAK_FOLDER");
	sigset_t all, before;
	pthread_t thread;

	sem_init(&asked, 0, 0);
	signal(PROBE_HEAP, ask);
	signal(PROBE_LEAKS, ask);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!folder || pthread_create(&thread, NULL, answer, folder))
		abort();
	pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
