// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A rank for the dialogues in wire/, which rest on its calls and values.
 *
 *	rank collectives	makes one call of each form, and prints the results
 *	rank barriers		calls ina_barrier() until that fails
 *	rank idle		joins, meets the others once and stays
 *	rank exchange		joins as rank 1 of 2, by the socket "exchange"
 */
#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <ina/ina.h>

#define BYTES 1280
#define SHOWN 16

static const struct ina_collective calls[] = {
	{ INA_BARRIER },
	{ INA_ALLREDUCE, INA_INT32, INA_SUM, .count = 128 },
	{ INA_ALLREDUCE, INA_INT64, INA_MIN, .count = 4 },
	{ INA_ALLREDUCE, INA_INT32, INA_AVG, .count = 4 },
	{ INA_ALLREDUCE, INA_FLOAT32, INA_MAX, .count = 4 },
	{ INA_ALLREDUCE, INA_FLOAT32, INA_SUM, .count = 4 },
	{ INA_ALLREDUCE, INA_FLOAT32, INA_SUM, .count = 320 },
	{ INA_ALLREDUCE, INA_FLOAT32, INA_SUM, .count = 320 },
	{ INA_ALLREDUCE, INA_FLOAT32, INA_AVG, .count = 160, .precision = 16 },
	{ INA_ALLREDUCE, INA_FLOAT64, INA_SUM, .count = 80 },
	{ INA_ALLREDUCE, INA_FLOAT16, INA_SUM, .count = 264 },
	{ INA_ALLREDUCE, INA_BFLOAT16, INA_SUM, .count = 264 },
	{ INA_BROADCAST, .root = 1, .count = 16 },
	{ INA_ALLGATHER, .count = 8 },
	{ INA_REDUCE, INA_INT32, INA_MAX, .root = 1, .count = 4 },
	{ INA_REDUCE_SCATTER, INA_INT32, INA_SUM, .count = 4 },
};

static struct ina_comm *comm;

static void check(int err)
{
	if (!err)
		return;
	warnx("%s: %s", strerrorname_np(-err), ina_last_error(comm));
	ina_destroy(comm);
	_exit(1);
}

static void run(struct ina_collective call)
{
	/* Finite in every type, of either sign. */
	static const uint64_t values[] = { 0x3fc03c1040203e80,
					   0xbfd0bd2040104100 };
	uint64_t send[BYTES / 8], recv[BYTES / 8];

	for (size_t i = 0; i < BYTES / 8; i++)
		send[i] = values[ina_rank(comm) % 2];
	memcpy(recv, send, BYTES);
	call.send = send;
	call.recv = recv;
	check(ina_run(comm, &call, sizeof(call)));
	for (size_t i = 0; i < SHOWN; i++)
		printf("%02x", ((unsigned char *)recv)[i]);
	putchar('\n');
}

static int exchange(void *arg, const void *mine, void *all, size_t bytes)
{
	int fd = *(int *)arg;

	memcpy((char *)all + bytes, mine, bytes);
	if (write(fd, mine, bytes) < 0 || read(fd, all, bytes) != (int)bytes)
		return -EIO;
	return 0;
}

static int join_by_exchange(void)
{
	struct sockaddr_un name = { AF_UNIX, "exchange" };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	struct ina_options options = { 1, 2, exchange, &fd };

	if (connect(fd, (struct sockaddr *)&name, sizeof(name)))
		err(1, "cannot reach the other rank");
	return ina_init_with(&comm, &options, sizeof(options));
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: rank collectives|barriers|idle|exchange");
	setlinebuf(stdout);
	check(strcmp(argv[1], "exchange") ? ina_init(&comm) :
					    join_by_exchange());
	puts("joined");
	if (!strcmp(argv[1], "collectives"))
		for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
			run(calls[i]);
	while (!strcmp(argv[1], "barriers"))
		check(ina_barrier(comm));
	if (!strcmp(argv[1], "idle")) {
		check(ina_barrier(comm));
		pause();
	}
	ina_destroy(comm);
	puts("left");
	return 0;
}
