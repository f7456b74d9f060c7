// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What can happen while a job forms on loopback: an impostor, and too few
 * descriptors.
 */
#include <core/handshake/handshake.h>
#include <errno.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <poll.h>
#include <sys/resource.h>
#include <util/net/resolve.h>

#include "exchange.h"

#define PATIENCE_MS 30000
#define HELLOS 8

static const struct tensor sample = { .type = INA_FLOAT32, .count = 5000 };

static void reduce_once(int rank)
{
	struct ina_comm *comm = join();

	reduce_and_judge(comm, sample, 0, false);
	ina_destroy(comm);
}

/* A mock of rank 0 that runs ina's own handshake, with a key that it guessed. */
struct impostor {
	int fd;
	union ina_sockaddr root, rank;
	socklen_t size;
	struct ina_packet heard;
	struct ina_handshake hs;
};

static void take_port(struct impostor *s)
{
	char error[INA_ERROR_BYTES];
	struct ina_addr *root = &s->hs.job.root;

	CHECK(!ina_hostport_resolve("", getenv("INA_ROOT"), root, error));
	s->size = ina_addr_to_socket(root, &s->root);
	s->hs.id = ntohs(root->port);
	s->hs.job.size = 2;
	s->hs.payload = INA_PAYLOAD_MIN;
	s->hs.nonce = 1;
	s->fd = socket(AF_INET, SOCK_DGRAM, 0);
	CHECK(!bind(s->fd, &s->root.any, s->size));
}

static ssize_t hear(struct impostor *s, struct ina_packet *packet, int ms)
{
	if (poll(&(struct pollfd){ s->fd, POLLIN, 0 }, 1, ms) < 1)
		return 0;
	return recvfrom(s->fd, packet, sizeof(*packet), 0, &s->rank.any,
			&s->size);
}

static void say(struct impostor *s, const struct ina_packet *packet, u32 size,
		const union ina_sockaddr *to)
{
	CHECK(sendto(s->fd, packet, size, 0, &to->any, s->size) == size);
}

/* All that rank 0 would say, and the rank's own proof sent back. */
static void act_as_root(struct impostor *s)
{
	struct ina_packet packet = s->heard;
	u32 size;
	u8 to;

	packet.hdr.type = INA_PKT_WAIT;
	packet.hdr.tag = s->hs.nonce;
	say(s, &packet, ina_packet_set_check(&packet, 0), &s->rank);
	say(s, &packet, ina_packet_set_check(&packet, sizeof(packet.hello)),
	    &s->rank);
	say(s, &packet, ina_proof_seal(&s->hs, &packet, INA_PROOF_BYTES),
	    &s->rank);
	ina_ranks_fill(&s->hs.present, 2);
	s->hs.nonce_of[1] = s->heard.hdr.token;
	ina_handshake_agree(&s->hs);
	while ((size = ina_handshake_next(&s->hs, &packet, &to)))
		say(s, &packet, size, &s->rank);
}

static bool tells_nothing(struct ina_packet packet, ssize_t size)
{
	struct ina_packet blank = { .hdr.type = INA_PKT_HELLO };

	if (memmem(&packet, size, getenv("INA_KEY"), strlen(getenv("INA_KEY"))))
		return false;
	blank.hdr.token = packet.hdr.token;
	memcpy(blank.proof, packet.proof, INA_PROOF_BYTES);
	memset(blank.hello.version, INA_WIRE_VERSION,
	       sizeof(blank.hello.version));
	return size == ina_packet_set_check(&blank, sizeof(blank.hello)) &&
	       !memcmp(&blank, &packet, size);
}

/* Once the real rank 0 runs, the impostor replays to it what it has collected. */
static void act_as_rank(struct impostor *s)
{
	struct ina_packet hello = s->heard, answer;
	u32 size = sizeof(hello.hdr) + sizeof(hello.hello);
	int tries = PATIENCE_MS / 10;

	s->fd = socket(AF_INET, SOCK_DGRAM, 0);
	do
		say(s, &hello, size, &s->root);
	while (!hear(s, &answer, 10) && --tries);
	CHECK(tries && answer.hdr.type == INA_PKT_WAIT &&
	      ina_ranks_empty(&answer.hdr.ranks));
	hello.hdr.rank = 2;
	hello.hdr.seq = s->hs.id;
	hello.hello.cookie = answer.hdr.tag;
	hello.hello.size = 3;
	hello.hello.payload = INA_PAYLOAD_MIN;
	say(s, &hello, ina_packet_set_check(&hello, sizeof(hello.hello)),
	    &s->root);
	do
		size = hear(s, &answer, PATIENCE_MS);
	while (size && answer.hdr.type == INA_PKT_WAIT);
	CHECK(size == sizeof(answer.hdr) && ina_is_key_refusal(&answer.hdr));
}

