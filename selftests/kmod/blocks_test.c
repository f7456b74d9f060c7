// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The module sends each block as one GSO batch. A real rank 0 sizes blocks by
 * the machine's speed, so here the test is rank 0, and asks for the largest.
 */
#include <kselftest_harness.h>
#include <netinet/udp.h>

#include <core/host.h>

#include "genl.h"

#define PAYLOAD 1376
#define DATAGRAM (sizeof(struct ina_hdr) + PAYLOAD)
#define BLOCK 45 /* fragments: as many as 65000 bytes hold */
#define BLOCKS 16 /* half of them are rank 0's to reduce */
#define WORDS (BLOCKS * BLOCK * PAYLOAD / 4)

FIXTURE(root)
{
	struct job job;
	struct ina_host host;
	int udp;
	u32 batches, whole_blocks; /* of first contributions, as they came */
};

FIXTURE_VARIANT(root)
{
	const char *ip;
};

FIXTURE_VARIANT_ADD(root, ipv4){ "127.0.0.1" };
FIXTURE_VARIANT_ADD(root, ipv6){ "::1" };

static u64 now_ns(void)
{
	return now_ms() * INA_MS;
}

FIXTURE_SETUP(root)
{
	struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	struct ina_handshake *hs = &self->host.hs;
	int on = 1, room = 8 << 20;

	job_init(&self->job, 2, variant->ip);
	set_loopback_mtu(1500);
	self->job.ring = 1 << 20;
	self->udp = udp_socket(variant->ip, ROOT_PORT);
	must(!setsockopt(self->udp, SOL_UDP, UDP_GRO, &on, sizeof(on)));
	must(!setsockopt(self->udp, SOL_SOCKET, SO_RCVBUFFORCE, &room,
			 sizeof(room)));
	hs->job = self->job.job;
	hs->id = self->job.id;
	hs->payload = PAYLOAD;
	hs->nonce = 1;
	hs->token = 2;
	ina_host_connect(&self->host, &tune, now_ns());
}

FIXTURE_TEARDOWN(root)
{
}

/* Takes one batch. All that rank 1 batches here has one size. */
static void take_batch(FIXTURE_DATA(root) * self)
{
	static u64 data[65536 / 8];
	const struct ina_hdr *first = (void *)data;
	const struct ina_hdr *last = (void *)data + (BLOCK - 1) * DATAGRAM;
	struct sockaddr_in6 source = {};
	socklen_t length = sizeof(source);
	struct ina_addr from = {};
	size_t segment;
	ssize_t size;

	size = recvfrom(self->udp, data, sizeof(data), 0,
			(struct sockaddr *)&source, &length);
	must(size > 0);
	memcpy(from.ip, &source.sin6_addr, sizeof(from.ip));
	from.port = source.sin6_port;
	segment = first->type == INA_PKT_QUERY ||
				  first->type == INA_PKT_STATUS ?
			  sizeof(*first) :
			  DATAGRAM;
	for (ssize_t at = 0; at < size; at += segment)
		ina_host_input(&self->host, (void *)data + at,
			       ina_min((size_t)(size - at), segment), &from,
			       false, now_ns());
	if (first->type != INA_PKT_CONTRIBUTION || first->flags & INA_F_REPEAT)
		return;
	self->batches++;
	self->whole_blocks += size == BLOCK * DATAGRAM &&
			      first->seq % BLOCK == 0 &&
			      last->seq == first->seq + BLOCK - 1;
}

/* One turn of rank 0's loop. Returns true, to stand in a condition. */
static bool step(FIXTURE_DATA(root) * self)
{
	static struct ina_memory memory;
	struct ina_host *host = &self->host;
	struct ina_packet packet;
	struct ina_addr to;
	u32 size;

	while (events_of(self->udp, POLLIN, 0))
		take_batch(self);
	/* The terms are changed once they are made, and before they are sent. */
	if (!host->memory)
		ina_handshake_tick(&host->hs, now_ns());
	if (host->hs.agreed && !host->memory) {
		host->hs.terms.blocks.fragments = BLOCK;
		ina_host_start(host, &memory, self->job.ring, now_ns());
	}
	while ((size = ina_host_output(host, &packet, &to, now_ns())))
		udp_send(self->udp, &to, &packet, size);
	return true;
}

TEST_F(root, a_large_message_leaves_in_whole_blocks)
{
	const struct ina_message message = { .bytes = 4 * WORDS, .width = 4 };
	struct ina_host *host = &self->host;
	int fd = job_begin(&self->job, 1);
	static u32 word[WORDS];
	struct genl genl;

	/* The window holds the message, so that it splits no block. */
	genl_open(&genl);
	genl_begin(&genl, INA_CMD_JOB_SET, self->job.id);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "window_init",
			 INA_WINDOW_MAX);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "window_min",
			 INA_WINDOW_MAX);
	ASSERT_EQ(0, genl_call(&genl));
	ASSERT_TRUE(eventually(step(self) &&
			       ina_host_state(host) == INA_STATE_OPEN &&
			       info_of(fd).state == INA_STATE_OPEN));
	for (u32 i = 0; i < WORDS; i++) {
		word[i] = i;
		((u32 *)host->memory->ring)[i] = 2 * i;
	}
	ASSERT_EQ(sizeof(word), send(fd, word, sizeof(word), 0));
	ASSERT_TRUE(eventually(step(self) && self->batches >= BLOCKS / 2));
	EXPECT_EQ(BLOCKS / 2, self->whole_blocks);

	ASSERT_EQ(0, ina_host_post(host, &message, NULL, now_ns()));
	ASSERT_TRUE(eventually(step(self) && events_of(fd, POLLIN, 0)));
	ASSERT_EQ(sizeof(word), recv(fd, word, sizeof(word), 0));
	for (u32 i = 0; i < WORDS; i++)
		ASSERT_EQ(3 * i, word[i]);
	EXPECT_EQ(BLOCKS / 2, self->batches);
}

TEST_HARNESS_MAIN
