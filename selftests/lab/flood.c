// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Floods a lab's ports with what belongs to no job, and checks the replies' sizes. */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include <inad/joins/join.h>
#include <control/message.h>

#define LAB_NETWORK 0x0a17 /* 10.23.0.0/16 */
#define TARGETS_MAX 32
#define BURSTS_MIN 256
#define BURSTS_MAX 20000
#define BURST_ROUNDS 4
#define BURST_GAP_US 4000
#define LAST_REPLY_US 200000
#define HDR sizeof(struct ina_hdr)

static const char usage[] =
	"usage: flood FILE ADDRESS:PORT...\n"
	"\n"
	"Sends nodes of an IPv4 lab seeded junk, packets of every type with a wrong\n"
	"token, and hellos, joins and plans with a wrong key, until FILE exists.\n"
	"Prints name=value, and exits 1 if a reply was larger than its cause.\n";

/* Each size has its own socket, so a reply can be compared with its request's size. */
static const u32 sizes[] = {
	0,
	16,
	HDR - 1,
	HDR,
	HDR + INA_GRANULE,
	HDR + sizeof(struct ina_hello),
	sizeof(struct join_message),
	HDR + sizeof(struct ina_params),
	HDR + INA_PEERS_PER_PART * sizeof(struct ina_addr),
	HDR + 1408,
};

static struct sender {
	int fd;
	u64 sent, replies;
} senders[ARRAY_SIZE(sizes)];

static struct sockaddr_in targets[TARGETS_MAX];
static u32 target_count;
static u64 bytes_sent, bytes_back, larger, calls;

static void fill(void *data, size_t size)
{
	static u64 seed[randombytes_SEEDBYTES / sizeof(u64)];

	seed[0]++;
	randombytes_buf_deterministic(data, size, (const u8 *)seed);
}

static void make_join(struct join_message *join, u32 round)
{
	u8 key[KEY_BYTES];

	fill(key, sizeof(key));
	join->type = JOIN_JOIN + round % (JOIN_WRONG_KEY + 1 - JOIN_JOIN);
	join_seal(join, key);
}

/* Sixteen types: all of this version, and some that it does not have. */
static void make_packet(struct ina_packet *packet, u32 size, u32 round)
{
	packet->hdr.type = INA_PKT_CONTRIBUTION + round % 16;
	packet->hdr.rank %= 4;
	packet->hdr.reducer %= 4;
	if (size == HDR + sizeof(packet->hello)) {
		packet->hello.payload = INA_PAYLOAD_MIN;
		packet->hdr.type = round % 3 ? INA_PKT_HELLO : packet->hdr.type;
	}
	ina_packet_set_check(packet, size - HDR);
}

static void take_replies(void)
{
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		ssize_t size;

		while ((size = recv(senders[i].fd, NULL, 0,
				    MSG_DONTWAIT | MSG_TRUNC)) >= 0) {
			senders[i].replies++;
			bytes_back += size;
			larger += size > sizes[i] ||
				  senders[i].replies > senders[i].sent;
		}
	}
}

static void send_datagrams(u32 i, u32 round)
{
	union {
		struct ina_packet packet;
		struct join_message join;
	} data;

	fill(&data, sizes[i]);
	/* Every seventh round is left as random bytes. */
	if (round % 7 && sizes[i] == sizeof(data.join))
		make_join(&data.join, round);
	else if (round % 7 && sizes[i] >= HDR)
		make_packet(&data.packet, sizes[i], round);
	for (u32 to = 0; to < target_count; to++) {
		if (sendto(senders[i].fd, &data, sizes[i], 0,
			   (void *)&targets[to], sizeof(*targets)) < 0)
			continue;
		senders[i].sent++;
		bytes_sent += sizes[i];
	}
}

static ssize_t receive_head(int fd)
{
	struct control_msg_header head[2];

	return recv(fd, head, sizeof(head), 0);
}

/* On TCP inad sends first, but by then the handshake has proved the client's address. */
static void call(const struct sockaddr_in *to, u32 round)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	struct timeval limit = { .tv_sec = 1 };
	struct control_msg_header head;
	ssize_t size;

	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	fill(&head, sizeof(head));
	head.type = CONTROL_MSG_GREETING + round % 5;
	if (!connect(fd, (const void *)to, sizeof(*to)) &&
	    receive_head(fd) == sizeof(head) &&
	    send(fd, &head, sizeof(head), MSG_NOSIGNAL) == sizeof(head)) {
		size = receive_head(fd);
		larger += size > (ssize_t)sizeof(head);
		calls++;
	}
	close(fd);
}

static bool add_target(char *text)
{
	struct sockaddr_in *to = &targets[target_count++];
	const char *address = strsep(&text, ":");
	unsigned long port = text ? strtoul(text, NULL, 10) : 0;

	to->sin_family = AF_INET;
	to->sin_port = htons(port);
	return port && port <= UINT16_MAX &&
	       inet_pton(AF_INET, address, &to->sin_addr) == 1 &&
	       ntohl(to->sin_addr.s_addr) >> 16 == LAB_NETWORK;
}

static void send_burst(u32 burst)
{
	for (u32 round = 0; round < BURST_ROUNDS; round++)
		for (u32 i = 0; i < ARRAY_SIZE(sizes); i++)
			send_datagrams(i, burst * BURST_ROUNDS + round);
	if (burst % 4 == 0)
		call(&targets[burst / 4 % target_count],
		     burst / 4 / target_count);
	usleep(BURST_GAP_US);
	take_replies();
}

int main(int argc, char **argv)
{
	bool valid = getenv("INA_LAB") && argc > 2 && argc - 2 <= TARGETS_MAX;
	u64 sent = 0, replies = 0;

	for (int i = 2; valid && i < argc; i++)
		valid = add_target(argv[i]);
	if (!valid || sodium_init() < 0) {
		fputs(usage, stderr);
		return 2;
	}
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++)
		senders[i].fd = socket(AF_INET, SOCK_DGRAM, 0);
	for (u32 burst = 0; burst < BURSTS_MIN ||
			    (burst < BURSTS_MAX && access(argv[1], F_OK));
	     burst++)
		send_burst(burst);
	usleep(LAST_REPLY_US);
	take_replies();
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		sent += senders[i].sent;
		replies += senders[i].replies;
	}
	printf("sent=%llu bytes_sent=%llu replies=%llu bytes_back=%llu larger=%llu calls=%llu\n",
	       sent, bytes_sent, replies, bytes_back, larger, calls);
	return !!larger;
}
