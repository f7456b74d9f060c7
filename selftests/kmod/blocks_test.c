// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The module sends each block as one GSO batch. A real rank 0 sizes blocks by
 * the machine's speed, so here the test is rank 0, and asks for the largest.
 */
#include <kselftest_harness.h>
#include <linux/perf_event.h>
#include <netinet/udp.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <core/owner/host.h>

#include "genl.h"
#include "util/clock.h"

#define PAYLOAD 1376
#define DATAGRAM (sizeof(struct ina_hdr) + PAYLOAD)
#define BLOCK 45 /* fragments: as many as 65000 bytes hold */
#define BLOCKS 16 /* half of them are rank 0's to reduce */
#define WORDS (BLOCKS * BLOCK * PAYLOAD / 4)
#define LARGE (4 * WORDS)
#define CPUS_MAX 64

FIXTURE(root)
{
	struct job job;
	struct ina_host host;
	int udp;
	u32 batches, whole_blocks; /* of first contributions, as they came */
	u64 bytes_in, batches_in, bytes_out, batches_out; /* the module's */
	/* What rank 0 is about to send as one batch. */
	u64 out[65536 / 8];
	u32 out_size;
	struct ina_addr out_to;
};

FIXTURE_VARIANT(root)
{
	const char *ip;
	const char *lookup; /* the tracepoint of a route lookup */
};

FIXTURE_VARIANT_ADD(root, ipv4){ "127.0.0.1", "fib/fib_table_lookup" };
FIXTURE_VARIANT_ADD(root, ipv6){ "::1", "fib6/fib6_table_lookup" };

FIXTURE_SETUP(root)
{
	struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	struct ina_handshake *hs = &self->host.hs;
	int on = 1, room = 8 << 20, segment = DATAGRAM;

	job_init(&self->job, 2, variant->ip);
	set_loopback_mtu(1500);
	self->job.ring = 4 << 20;
	self->udp = udp_socket(variant->ip, ROOT_PORT);
	must(!setsockopt(self->udp, SOL_UDP, UDP_GRO, &on, sizeof(on)));
	must(!setsockopt(self->udp, SOL_SOCKET, SO_RCVBUFFORCE, &room,
			 sizeof(room)));
	must(!setsockopt(self->udp, SOL_UDP, UDP_SEGMENT, &segment,
			 sizeof(segment)));
	tune.window_init = INA_WINDOW_MAX;
	tune.rto_min_us = 1000000;
	hs->job = self->job.job;
	hs->id = self->job.id;
	hs->payload = PAYLOAD;
	hs->nonce = 1;
	hs->token = 2;
	ina_host_connect(&self->host, &tune, ina_now_ns());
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
	self->bytes_out += size;
	self->batches_out++;
	memcpy(from.ip, &source.sin6_addr, sizeof(from.ip));
	from.port = source.sin6_port;
	segment = first->type == INA_PKT_QUERY ||
				  first->type == INA_PKT_STATUS ?
			  sizeof(*first) :
			  DATAGRAM;
	for (ssize_t at = 0; at < size; at += segment)
		ina_host_input(&self->host, (void *)data + at,
			       ina_min((size_t)(size - at), segment), &from,
			       false, ina_now_ns());
	if (first->type != INA_PKT_CONTRIBUTION || first->flags & INA_F_REPEAT)
		return;
	self->batches++;
	self->whole_blocks += size == BLOCK * DATAGRAM &&
			      first->seq % BLOCK == 0 &&
			      last->seq == first->seq + BLOCK - 1;
}

static void flush(FIXTURE_DATA(root) * self)
{
	if (self->out_size)
		udp_send(self->udp, &self->out_to, self->out, self->out_size);
	self->bytes_in += self->out_size;
	self->batches_in += !!self->out_size;
	self->out_size = 0;
}

/* A batch ends with a datagram that is short, or when it is a block. */
static void put(FIXTURE_DATA(root) * self, const struct ina_packet *packet,
		u32 size, const struct ina_addr *to)
{
	memcpy((u8 *)self->out + self->out_size, packet, size);
	self->out_size += size;
	self->out_to = *to;
	if (size < DATAGRAM || self->out_size == BLOCK * DATAGRAM ||
	    !ina_is_transfer(packet->hdr.type))
		flush(self);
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
	/* The params are changed once they are made, and before they are sent. */
	if (!host->memory)
		ina_handshake_tick(&host->hs, ina_now_ns());
	if (host->hs.agreed && !host->memory) {
		host->hs.params.blocks.fragments = BLOCK;
		ina_host_start(host, &memory, self->job.ring, ina_now_ns());
	}
	while ((size = ina_host_output(host, &packet, &to, ina_now_ns())))
		put(self, &packet, size, &to);
	flush(self);
	return true;
}

/* Begins rank 1 with a window of so many @fragments, and returns its socket. */
static int open_rank(FIXTURE_DATA(root) * self, u32 fragments)
{
	int fd = job_begin(&self->job, 1);
	struct genl genl;

	genl_open(&genl);
	genl_begin(&genl, INA_CMD_JOB_SET, self->job.id);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "window_init",
			 INA_WINDOW_MAX);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "window_min", fragments);
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "window_max", fragments);
	/* A slow guest is not to add queries to what is counted. */
	genl_put_tunable(&genl, INA_A_JOB_TUNABLE, "rto_min_us", 1000000);
	must(!genl_call(&genl));
	must(eventually(step(self) &&
			ina_host_state(&self->host) == INA_STATE_OPEN &&
			info_of(fd).state == INA_STATE_OPEN));
	return fd;
}

