// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Results, by copying and through the mapped ring. */
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "job.h"

#define BYTES 9000

static s64 word_at(const u8 *data, u32 width)
{
	u32 shift = 64 - 8 * width;
	u64 word = 0;

	memcpy(&word, data, width);
	return (s64)(word << shift) >> shift;
}

static void combine(u8 *into, const u8 *from, const struct ina_message *message)
{
	for (u32 at = 0; at < BYTES; at += message->width) {
		s64 a = word_at(into + at, message->width);
		s64 b = word_at(from + at, message->width);
		s64 result[] = {
			[INA_WORD_SUM] = (u64)a + b,
			[INA_WORD_MIN] = a < b ? a : b,
			[INA_WORD_MAX] = a > b ? a : b,
			[INA_WORD_OR] = a | b,
		};

		memcpy(into + at, &result[message->op], message->width);
	}
}

FIXTURE(family)
{
	struct job job;
};

FIXTURE_VARIANT(family)
{
	const char *root;
	u32 payload_at_1500;
};

FIXTURE_VARIANT_ADD(family, ipv4){ "127.0.0.1", 1408 };
FIXTURE_VARIANT_ADD(family, ipv6){ "::1", 1376 };

FIXTURE_SETUP(family)
{
	job_init(&self->job, 3, variant->root);
}

FIXTURE_TEARDOWN(family)
{
}

TEST_F(family, every_op_and_width)
{
	u8 data[BYTES], want[BYTES];
	struct job *job = &self->job;

	job_open(job);
	for (u32 i = 0; i < 12; i++) {
		struct ina_message sent = { .tag = i,
					    .op = i % 4,
					    .width = 2 << i / 4,
					    .priority = i + 1 };
		struct ina_message got;

		for (u32 rank = 0; rank < 3; rank++) {
			for (u32 at = 0; at < BYTES; at++)
				data[at] = random();
			if (rank)
				combine(want, data, &sent);
			else
				memcpy(want, data, BYTES);
			ASSERT_EQ(BYTES, send_message(job->fd[rank], data,
						      BYTES, &sent, 0));
		}
		sent.bytes = BYTES;
		for (int rank = 0, flags = 0; rank < 3; rank++, flags = 0) {
			ASSERT_EQ(BYTES, recv_message(job->fd[rank], data,
						      BYTES, &got, &flags));
			EXPECT_EQ(0, memcmp(data, want, BYTES));
			EXPECT_EQ(0, memcmp(&sent, &got, sizeof(got)));
		}
	}
}

TEST_F(family, sizes_around_a_fragment_and_the_ring)
{
	u32 fragment = variant->payload_at_1500 / 4, ring = INA_RING_MIN / 4;
	u32 sizes[] = { 0,	  1,   fragment - 1, fragment, fragment + 1,
			ring - 1, ring };
	struct ina_info info;

	set_loopback_mtu(1500);
	job_open(&self->job);
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++)
		EXPECT_TRUE(job_sums(&self->job, sizes[i]));
	info = info_of(self->job.fd[2]);
	EXPECT_EQ(variant->payload_at_1500, info.payload_bytes);
	EXPECT_EQ(ARRAY_SIZE(sizes), info.counters.messages);
	EXPECT_EQ(0, memcmp(info.local.ip, self->job.job.root.ip,
			    sizeof(info.local.ip)));
}

static u64 loopback_packets(void)
{
	FILE *file = fopen("/proc/self/net/dev", "r");
	char line[256];
	u64 packets = 0;

	must(file);
	while (!packets && fgets(line, sizeof(line), file))
		sscanf(line, " lo: %*u %llu", &packets);
	fclose(file);
	return packets;
}

TEST_F(family, fragments_pass_the_stack_in_batches)
{
	struct job *job = &self->job;
	u64 before, sent = 0;

	set_loopback_mtu(1500);
	job->ring = 1 << 20;
	job_open(job);
	before = loopback_packets();
	ASSERT_TRUE(job_sums(job, 40000));
	for (u32 rank = 0; rank < 3; rank++) {
		struct ina_counters count = info_of(job->fd[rank]).counters;

		EXPECT_EQ(0, count.malformed);
		/* A query has an answer. */
		sent += count.sent + 2 * count.queries;
	}
	EXPECT_LT(loopback_packets() - before, sent - 50);
}

TEST_F(family, one_ranks_mtu_bounds_all)
{
	job_begin(&self->job, 0);
	job_begin(&self->job, 1);
	self->job.job.mtu = 1500;
	job_begin(&self->job, 2);
	job_await_all(&self->job);
	EXPECT_EQ(variant->payload_at_1500,
		  info_of(self->job.fd[1]).payload_bytes);
	EXPECT_TRUE(job_sums(&self->job, 5000));
}

TEST(one_rank)
{
	struct job job;

	job_init(&job, 1, "::");
	job.ring = INA_RING_MAX;
	job_open(&job);
	EXPECT_TRUE(job_sums(&job, INA_RING_MAX / 4));
	EXPECT_TRUE(job_sums(&job, 0));
}

