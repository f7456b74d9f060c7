// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Jobs that go wrong, and datagrams that are not the job's. */
#include <kselftest_harness.h>
#include <netinet/udp.h>

#include <core/packet.h>

#include "genl.h"

static u32 words[4] = { 1, 2, 3, 4 };

FIXTURE(three)
{
	struct job job;
};

FIXTURE_SETUP(three)
{
	job_init(&self->job, 3, "127.0.0.1");
}

FIXTURE_TEARDOWN(three)
{
}

static int pending_error(int fd)
{
	socklen_t len = sizeof(int);
	int err;

	must(!getsockopt(fd, SOL_SOCKET, SO_ERROR, &err, &len));
	return err;
}

/* The refusal may come before the first connect() returns, or after. */
static int refusal(struct job *job, u32 rank, int *fd)
{
	*fd = job_socket(job);
	return job_connect(job, *fd, rank) ? errno : 0;
}

TEST_F(three, a_mismatch_spares_earlier_messages)
{
	int *fd = self->job.fd;
	u32 sum;

	job_open(&self->job);
	for (u32 rank = 0; rank < 3; rank++)
		ASSERT_EQ(4, send(fd[rank], words, 4, 0));
	for (u32 rank = 0; rank < 3; rank++)
		ASSERT_TRUE(send(fd[rank], words, rank ? 16 : 0, 0) >= 0 ||
			    errno == EBADMSG);
	for (u32 rank = 0; rank < 3; rank++) {
		ASSERT_TRUE(events_of(fd[rank], 0, PATIENCE_MS) & POLLHUP);
		EXPECT_EQ(4, recv(fd[rank], &sum, 4, 0));
		EXPECT_EQ(3, sum);
		EXPECT_ERRNO(EBADMSG, recv(fd[rank], &sum, 4, 0));
		EXPECT_ERRNO(EBADMSG, send(fd[rank], words, 4, 0));
		EXPECT_EQ(INA_CAUSE_MISMATCH, fault_of(fd[rank]).cause);
		EXPECT_TEXT("sent 0 bytes", text_of(fd[rank], INA_ERROR));
		EXPECT_TEXT("sent 16 bytes", text_of(fd[rank], INA_ERROR));
	}
}

/* With a time-out of which starting the two has taken at most a quarter. */
static void begin_two_in_time(struct job *job)
{
	for (job->timeout_ms = 500;; job->timeout_ms *= 2) {
		u64 start = now_ms();

		job_begin(job, 0);
		job_begin(job, 1);
		if (now_ms() - start <= job->timeout_ms / 4)
			return;
		close(job->fd[0]);
		close(job->fd[1]);
		enter_namespace();
	}
}

TEST_F(three, a_rank_never_starts)
{
	int fd;

	begin_two_in_time(&self->job);
	for (u32 rank = 0; rank < 2; rank++) {
		fd = self->job.fd[rank];
		ASSERT_TRUE(events_of(fd, POLLOUT, PATIENCE_MS) & POLLERR);
		EXPECT_EQ(ETIMEDOUT, pending_error(fd));
		EXPECT_EQ(0, pending_error(fd));
		EXPECT_ERRNO(ETIMEDOUT, job_connect(&self->job, fd, rank));
		EXPECT_EQ(1 << 2, fault_of(fd).ranks.word[0]);
		EXPECT_TEXT("rank 2 did not join", text_of(fd, INA_ERROR));
	}
}

TEST_F(three, a_rank_never_sends)
{
	int *fd = self->job.fd;
	struct genl genl;

	/* The time-out is short only once the ranks have joined. */
	job_open(&self->job);
	genl_open(&genl);
	genl_begin(&genl, INA_CMD_JOB_SET, self->job.id);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "timeout_ms", 1500);
	ASSERT_EQ(0, genl_call(&genl));
	ASSERT_EQ(4, send(fd[0], words, 4, 0));
	ASSERT_EQ(4, send(fd[2], words, 4, 0));
	EXPECT_ERRNO(ETIMEDOUT, recv(fd[0], NULL, 0, 0));
	EXPECT_EQ(INA_CAUSE_LATE, fault_of(fd[0]).cause);
	EXPECT_TEXT("rank 1 (127.0.0.1:", text_of(fd[0], INA_ERROR));
}

TEST_F(three, a_rank_closes_in_a_message)
{
	int *fd = self->job.fd;

	job_open(&self->job);
	ASSERT_EQ(4, send(fd[0], words, 4, 0));
	ASSERT_EQ(4, send(fd[1], words, 4, 0));
	close(fd[1]);
	EXPECT_ERRNO(ECONNABORTED, recv(fd[0], NULL, 0, 0));
	EXPECT_EQ(1 << 1, fault_of(fd[0]).ranks.word[0]);
}

TEST_F(three, a_rank_aborts_with_a_reason)
{
	struct ina_fault why = { .value = 7, .ranks.word[3] = 1 }, got;
	int *fd = self->job.fd;

	job_open(&self->job);
	EXPECT_ERRNO(EINVAL,
		     setsockopt(fd[1], SOL_INA, INA_FAULT, &why, sizeof(why)));
	why.cause = INA_CAUSE_LATE;
	ASSERT_EQ(4, send(fd[0], words, 4, 0));
	ASSERT_EQ(0, setsockopt(fd[1], SOL_INA, INA_FAULT, &why, sizeof(why)));
	EXPECT_ERRNO(ECONNABORTED, recv(fd[0], NULL, 0, 0));
	got = fault_of(fd[0]);
	why.relayed = why.cause;
	why.cause = INA_CAUSE_ABORTED;
	EXPECT_EQ(0, memcmp(&why, &got, sizeof(why)));
}

