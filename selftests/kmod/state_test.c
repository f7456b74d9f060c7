// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A seeded fuzzer writes to the state that flows share with XDP, without its
 * lock and in mid-transfer. The flows may fail. The kernel must not warn, every
 * packet must have the job's token and one of its addresses, and the flows must
 * end once they are closed. selftests/fuzz/state_fuzz.c goes deeper in the core.
 */
#include <kselftest_harness.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include <core/transfer/message.h>

#include "genl.h"
#include "traffic.h"

#define RANKS 3
#define ENDPOINT_PORT 23000
#define CALLS 25 /* rounds of them, for each job */
#define LONG 3000

FIXTURE(state)
{
	struct ina_tunables saved;
	struct job job;
	struct genl genl, listener;
	struct ina_memory *memory[RANKS];
	u32 id[RANKS];
	u16 port[RANKS];
	u64 token, random, writer_random;
	int capture;
	atomic_bool stop;
	atomic_uint writes;
	u32 packets, strays, failed;
};

FIXTURE_SETUP(state)
{
	int room = 16 << 20;

	tunables_save(&self->saved);
	must(!tunable_write("linger_ms", "10"));
	job_init(&self->job, RANKS, "127.0.0.1");
	set_loopback_mtu(1500);
	genl_open(&self->genl);
	genl_open(&self->listener);
	must(!genl_listen(&self->listener, self->listener.flows_group));
	self->capture = socket(AF_PACKET, SOCK_DGRAM, htons(ETH_P_ALL));
	must(!setsockopt(self->capture, SOL_SOCKET, SO_RCVBUFFORCE, &room,
			 sizeof(room)));
	self->random = seed_of(0);
	self->writer_random = seed_of(1);
}

FIXTURE_TEARDOWN_PARENT(state)
{
	tunables_restore(&self->saved);
}

/* Nothing listens at the endpoint. */
static void give_endpoint(FIXTURE_DATA(state) * self)
{
	struct ina_addr endpoint = address("127.0.0.1", ENDPOINT_PORT);
	struct nlmsghdr *request =
		genl_begin(&self->genl, INA_CMD_JOB_SET, self->job.id);
	u8 route[INA_COLUMNS_MAX] = { 1, 0, 1 };

	mnl_attr_put(request, INA_A_JOB_ENDPOINTS, sizeof(endpoint), &endpoint);
	mnl_attr_put(request, INA_A_JOB_ROUTE, sizeof(route), route);
	/* Every flow may have ended. */
	genl_call(&self->genl);
}

static void open_shared(FIXTURE_DATA(state) * self)
{
	job_begin_all(&self->job);
	genl_await_flows(&self->listener, &self->genl, self->id, RANKS);
	for (u32 rank = 0; rank < RANKS; rank++) {
		self->memory[rank] = map_memory();
		mnl_attr_put_u64(genl_begin(&self->genl, INA_CMD_FLOW_SET,
					    self->id[rank]),
				 INA_A_FLOW_MEMORY,
				 (unsigned long)self->memory[rank]);
		must(!genl_call(&self->genl));
		self->port[rank] = info_of(self->job.fd[rank]).local.port;
	}
	job_await_all(&self->job);
	self->token = self->memory[0]->flow.params.token;
}

static void *within(void *start, size_t bytes, u64 *random)
{
	return start + draw(random, bytes);
}

/* Most of a flow is tables, of which only the parts in use are worth a write. */
static void *pick_place(struct ina_flow *flow, u64 *random)
{
	u32 seq = flow->una + draw(random, 8);

#define WITHIN(object) within(&(object), sizeof(object), random)
	switch (draw(random, 12)) {
	case 0:
		return within(&flow->params,
			      offsetof(struct ina_params, reserved), random);
	case 1:
		return WITHIN(*ina_message_of(flow, seq));
	case 2:
		return WITHIN(*ina_fragment(flow, seq));
	case 3:
		return WITHIN(*ina_wrap(flow->entry, seq));
	case 4:
		return within(&flow->stage, 64, random);
	case 5:
		return within(draw(random, 2) ? &flow->repairs : &flow->replies,
			      32, random);
	case 6:
		return WITHIN(flow->control);
	case 7:
		return within(&flow->shares, offsetof(struct ina_shares, next),
			      random);
	case 8:
		return within(&flow->state, offsetof(struct ina_flow, newest),
			      random);
	case 9:
		return within(&flow->ring_bytes, 8, random);
	default:
		return within(&flow->others,
			      offsetof(struct ina_flow, params) -
				      offsetof(struct ina_flow, others),
			      random);
	}
}

/* Most writes are soon undone, so that a flow lives to meet more of them. */
static void *write_to_flows(void *arg)
{
	FIXTURE_DATA(state) *self = arg;
	u64 *random = &self->writer_random;

	while (!self->stop) {
		void *at = pick_place(&self->memory[draw(random, RANKS)]->flow,
				      random);
		u32 size = 1 << draw(random, 3), old = 0;
		u32 values[] = { 0, ~0U, draw(random, 64), draw(random, ~0U) };

		at -= (unsigned long)at % size;
		memcpy(&old, at, size);
		memcpy(at, &values[draw(random, 4)], size);
		self->writes++;
		usleep(draw(random, 500));
		if (draw(random, 4))
			memcpy(at, &old, size);
	}
	return NULL;
}

