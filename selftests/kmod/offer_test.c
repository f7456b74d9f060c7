// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module's side of what inad does: memory, endpoints and reasons. */
#include <kselftest_harness.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <xdp/maps.h>

#include "genl.h"

FIXTURE(agent)
{
	struct job job;
	struct genl genl, listener;
	u32 id[2];
};

FIXTURE_SETUP(agent)
{
	job_init(&self->job, 2, "127.0.0.1");
	genl_open(&self->genl);
	genl_open(&self->listener);
	ASSERT_EQ(0, genl_listen(&self->listener, self->listener.flows_group));
}

FIXTURE_TEARDOWN(agent)
{
}

/* Leaves both ranks waiting for an offer. */
static void begin(FIXTURE_DATA(agent) * self)
{
	job_begin_all(&self->job);
	genl_await_flows(&self->listener, &self->genl, self->id, 2);
}

static int offer(struct genl *genl, u32 id, void *memory)
{
	mnl_attr_put_u64(genl_begin(genl, INA_CMD_FLOW_SET, id),
			 INA_A_FLOW_MEMORY, (unsigned long)memory);
	return genl_call(genl);
}

/* Gives rank 0 memory and rank 1 a reason. */
static struct ina_memory *open_shared(FIXTURE_DATA(agent) * self)
{
	struct ina_memory *memory = map_memory();

	begin(self);
	must(!offer(&self->genl, self->id[0], memory));
	mnl_attr_put_strz(genl_begin(&self->genl, INA_CMD_FLOW_SET,
				     self->id[1]),
			  INA_A_FLOW_NO_FAST_PATH, "the driver has no XDP");
	must(!genl_call(&self->genl));
	job_await_all(&self->job);
	return memory;
}

TEST_F(agent, the_flow_runs_in_the_map_and_outlives_it)
{
	struct ina_memory *memory = open_shared(self);
	int *fd = self->job.fd;
	const struct ina_params *params;
	u32 *ring, ended = 0;

	/* No XDP program has the map, so sooner or later the flow's test fails. */
	EXPECT_TRUE(info_of(fd[0]).flags &
		    (INA_INFO_FAST_PATH | INA_INFO_XDP_UNSEEN));
	EXPECT_EQ(INA_INFO_MODULE, info_of(fd[1]).flags);
	EXPECT_STREQ("the driver has no XDP", text_of(fd[1], INA_NO_FAST_PATH));
	ASSERT_EQ(0, genl_ask(&self->genl, INA_CMD_FLOW_GET, self->id[0]));
	EXPECT_NE(NULL, self->genl.attr[INA_A_FLOW_FAST_PATH]);
	EXPECT_EQ(NULL, self->genl.attr[INA_A_FLOW_WAITING]);
	params = genl_data(&self->genl, INA_A_FLOW_TERMS);
	EXPECT_EQ(0, memcmp(params, &memory->flow.params, sizeof(*params)));

	ring = mmap(NULL, INA_RING_MIN, PROT_READ, MAP_SHARED, fd[0], 0);
	ASSERT_NE(MAP_FAILED, ring);
	ASSERT_TRUE(job_sums(&self->job, INA_RING_MIN / 4));
	EXPECT_EQ(1, memory->flow.count.messages);
	EXPECT_EQ(3, ring[0]);
	EXPECT_EQ(0, memcmp(ring, memory->ring, INA_RING_MIN));
	munmap(memory, sizeof(*memory));
	for (int i = 0; i < 20; i++)
		ASSERT_TRUE(job_sums(&self->job, 10000));

	munmap(ring, INA_RING_MIN);
	job_close(&self->job);
	for (int i = 0; i < 2; i++)
		ended += genl_event(&self->listener, INA_CMD_FLOW_DEL_NTF);
	EXPECT_EQ(self->id[0] + self->id[1], ended);
}