TEST(an_impostor_on_rank_0s_port_hears_only_a_nonce_and_its_proof)
{
	static struct impostor s;
	struct ina_packet packet;
	pid_t rank[3];
	ssize_t size;

	ASSERT_TRUE(describe_job("127.0.0.1", 3));
	rank[1] = start_rank(1, reduce_once);
	take_port(&s);
	for (int i = 0; i < HELLOS; i++) {
		size = hear(&s, &s.heard, PATIENCE_MS);
		ASSERT_TRUE(size > 0 && tells_nothing(s.heard, size));
		act_as_root(&s);
	}
	close(s.fd);
	rank[0] = start_rank(0, reduce_once);
	act_as_rank(&s);
	rank[2] = start_rank(2, reduce_once);
	for (int i = 0; i < 3; i++)
		EXPECT_TRUE(rank_succeeds(rank[i]));
	while (hear(&s, &packet, 0))
		EXPECT_TRUE(packet.hdr.type == INA_PKT_WAIT &&
			    ina_ranks_empty(&packet.hdr.ranks));
}

#define SHORTAGE "out of file descriptors: the process may have [0-9]+ .*ulimit -n"
#define SPARE_MOST 40

static int short_rank;

/* With a negative @spare, as many as there may be. */
static void leave_descriptors(int spare)
{
	struct rlimit limit;
	rlim_t fd = 0;

	CHECK(!getrlimit(RLIMIT_NOFILE, &limit));
	for (int left = spare; left >= 0; fd++)
		left -= fcntl(fd, F_GETFD) < 0;
	limit.rlim_cur = spare < 0 ? limit.rlim_max : fd - 1;
	CHECK(!setrlimit(RLIMIT_NOFILE, &limit));
}

/* With every number too small, all ranks name the cause. Then the group works. */
static void split_with_few(int rank)
{
	struct ina_comm *comm = join(), *group;
	int spare = 0, err;

	for (;; spare++) {
		leave_descriptors(rank == short_rank ? spare : -1);
		err = ina_split(comm, 0, 0, &group);
		leave_descriptors(-1);
		if (!err)
			break;
		CHECK_ERROR(comm, err, -EMFILE, SHORTAGE);
		CHECK(spare < SPARE_MOST);
	}
	CHECK(spare);
	reduce_and_judge(group, sample, 0, false);
	ina_destroy(group);
	ina_destroy(comm);
}

TEST(a_split_that_runs_out_of_descriptors_says_so)
{
	for (int i = 0; i < 6; i++) {
		ASSERT_TRUE(describe_job("127.0.0.1", 3));
		setenv("INA_SHM", i / 2 == 1 ? "on" : "off", 1);
		setenv("INA_LANES", i / 2 == 2 ? "4" : "1", 1);
		short_rank = i % 2;
		EXPECT_TRUE(run_ranks(3, split_with_few));
	}
}

static void init_with_few(int rank)
{
	struct ina_comm *comm;
	int err = -EMFILE;

	for (int spare = 0; err; spare++) {
		leave_descriptors(rank == short_rank ? spare : -1);
		err = ina_init(&comm);
		leave_descriptors(-1);
		if (err)
			CHECK_ERROR(NULL, err, -EMFILE, SHORTAGE);
		CHECK(spare < SPARE_MOST);
	}
	reduce_and_judge(comm, sample, 0, false);
	ina_destroy(comm);
}

TEST(an_init_that_runs_out_of_descriptors_says_so)
{
	for (short_rank = 0; short_rank < 2; short_rank++)
		EXPECT_TRUE(run_job(2, init_with_few));
}

TEST_HARNESS_MAIN