static void check_packets(FIXTURE_DATA(state) * self)
{
	struct {
		struct iphdr ip;
		struct udphdr udp;
		struct ina_hdr hdr;
	} __attribute__((packed)) seen;
	struct sockaddr_ll link;
	socklen_t length = sizeof(link);

	while (recvfrom(self->capture, &seen, sizeof(seen), MSG_DONTWAIT,
			(struct sockaddr *)&link, &length) > 0) {
		bool known = seen.udp.dest == htons(ENDPOINT_PORT);

		/* The copy that arrives may do so after its job has ended. */
		if (link.sll_pkttype != PACKET_OUTGOING ||
		    seen.ip.protocol != IPPROTO_UDP ||
		    ina_is_handshake(seen.hdr.type))
			continue;
		for (u32 rank = 0; rank < RANKS; rank++)
			known |= seen.udp.dest == self->port[rank];
		self->packets++;
		self->strays += !known || seen.hdr.token != self->token ||
				seen.ip.daddr != htonl(INADDR_LOOPBACK);
	}
}

/* Any of these may fail. */
static void make_calls(FIXTURE_DATA(state) * self)
{
	static u8 data[INA_RING_MIN];
	u64 *random = &self->random;
	u32 bytes = draw(random, 200) * RANKS * INA_BLOCK_ALIGN;
	struct ina_message message = { .width = 4,
				       .kind = draw(random, 8) % 5,
				       .type = draw(random, 2) };

	for (u32 rank = 0; rank < RANKS; rank++) {
		memset(data, 0x3c, bytes);
		send_message(self->job.fd[rank], data, bytes, &message,
			     MSG_DONTWAIT | MSG_NOSIGNAL);
	}
	for (u32 rank = 0; rank < RANKS; rank++) {
		events_of(self->job.fd[rank], POLLIN, 1);
		recv(self->job.fd[rank], data, sizeof(data), MSG_DONTWAIT);
	}
	if (!draw(random, 8))
		give_endpoint(self);
	genl_ask(&self->genl, INA_CMD_FLOW_GET, self->id[draw(random, RANKS)]);
	check_packets(self);
}

static void close_and_await_the_end(FIXTURE_DATA(state) * self)
{
	job_close(&self->job);
	for (u32 rank = 0; rank < RANKS; rank++)
		genl_event(&self->listener, INA_CMD_FLOW_DEL_NTF);
	check_packets(self);
}

TEST_F_TIMEOUT(state, is_fuzzed, LONG)
{
	for (u32 i = 0; i < rounds(2); i++) {
		pthread_t writer;

		open_shared(self);
		self->stop = false;
		ASSERT_EQ(0,
			  pthread_create(&writer, NULL, write_to_flows, self));
		for (u32 call = 0; call < CALLS || !self->writes; call++)
			make_calls(self);
		for (u32 rank = 0; rank < RANKS; rank++)
			self->failed += info_of(self->job.fd[rank]).state ==
					INA_STATE_FAILED;
		close_and_await_the_end(self);
		self->stop = true;
		ASSERT_EQ(0, pthread_join(writer, NULL));
		for (u32 rank = 0; rank < RANKS; rank++)
			munmap(self->memory[rank], sizeof(struct ina_memory));
	}
	TH_LOG("%u writes, %u packets, %u of %u flows failed",
	       (u32)self->writes, self->packets, self->failed,
	       rounds(2) * RANKS);
	EXPECT_LT(0, self->packets);
	EXPECT_EQ(0, self->strays);
	EXPECT_TRUE(eventually(module_unused()));
}

TEST_F(state, cannot_change_the_token_or_keep_a_flow)
{
	struct ina_flow *flow;

	open_shared(self);
	flow = &self->memory[1]->flow;
	flow->params.token++;
	EXPECT_TRUE(job_sums(&self->job, 10000));
	/* It would call, for 49 days, a rank that is not there. */
	flow->tune.linger_ms = ~0U;
	ina_ranks_add(&flow->others, RANKS);
	close_and_await_the_end(self);
	EXPECT_EQ(0, self->strays);
}

TEST_F(state, that_is_impossible_ends_the_flow)
{
	u32 word = 1;

	open_shared(self);
	self->memory[0]->flow.params.payload = 0;
	/* This fails too if a timer has looked first. */
	send(self->job.fd[0], &word, sizeof(word), 0);
	EXPECT_ERRNO(EIO, recv(self->job.fd[0], &word, sizeof(word), 0));
	EXPECT_TEXT("overwritten", text_of(self->job.fd[0], INA_ERROR));
}

TEST_HARNESS_MAIN
