// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * scribbler IP: a rank of the lab, with rank 0 at IP. It scribbles on its ring
 * during some sums, and then checks one that it leaves alone.
 */
#include "traffic.h"

#define WORDS (INA_RING_MIN / 4)

static bool sums(int fd, u32 size)
{
	static u32 word[WORDS];
	bool right = true;

	for (u32 i = 0; i < WORDS; i++)
		word[i] = i;
	must(send(fd, word, sizeof(word), 0) == sizeof(word));
	must(recv(fd, word, sizeof(word), 0) == sizeof(word));
	for (u32 i = 0; i < WORDS; i++)
		right &= word[i] == size * i;
	return right;
}

int main(int argc, char **argv)
{
	struct job job = { .id = 7,
			   .ring = INA_RING_MIN,
			   .timeout_ms = 120000 };
	struct scribbler scribbler;
	u32 rank, spoiled = 0;
	int fd;

	must(argc == 2 && getenv("INA_RANK") && getenv("INA_WORLD_SIZE"));
	rank = strtoul(getenv("INA_RANK"), NULL, 10);
	job.job.size = strtoul(getenv("INA_WORLD_SIZE"), NULL, 10);
	job.job.root = address(argv[1], ROOT_PORT);
	fd = job_socket(&job);
	must(!job_connect(&job, fd, rank));

	scribbler_start(&scribbler, fd, seed_of(rank));
	for (u32 i = 0; i < rounds(5); i++)
		spoiled += !sums(fd, job.job.size);
	scribbler_stop(&scribbler);
	/* The others may scribble until they have sent the first of these. */
	sums(fd, job.job.size);
	printf("spoiled=%u wrong=%d", spoiled, !sums(fd, job.job.size));
	printf(" sent_xdp=%llu\n", info_of(fd).counters.sent_xdp);
	return 0;
}