TEST_F(three, a_rank_has_left)
{
	int *fd = self->job.fd;

	job_open(&self->job);
	close(fd[2]);
	ASSERT_EQ(4, send(fd[0], words, 4, 0));
	EXPECT_ERRNO(EPIPE, recv(fd[0], NULL, 0, 0));
	EXPECT_ERRNO(EPIPE, send(fd[0], words, 4, 0));
	EXPECT_TEXT("left the job", text_of(fd[0], INA_ERROR));
}

TEST_F(three, impostors_are_refused_and_do_no_harm)
{
	struct job *job = &self->job, other;
	int fd;

	job_open(job);
	other = *job;
	EXPECT_EQ(EADDRINUSE, refusal(&other, 1, &fd));
	EXPECT_TEXT("rank 1 was refused", text_of(fd, INA_ERROR));
	EXPECT_EQ(EADDRINUSE, refusal(&other, 0, &fd));
	EXPECT_TEXT("rank 0 cannot bind UDP port 23100",
		    text_of(fd, INA_ERROR));
	other.job.size = 4;
	EXPECT_EQ(EINVAL, refusal(&other, 1, &fd));
	EXPECT_TEXT("size is 4, but rank 0 says 3", text_of(fd, INA_ERROR));
	other = *job;
	other.job.key[INA_KEY_BYTES - 1] = 1;
	EXPECT_EQ(EACCES, refusal(&other, 1, &fd));
	EXPECT_TEXT("wrong key", text_of(fd, INA_ERROR));
	EXPECT_TRUE(job_sums(job, 1000));
}

/* The packet's own check is right, so it would count as foreign. */
TEST_F(three, a_wrong_udp_checksum_drops_the_datagram)
{
	struct sockaddr_in to = { .sin_family = AF_INET,
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int raw = socket(AF_INET, SOCK_RAW, IPPROTO_UDP);
	int fd = job_begin(&self->job, 0);
	struct {
		struct udphdr udp;
		struct ina_packet packet;
	} datagram = { .packet.hdr.type = INA_PKT_WAIT };
	u32 size = sizeof(datagram.udp) +
		   ina_packet_set_check(&datagram.packet, 64);

	datagram.udp.dest = htons(ROOT_PORT);
	datagram.udp.len = htons(size);
	for (int check = 1; check >= 0; check--) {
		datagram.udp.check = check;
		ASSERT_EQ(size, sendto(raw, &datagram, size, 0,
				       (struct sockaddr *)&to, sizeof(to)));
	}
	EXPECT_TRUE(eventually(info_of(fd).counters.foreign &&
			       info_of(fd).counters.malformed));
	EXPECT_EQ(1, info_of(fd).counters.foreign);
}

TEST_F(three, restarts_at_once)
{
	for (int run = 0; run < 5; run++) {
		job_open(&self->job);
		ASSERT_TRUE(job_sums(&self->job, 1000));
		if (run % 2)
			ASSERT_EQ(4, send(self->job.fd[0], words, 4, 0));
		job_close(&self->job);
	}
}

TEST_F(three, no_route_or_too_small_a_one)
{
	int fd;

	set_loopback_mtu(500);
	EXPECT_EQ(EMSGSIZE, refusal(&self->job, 1, &fd));
	EXPECT_TEXT("MTU of 500", text_of(fd, INA_ERROR));
	/* The namespace has nothing but loopback. */
	self->job.job.root = address("192.0.2.1", ROOT_PORT);
	EXPECT_EQ(ENETUNREACH, refusal(&self->job, 1, &fd));
	EXPECT_TEXT("192.0.2.1:23100", text_of(fd, INA_ERROR));
}

TEST(strange_datagrams_are_counted_and_dropped)
{
	static union {
		struct ina_packet packet;
		u8 bytes[40000];
	} data = { .packet.hdr.type = INA_PKT_CONTRIBUTION };
	const size_t sizes[] = {
		0, 1, 63, 64, 65, 96, sizeof(data.packet) + 32, sizeof(data)
	};
	struct job job;
	int udp, one = 1;

	job_init(&job, 2, "::1");
	job_open(&job);
	udp = udp_socket("::1", 0);
	/* As the fast path sends them. */
	ASSERT_EQ(0, setsockopt(udp, SOL_UDP, UDP_NO_CHECK6_TX, &one,
				sizeof(one)));
	data.packet.hdr.check = 1;
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++)
		udp_send(udp, &job.job.root, &data, sizes[i]);
	udp_send(udp, &job.job.root, &data,
		 ina_packet_set_check(&data.packet, 32));
	EXPECT_TRUE(eventually(info_of(job.fd[0]).counters.foreign == 1));
	EXPECT_TRUE(eventually(info_of(job.fd[0]).counters.malformed ==
			       ARRAY_SIZE(sizes)));
	EXPECT_TRUE(job_sums(&job, 1000));
}

TEST_HARNESS_MAIN
