// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The entry that libFuzzer and replay.c call. It counts in CPU time, so a busy
 * machine neither shortens a run nor fakes a hang.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "fuzz.h"

#define HANG_SECONDS 20

FILE *nowhere;
static volatile sig_atomic_t seconds_in_input;
static time_t run_seconds;

void fuzz_fail(const char *file, int line, const char *claim)
{
	dprintf(STDERR_FILENO, "%s:%d: not true: %s\n", file, line, claim);
	abort();
}

void take_bytes(struct input *input, void *to, size_t size)
{
	size_t there = ina_min(size, input->size);

	if (there)
		memcpy(to, input->data, there);
	memset((u8 *)to + there, 0, size - there);
	input->data += there;
	input->size -= there;
}

u64 take(struct input *input, size_t bytes)
{
	u64 number = 0;

	take_bytes(input, &number, bytes);
	return number;
}

size_t take_text(struct input *input, char *to, size_t room)
{
	size_t length = strnlen((const char *)input->data,
				ina_min(input->size, room - 1));

	take_bytes(input, to, length);
	to[length] = '\0';
	take(input, 1);
	return length;
}

void take_patch(struct input *input, void *data, size_t size)
{
	for (u32 runs = take(input, 1) % 8; runs && size; runs--) {
		size_t at = take(input, size > 256 ? 2 : 1) % size;
		u32 how = take(input, 1);
		size_t length = ina_min(1U << how % 4, size - at);
		u64 number = 0;

		/* Adding finds the neighbours of a number that is random. */
		if (how & 4) {
			memcpy(&number, (u8 *)data + at, length);
			number += (s16)take(input, 2);
		} else {
			number = take(input, length);
		}
		memcpy((u8 *)data + at, &number, length);
	}
}

void take_steps(struct input *input, const struct step *steps, u32 most)
{
	u32 count = 1;

	while (steps[count].run)
		count++;
	while (input->size && most--) {
		u8 letter = take(input, 1);
		u32 pick = letter % count;

		for (u32 i = 0; i < count; i++)
			if (steps[i].letter == letter)
				pick = i;
		steps[pick].run(input);
	}
}

static void count_second(int number)
{
	static const char hang[] = "one input hangs\n";
	struct timespec used;

	if (seconds_in_input && ++seconds_in_input > HANG_SECONDS) {
		(void)!write(STDERR_FILENO, hang, sizeof(hang) - 1);
		abort();
	}
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	/* libFuzzer then ends as if it had done its runs. */
	if (run_seconds && used.tv_sec >= run_seconds)
		raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const struct sigaction action = { .sa_handler = count_second,
					  .sa_flags = SA_RESTART };
	const struct itimerval each_second = { { 1, 0 }, { 1, 0 } };

	run_seconds = strtol(getenv("FUZZ_SECONDS") ?: "0", NULL, 10);
	nowhere = fopen("/dev/null", "we");
	MUST(nowhere && !sigaction(SIGPROF, &action, NULL));
	MUST(!setitimer(ITIMER_PROF, &each_second, NULL));
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct input input = { data, size };
	bool keep;

	seconds_in_input = 1;
	keep = fuzz(&input);
	seconds_in_input = 0;
	return keep ? 0 : -1;
}