TEST_F(root, a_large_message_leaves_in_whole_blocks)
{
	const struct ina_message message = { .bytes = 4 * WORDS, .width = 4 };
	struct ina_host *host = &self->host;
	/* The window holds the message, so that it splits no block. */
	int fd = open_rank(self, INA_WINDOW_MAX);
	static u32 word[WORDS];

	for (u32 i = 0; i < WORDS; i++) {
		word[i] = i;
		((u32 *)host->memory->ring)[i] = 2 * i;
	}
	ASSERT_EQ(sizeof(word), send(fd, word, sizeof(word), 0));
	ASSERT_TRUE(eventually(step(self) && self->batches >= BLOCKS / 2));
	EXPECT_EQ(BLOCKS / 2, self->whole_blocks);

	ASSERT_EQ(0, ina_host_post(host, &message, NULL, ina_now_ns()));
	ASSERT_TRUE(eventually(step(self) && events_of(fd, POLLIN, 0)));
	ASSERT_EQ(sizeof(word), recv(fd, word, sizeof(word), 0));
	for (u32 i = 0; i < WORDS; i++)
		ASSERT_EQ(3 * i, word[i]);
	EXPECT_EQ(BLOCKS / 2, self->batches);
}

/* The hits of a tracepoint, on all CPUs. */
struct counter {
	int fd[CPUS_MAX], cpus;
};

/* Counts those whose @field has @value. */
static void counter_start(struct counter *counter, const char *event,
			  const char *field, u32 value)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = sizeof(attr) };
	char path[128], filter[64];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", event);
	file = fopen(path, "re");
	must(file && fscanf(file, "%llu", &attr.config) == 1);
	fclose(file);
	snprintf(filter, sizeof(filter), "%s == %u", field, value);
	counter->cpus = ina_min(sysconf(_SC_NPROCESSORS_ONLN), CPUS_MAX);
	for (int cpu = 0; cpu < counter->cpus; cpu++) {
		counter->fd[cpu] =
			syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
		must(!ioctl(counter->fd[cpu], PERF_EVENT_IOC_SET_FILTER,
			    filter));
	}
}

static u64 counter_read(const struct counter *counter)
{
	u64 total = 0, hits;

	for (int cpu = 0; cpu < counter->cpus; cpu++) {
		must(read(counter->fd[cpu], &hits, sizeof(hits)) > 0);
		total += hits;
	}
	return total;
}

static bool sums_a_large_message(FIXTURE_DATA(root) * self, int fd)
{
	const struct ina_message message = { .bytes = 4 * LARGE, .width = 4 };
	struct ina_host *host = &self->host;
	static u32 word[LARGE];
	bool right = true;

	for (u32 i = 0; i < LARGE; i++) {
		word[i] = i;
		((u32 *)host->memory->ring)[i] = 2 * i;
	}
	must(!ina_host_post(host, &message, NULL, ina_now_ns()));
	must(send(fd, word, sizeof(word), 0) == sizeof(word));
	must(eventually(step(self) && !ina_flow_busy(&host->memory->flow)));
	must(eventually(step(self) && events_of(fd, POLLIN, 1000)));
	must(recv(fd, word, sizeof(word), 0) == sizeof(word));
	for (u32 i = 0; i < LARGE; i++)
		right &= word[i] == 3 * i;
	return right;
}

TEST_F(root, each_lock_and_each_trip_has_32_kib)
{
	/* A larger window would be paced, by a timer. */
	int fd = open_rank(self, 6 * BLOCK);
	struct ina_tunables tune = self->host.tune;
	struct counter locks, lookups;
	struct genl genl;
	u64 bytes;

	tune.window_min = 6 * BLOCK;
	tune.window_max = 6 * BLOCK;
	ina_host_tune(&self->host, &tune);
	/* So is a flow's first round. */
	ASSERT_TRUE(sums_a_large_message(self, fd));
	self->bytes_in = 0;
	self->batches_in = 0;
	self->bytes_out = 0;
	self->batches_out = 0;
	genl_open(&genl);
	ASSERT_EQ(0, genl_dump(&genl, INA_CMD_FLOW_GET));
	counter_start(&locks, "ina/ina_lock", "flow",
		      genl_u32(&genl, INA_A_FLOW_ID));
	counter_start(&lookups, variant->lookup, "sport",
		      ntohs(info_of(fd).local.port));
	ASSERT_TRUE(sums_a_large_message(self, fd));
	bytes = self->bytes_in + self->bytes_out;
	TH_LOG("in: %llu bytes, %llu trips; out: %llu bytes, %llu trips; %llu locks; %llu route lookups",
	       self->bytes_in, self->batches_in, self->bytes_out,
	       self->batches_out, counter_read(&locks), counter_read(&lookups));
	EXPECT_LE(32 << 10, self->bytes_in / self->batches_in);
	EXPECT_LE(32 << 10, self->bytes_out / self->batches_out);
	EXPECT_LE(32 << 10, bytes / counter_read(&locks));
	EXPECT_GT(self->batches_out / 2, counter_read(&lookups));
}

TEST_HARNESS_MAIN
