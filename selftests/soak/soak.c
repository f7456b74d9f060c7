// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The soak, as a rank of the lab that soak.sh builds:
 *
 *	           spine
 *	   switch0*      switch1		* its inad is never killed
 *	host0*  host1  host2  host3
 *
 * One job runs on all hosts throughout. In each round, other jobs come and go
 * or lose a rank, inads are killed and links flap. In the rest that follows,
 * all must return to what it was in the first. The seed fixes each actor's
 * choices, but not how they fall in time.
 */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "soak.h"

#define ROUND_SECONDS 60
#define NOTE_GAP_US 100000

const struct node nodes[NODES] = {
	{ "host0", true },  { "host1", false },	 { "host2", false },
	{ "host3", false }, { "switch0", true }, { "switch1", false },
	{ "spine", false },
};

struct tally tally;

static struct part {
	void (*act)(struct actor *actor);
	struct actor actor;
	pthread_t thread;
} parts[] = {
	{ .act = run_jobs },
	{ .act = run_jobs },
	{ .act = kill_daemons },
	{ .act = flap_links },
};

static void *play(void *data)
{
	struct part *part = data;

	part->act(&part->actor);
	return NULL;
}

static void run_round(u64 seed, u64 end)
{
	for (u32 i = 0; i < ARRAY_SIZE(parts); i++) {
		parts[i].actor = (struct actor){ draw(&seed), end, i };
		if (pthread_create(&parts[i].thread, NULL, play, &parts[i]))
			fail("cannot start a thread");
	}
	for (u32 i = 0; i < ARRAY_SIZE(parts); i++) {
		while (pthread_tryjoin_np(parts[i].thread, NULL)) {
			kernel_note_maps();
			usleep(NOTE_GAP_US);
		}
	}
}

static u64 number_from(const char *text, u64 least)
{
	char *end;
	u64 number = strtoull(text, &end, 10);

	if (*text < '0' || *text > '9' || *end || number < least ||
	    number > UINT32_MAX)
		errx(2, "\"%s\" is not a whole number from %llu on", text,
		     least);
	return number;
}

int main(int argc, char **argv)
{
	u64 seconds, seed, start;
	u32 rounds;

	folder = getenv("SOAK_FOLDER");
	lab = getenv("INA_LAB");
	if (argc != 3 || !folder || !lab)
		errx(2, "usage: soak.sh SECONDS SEED");
	seconds = number_from(argv[1], 1);
	seed = number_from(argv[2], 0);
	rounds = ina_max(seconds / ROUND_SECONDS, 2);
	setlinebuf(stdout);

	steady_start(draw(&seed));
	census_at_rest(0, rounds);
	start = now_ms();
	for (u32 round = 1; round <= rounds; round++) {
		run_round(draw(&seed), start + seconds * 1000 * round / rounds);
		printf("%4llu s: ", (now_ms() - start) / 1000);
		census_at_rest(round, rounds);
	}
	steady_end();
	census_at_end();
	printf("passed in %llu s: %u jobs, of which %u lost a rank; %u collectives checked; %u inads killed; %u flaps; %u BPF objects freed\n",
	       (now_ms() - start) / 1000, tally.jobs, tally.harmed, tally.steps,
	       tally.kills, tally.flaps, kernel_noted());
	return 0;
}