TEST_F(agent, bad_offers_change_nothing)
{
	struct ina_memory *memory = map_memory(), *spare = map_memory();
	struct genl *genl = &self->genl;

	spare->ring[100] = 1;
	begin(self);
	EXPECT_EQ(EFAULT, offer(genl, self->id[0], NULL));
	EXPECT_TEXT("cannot pin", genl->why);
	EXPECT_EQ(EINVAL, offer(genl, self->id[0], &memory->flow.state));
	EXPECT_EQ(EINVAL, offer(genl, self->id[0], spare));
	EXPECT_EQ(0, offer(genl, self->id[0], memory));
	EXPECT_EQ(EINVAL, offer(genl, self->id[1], memory));
	EXPECT_TEXT("has been used", genl->why);
	spare->ring[100] = 0;
	EXPECT_EQ(EBUSY, offer(genl, self->id[0], spare));

	job_await_all(&self->job);
	EXPECT_TEXT("did not answer",
		    text_of(self->job.fd[1], INA_NO_FAST_PATH));
	EXPECT_EQ(EBUSY, offer(genl, self->id[1], spare));
	EXPECT_TRUE(job_sums(&self->job, 10000));
}

TEST_F(agent, a_flow_need_not_wait_for_an_offer)
{
	static const char *const why[] = { "on one host", "did not wait" };

	for (u32 rank = 0; rank < 2; rank++) {
		int fd = job_socket(&self->job);

		EXPECT_ERRNO(EINVAL, set_number(fd, INA_AWAIT_INAD, 3));
		ASSERT_EQ(0, set_number(fd, INA_AWAIT_INAD,
					INA_AWAIT_ACROSS_HOSTS + rank));
		ASSERT_EQ(0, fcntl(fd, F_SETFL, O_NONBLOCK));
		/* On loopback, the last rank's flow may open within the call. */
		EXPECT_TRUE(!job_connect(&self->job, fd, rank) ||
			    errno == EINPROGRESS);
		ASSERT_EQ(0, fcntl(fd, F_SETFL, 0));
		self->job.fd[rank] = fd;
	}
	job_await_all(&self->job);
	for (u32 rank = 0; rank < 2; rank++)
		EXPECT_TEXT(why[rank],
			    text_of(self->job.fd[rank], INA_NO_FAST_PATH));
}

TEST_F(agent, a_wish_for_the_fast_path_is_passed_on)
{
	int fd = job_socket(&self->job);

	EXPECT_ERRNO(EINVAL, set_number(fd, INA_WANT_FAST_PATH, 2));
	ASSERT_EQ(0, set_number(fd, INA_WANT_FAST_PATH, 1));
	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_NONBLOCK));
	EXPECT_ERRNO(EINPROGRESS, job_connect(&self->job, fd, 0));
	job_begin(&self->job, 1);
	genl_await_flows(&self->listener, &self->genl, self->id, 2);
	for (u32 rank = 0; rank < 2; rank++) {
		ASSERT_EQ(0, genl_ask(&self->genl, INA_CMD_FLOW_GET,
				      self->id[rank]));
		EXPECT_EQ(!rank, !!self->genl.attr[INA_A_FLOW_WANTS_FAST_PATH]);
	}
}

static void keep_capabilities(u64 kept)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct data[2];

	must(!syscall(SYS_capget, &header, data));
	data[0].effective = kept;
	data[1].effective = kept >> 32;
	must(!syscall(SYS_capset, &header, data));
}

TEST_F(agent, memory_takes_more_than_net_admin)
{
	struct ina_memory *memory = map_memory();

	begin(self);
	keep_capabilities(1ULL << CAP_NET_ADMIN);
	EXPECT_EQ(EPERM, offer(&self->genl, self->id[0], memory));
	EXPECT_TEXT("CAP_BPF", self->genl.why);
	keep_capabilities(1ULL << CAP_NET_ADMIN | 1ULL << CAP_BPF);
	EXPECT_EQ(0, offer(&self->genl, self->id[0], memory));
}

TEST_F(agent, closing_while_waiting_tells_the_others)
{
	begin(self);
	close(self->job.fd[0]);
	ASSERT_EQ(0, genl_ask(&self->genl, INA_CMD_FLOW_SET, self->id[1]));
	EXPECT_ERRNO(ECONNABORTED, job_connect(&self->job, self->job.fd[1], 1));
}