TEST(more_ranks_than_one_welcome_holds)
{
	struct job job;

	job_init(&job, JOB_RANKS, "127.0.0.1");
	job_open(&job);
	EXPECT_TRUE(job_sums(&job, 16000));
}

TEST(more_than_a_window)
{
	struct job job;

	job_init(&job, 2, "127.0.0.1");
	job.ring = INA_RING_MAX;
	job_open(&job);
	EXPECT_TRUE(job_sums(&job, INA_RING_MAX / 4 - 1));
}

/* Sizes that do not divide the ring, so that messages wrap while others wait. */
TEST(messages_in_flight_keep_their_data)
{
	static u32 word[5000];
	u32 sent = 0;
	struct job job;

	job_init(&job, 2, "127.0.0.1");
	job_open(&job);
	for (u32 taken = 0; taken < 60; taken++) {
		for (;; sent++) {
			size_t bytes = sent * 1237 % 5000 * 4;

			for (u32 i = 0; i < bytes / 4; i++)
				word[i] = sent + i;
			if (send(job.fd[0], word, bytes, MSG_DONTWAIT) < 0)
				break;
			ASSERT_EQ(bytes,
				  send(job.fd[1], word, bytes, MSG_DONTWAIT));
		}
		ASSERT_EQ(EAGAIN, errno);
		ASSERT_LT(taken + 1, sent);
		for (u32 rank = 0; rank < 2; rank++) {
			u32 words = taken * 1237 % 5000;

			ASSERT_EQ(words * 4,
				  recv(job.fd[rank], word, sizeof(word), 0));
			for (u32 i = 0; i < words; i++)
				ASSERT_EQ(2 * (taken + i), word[i]);
		}
	}
}

static u32 *map_ring(int fd, size_t bytes, off_t offset)
{
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    offset);
}

TEST(in_the_ring_beside_a_copied_message)
{
	struct ina_message got, sent = { .offset = 64,
					 .bytes = 4004,
					 .width = 4,
					 .priority = 7,
					 .flags = INA_MESSAGE_IN_RING };
	static u32 plain[1000] = { 5 };
	u32 *ring[2], untouched = 9;
	struct job job;

	job_init(&job, 2, "127.0.0.1");
	job_open(&job);
	for (u32 rank = 0; rank < 2; rank++) {
		ring[rank] = map_ring(job.fd[rank], INA_RING_MIN, 0);
		ASSERT_NE(MAP_FAILED, ring[rank]);
		for (u32 i = 0; i < INA_RING_MIN / 4; i++)
			ring[rank][i] = i;
		ASSERT_EQ(0, send_message(job.fd[rank], NULL, 0, &sent, 0));
		ASSERT_EQ(sizeof(plain),
			  send(job.fd[rank], plain, sizeof(plain), 0));
	}
	for (int rank = 0, flags = 0; rank < 2; rank++, flags = 0) {
		ASSERT_EQ(0, recv_message(job.fd[rank], &untouched, 4, &got,
					  &flags));
		EXPECT_EQ(0, memcmp(&sent, &got, sizeof(got)));
		EXPECT_EQ(9, untouched);
		EXPECT_EQ(15, ring[rank][15]);
		for (u32 i = 16; i < 16 + 1001; i++)
			ASSERT_EQ(2 * i, ring[rank][i]);
		ASSERT_EQ(sizeof(plain),
			  recv(job.fd[rank], plain, sizeof(plain), 0));
		EXPECT_EQ(10, plain[0]);
	}
}

TEST(a_mapping_is_the_ring_alone_and_outlives_close)
{
	size_t page = getpagesize();
	struct job job;
	u32 *ring;
	int fd;

	job_init(&job, 2, "127.0.0.1");
	EXPECT_ERRNO(ENOTCONN, (long)map_ring(job_socket(&job), page, 0));
	job_open(&job);
	fd = job.fd[0];
	EXPECT_ERRNO(EINVAL, (long)map_ring(fd, INA_RING_MIN + page, 0));
	EXPECT_ERRNO(EINVAL, (long)map_ring(fd, page, INA_RING_MIN));
	EXPECT_ERRNO(EINVAL, (long)map_ring(fd, page, (off_t)1 << 44));
	EXPECT_TEXT("65536 bytes", text_of(fd, INA_ERROR));
	EXPECT_ERRNO(EINVAL,
		     (long)mmap(NULL, page, PROT_READ, MAP_PRIVATE, fd, 0));
	ring = map_ring(fd, INA_RING_MIN, 0);
	ASSERT_NE(MAP_FAILED, ring);
	EXPECT_ERRNO(EFAULT, (long)mremap(ring, INA_RING_MIN, 2 * INA_RING_MIN,
					  MREMAP_MAYMOVE));
	for (u32 i = 0; i < INA_RING_MIN / 4; i++)
		ASSERT_EQ(0, ring[i]);

	ASSERT_TRUE(job_sums(&job, 1));
	job_close(&job);
	EXPECT_EQ(3, ring[0]);
	memset(ring, 0xff, INA_RING_MIN);
	EXPECT_EQ(0, munmap(ring, INA_RING_MIN));
}

TEST_HARNESS_MAIN
