// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/mman.h>

#include <core/payload.h>

#include "traffic.h"

#define WORDS_MAX (INA_RING_MIN / 4)

static u64 number_from(const char *name)
{
	return getenv(name) ? strtoull(getenv(name), NULL, 10) : 1;
}

u64 seed_of(u64 salt)
{
	static bool told;

	if (!told)
		printf("# INA_SEED=%llu\n", number_from("INA_SEED"));
	told = true;
	fflush(stdout);
	return ina_scramble(number_from("INA_SEED")) ^ salt << 32;
}

u32 draw(u64 *random, u32 below)
{
	return ina_fold(++*random) % below;
}

u32 rounds(u32 few)
{
	return few * (number_from("INA_STRESS") ?: 1);
}

static bool may_begin(struct traffic *traffic, u32 number)
{
	bool may;

	pthread_mutex_lock(&traffic->lock);
	may = number <= traffic->last;
	if (may)
		traffic->begun = ina_max(traffic->begun, number);
	pthread_mutex_unlock(&traffic->lock);
	return may;
}

static bool sum_one(struct traffic *traffic, u32 rank, u32 number, u32 *word)
{
	u32 words = ina_fold(number) % WORDS_MAX + 1,
	    size = traffic->job.job.size;
	ssize_t bytes = words * sizeof(u32), got;
	int fd = traffic->job.fd[rank];
	bool right;

	for (u32 i = 0; i < words; i++)
		word[i] = (rank + 1) * (number + i);
	if (send(fd, word, bytes, MSG_NOSIGNAL) != bytes)
		return false;
	if (number % 2)
		events_of(fd, POLLIN, 1000);
	got = recv(fd, word, WORDS_MAX * sizeof(u32), 0);
	if (got <= 0)
		return false;
	right = got == bytes;
	for (u32 i = 0; i < words; i++)
		right &= word[i] == size * (size + 1) / 2 * (number + i);
	traffic->wrong += !right;
	traffic->sums++;
	return true;
}

static void *run_rank(void *arg)
{
	struct traffic_rank *self = arg;
	u32 word[WORDS_MAX];

	for (u32 number = 1; may_begin(self->traffic, number); number++) {
		if (!sum_one(self->traffic, self->rank, number, word)) {
			self->traffic->failed++;
			break;
		}
	}
	return NULL;
}

void traffic_start(struct traffic *traffic)
{
	*traffic = (struct traffic){ .job = traffic->job,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .last = ~0U };
	for (u32 rank = 0; rank < traffic->job.job.size; rank++) {
		struct traffic_rank *each = &traffic->rank[rank];

		*each = (struct traffic_rank){ .traffic = traffic,
					       .rank = rank };
		must(!pthread_create(&each->thread, NULL, run_rank, each));
	}
}

bool traffic_advances(struct traffic *traffic, u32 messages)
{
	for (u32 i = 0; i < messages; i++) {
		u32 goal = traffic->sums + traffic->job.job.size;

		if (!eventually(traffic->sums >= goal))
			return false;
	}
	return true;
}

void traffic_stop(struct traffic *traffic)
{
	pthread_mutex_lock(&traffic->lock);
	traffic->last = traffic->begun;
	pthread_mutex_unlock(&traffic->lock);
	for (u32 rank = 0; rank < traffic->job.job.size; rank++)
		must(!pthread_join(traffic->rank[rank].thread, NULL));
}

static void *scribble(void *arg)
{
	struct scribbler *self = arg;

	while (!self->stop) {
		u32 at = draw(&self->random, self->bytes);

		memset(self->ring + at, draw(&self->random, 256),
		       draw(&self->random, self->bytes - at) + 1);
		usleep(draw(&self->random, 500));
	}
	return NULL;
}

void scribbler_start(struct scribbler *scribbler, int fd, u64 seed)
{
	u32 bytes = info_of(fd).ring_bytes;

	*scribbler = (struct scribbler){
		.ring = mmap(NULL, bytes, PROT_WRITE, MAP_SHARED, fd, 0),
		.bytes = bytes,
		.random = seed,
	};
	must(scribbler->ring != MAP_FAILED);
	must(!pthread_create(&scribbler->thread, NULL, scribble, scribbler));
}

void scribbler_stop(struct scribbler *scribbler)
{
	scribbler->stop = true;
	must(!pthread_join(scribbler->thread, NULL));
	must(!munmap(scribbler->ring, scribbler->bytes));
}