TEST_F(agent, a_lock_that_is_never_dropped_ends_the_flow)
{
	struct ina_memory *memory = open_shared(self);

	while (!__sync_bool_compare_and_swap(&memory->flow.lock, 0, 1))
		;
	EXPECT_ERRNO(EIO, send(self->job.fd[0], NULL, 0, 0));
	EXPECT_TEXT("lock", text_of(self->job.fd[0], INA_ERROR));
	EXPECT_EQ(self->id[0],
		  genl_event(&self->listener, INA_CMD_FLOW_DEL_NTF));
}

/*
 * On loopback, a packet's softirq runs in its sender's call. One that waited for
 * the lock would keep this thread from dropping it, and break the flow.
 */
TEST_F(agent, no_softirq_waits_for_the_lock)
{
	struct ina_memory *memory = open_shared(self);
	int udp = udp_socket("127.0.0.1", 0), fd = self->job.fd[0];

	while (!__sync_bool_compare_and_swap(&memory->flow.lock, 0, 1))
		;
	udp_send(udp, &self->job.job.root, "junk", 4);
	EXPECT_EQ(0, info_of(fd).counters.malformed);
	__sync_lock_release(&memory->flow.lock);
	EXPECT_TRUE(eventually(info_of(fd).counters.malformed == 1));
	EXPECT_TRUE(job_sums(&self->job, 10000));
}

/* An idle flow has no timer, so only the wake-up can make it send the ping. */
TEST_F(agent, a_wake_up_makes_the_owner_look)
{
	struct ina_memory *memory = open_shared(self);
	volatile u64 *owed = &memory->flow.control.pings_due.word[0];
	struct ina_hdr wake = { .type = INA_PKT_WAKE,
				.token = memory->flow.params.token };

	usleep(300000);
	*owed = 1 << 1;
	udp_send(udp_socket("127.0.0.1", 0), &self->job.job.root, &wake,
		 sizeof(wake));
	EXPECT_TRUE(eventually(!*owed));
	EXPECT_EQ(0, info_of(self->job.fd[0]).counters.malformed);
}

TEST_F(agent, an_endpoint_is_probed_and_not_needed)
{
	struct ina_addr endpoint = address("127.0.0.1", 23000);
	int udp = udp_socket("127.0.0.1", 23000), fd;
	u8 route[INA_COLUMNS_MAX] = { 1, 1 };
	struct genl *genl = &self->genl;
	struct ina_packet packet;
	u32 word = 1;

	open_shared(self);
	fd = self->job.fd[0];
	EXPECT_STRNE("", text_of(fd, INA_NO_SWITCH));
	genl_begin(genl, INA_CMD_FLOW_SET, self->id[0]);
	mnl_attr_put(genl->request, INA_A_FLOW_ENDPOINTS, sizeof(endpoint),
		     &endpoint);
	mnl_attr_put(genl->request, INA_A_FLOW_ROUTE, sizeof(route), route);
	ASSERT_EQ(0, genl_call(genl));
	EXPECT_STREQ("", text_of(fd, INA_NO_SWITCH));
	ASSERT_EQ(0, genl_ask(genl, INA_CMD_FLOW_GET, self->id[0]));
	EXPECT_EQ(0, memcmp(route, genl_data(genl, INA_A_FLOW_ROUTE),
			    sizeof(route)));

	ASSERT_EQ(4, send(fd, &word, 4, 0));
	ASSERT_TRUE(events_of(udp, POLLIN, PATIENCE_MS));
	ASSERT_TRUE(ina_packet_intact(&packet,
				      recv(udp, &packet, sizeof(packet), 0)));
	EXPECT_EQ(INA_PKT_PROBE, packet.hdr.type);
	ASSERT_EQ(4, send(self->job.fd[1], &word, 4, 0));
	EXPECT_EQ(4, recv(fd, &word, 4, 0));
	EXPECT_EQ(2, word);
}

TEST_HARNESS_MAIN
