// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One rank of a sum through a raw AF_INA socket. It needs ina.ko, not libina. */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/ina.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define WORDS 100000

static const char usage[] =
	"usage: INA_RANK=R INA_WORLD_SIZE=N INA_ROOT=ADDRESS:PORT [INA_KEY=TEXT] socket\n"
	"\n"
	"Sums float32 values over N ranks through an AF_INA socket, and checks the result.\n"
	"ADDRESS is rank 0's: a.b.c.d or [IPv6]. TEXT has up to 32 bytes.\n";

static void __attribute__((noreturn)) misused(const char *name)
{
	fprintf(stderr, "socket: %s is missing or wrong\n%s", name, usage);
	exit(2);
}

static unsigned int number(const char *name, const char *text, long least,
			   long most)
{
	char *end = NULL;
	long value = text ? strtol(text, &end, 10) : 0;

	if (!text || end == text || *end || value < least || value > most)
		misused(name);
	return value;
}

static void read_root(struct ina_addr *root)
{
	const char *text = getenv("INA_ROOT") ?: "",
		   *colon = strrchr(text, ':');
	char ip[INET6_ADDRSTRLEN];

	if (!colon)
		misused("INA_ROOT");
	if (*text == '[')
		snprintf(ip, sizeof(ip), "%.*s", (int)(colon - text) - 2,
			 text + 1);
	else
		snprintf(ip, sizeof(ip), "::ffff:%.*s", (int)(colon - text),
			 text);
	if (inet_pton(AF_INET6, ip, root->ip) != 1)
		misused("INA_ROOT");
	root->port = htons(number("INA_ROOT", colon + 1, 1, 65535));
}

static void __attribute__((noreturn)) failed(int fd, const char *call)
{
	char text[INA_ERROR_BYTES] = "is ina.ko loaded?";
	socklen_t size = sizeof(text);
	int err = errno;

	getsockopt(fd, SOL_INA, INA_ERROR, text, &size);
	fprintf(stderr, "socket: %s: %s: %s\n", call, strerror(err), text);
	exit(1);
}

static void sum(const struct ina_job *job, const struct sockaddr_ina *addr,
		float words[WORDS])
{
	struct {
		struct cmsghdr header;
		struct ina_message message;
	} control = {
		{ .cmsg_len = CMSG_LEN(sizeof(control.message)),
		  .cmsg_level = SOL_INA,
		  .cmsg_type = INA_MESSAGE },
		{ .op = INA_WORD_SUM,
		  .type = INA_WORD_FLOAT,
		  .width = sizeof(*words) },
	};
	struct iovec data = { words, WORDS * sizeof(*words) };
	struct msghdr msg = { .msg_iov = &data,
			      .msg_iovlen = 1,
			      .msg_control = &control,
			      .msg_controllen = sizeof(control) };
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);

	if (fd < 0)
		failed(fd, "socket");
	if (setsockopt(fd, SOL_INA, INA_JOB, job, sizeof(*job)))
		failed(fd, "setsockopt");
	if (connect(fd, (const struct sockaddr *)addr, sizeof(*addr)))
		failed(fd, "connect");
	if (sendmsg(fd, &msg, 0) < 0)
		failed(fd, "sendmsg");
	if (recv(fd, words, WORDS * sizeof(*words), 0) < 0)
		failed(fd, "recv");
	close(fd);
}

int main(int argc, char **argv)
{
	const char *key = getenv("INA_KEY") ?: "";
	struct sockaddr_ina addr = { .family = AF_INA };
	static float words[WORDS];
	struct ina_job job = {};
	unsigned int wrong = 0;

	if (argc > 1) {
		int help = !strcmp(argv[1], "--help");

		fputs(usage, help ? stdout : stderr);
		return help ? 0 : 2;
	}
	job.size = number("INA_WORLD_SIZE", getenv("INA_WORLD_SIZE"), 1,
			  INA_RANKS_MAX);
	addr.rank = number("INA_RANK", getenv("INA_RANK"), 0, job.size - 1);
	read_root(&job.root);
	addr.job = ntohs(job.root.port);
	if (strlen(key) > sizeof(job.key))
		misused("INA_KEY");
	memcpy(job.key, key, strlen(key));

	/* With up to 256 ranks these sums stay below 2^24, so they are exact. */
	for (__u32 i = 0; i < WORDS; i++)
		words[i] = (addr.rank + 1) * (i % 500 + 1);
	sum(&job, &addr, words);
	for (__u32 i = 0; i < WORDS; i++) {
		__u32 due = job.size * (job.size + 1) / 2 * (i % 500 + 1);

		wrong += words[i] != (float)due;
	}
	printf("rank %u of %u: summed %u floats through AF_INA: %.0f %.0f %.0f ..., %u wrong\n",
	       addr.rank, job.size, WORDS, words[0], words[1], words[2], wrong);
	return !!wrong;
}
