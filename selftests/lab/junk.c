// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sends a lab's node datagrams that belong to no job. */
#include <arpa/inet.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <core/packet.h>

#define ROUNDS 50
#define PAYLOAD 1408
#define LAB_NETWORK 0x0a17 /* 10.23.0.0/16 */

static const char usage[] =
	"usage: junk ADDRESS PORT\n"
	"\n"
	"Sends a node of an IPv4 lab datagrams of no job, and prints how many are\n"
	"malformed and how many foreign.\n";

static unsigned int malformed, foreign;

static void put(int fd, const void *data, size_t size, unsigned int *kind)
{
	if (send(fd, data, size, 0) < 0)
		err(1, "cannot send");
	++*kind;
	/* A full socket would drop them uncounted. */
	usleep(1000);
}

static void send_round(int fd, unsigned int round)
{
	struct ina_packet packet;
	u8 *bytes = (u8 *)&packet;
	u32 size;

	arc4random_buf(&packet, sizeof(packet));
	/* Every known type, and some others. */
	packet.hdr.type = round;
	put(fd, bytes, round % sizeof(packet.hdr), &malformed);
	put(fd, bytes, sizeof(packet.hdr) + round * PAYLOAD / ROUNDS,
	    &malformed);

	packet.hdr.type = round % 2 ? INA_PKT_CONTRIBUTION : INA_PKT_RESULT;
	size = ina_packet_set_check(&packet, PAYLOAD);
	put(fd, bytes, size, &foreign);
	put(fd, bytes, size - 1, &malformed);
}

int main(int argc, char **argv)
{
	struct sockaddr_in to = { .sin_family = AF_INET };
	unsigned long port = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	int fd;

	if (!port || port > UINT16_MAX || !getenv("INA_LAB") ||
	    inet_pton(AF_INET, argv[1], &to.sin_addr) != 1 ||
	    ntohl(to.sin_addr.s_addr) >> 16 != LAB_NETWORK) {
		fputs(usage, stderr);
		return 2;
	}
	to.sin_port = htons(port);
	fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&to, sizeof(to)))
		err(1, "cannot reach %s", argv[1]);
	for (unsigned int round = 0; round < ROUNDS; round++)
		send_round(fd, round);
	printf("%u %u\n", malformed, foreign);
	return 0;
}
