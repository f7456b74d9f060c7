// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The tuner, and what the plugin does with wrong calls and broken peers. On loopback. */
#include <dirent.h>
#include <kselftest_harness.h>
#include <nccl/tcp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/mman.h>

#include "loader.h"

#define ALGORITHMS 7
#define PROTOCOLS 3
#define KIB 1024UL
#define MIB (KIB * KIB)

#define EXPECT_WARNING(result, call, text)                     \
	do {                                                   \
		EXPECT_EQ(result, call);                       \
		EXPECT_NE(NULL, strstr(last_warning, text));   \
	} while (0)

static int load_on(const char *interfaces)
{
	setenv("NCCL_SOCKET_IFNAME", interfaces, 1);
	setenv("INA_AGENT", "/dev/null/none", 1);
	setenv("INA_SHM", "off", 1);
	return load_plugin(12);
}

static int open_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

/*
 * What NCCL runs, given a cost for each algorithm with the simple protocol. As 2.32
 * does, it takes the lowest cost of those that it offered, even a negative one.
 */
static int choice(int version, size_t hosts, int collective, size_t bytes,
		  const float *given)
{
	const void *symbol = plugin_symbol("Tuner", version);
	const struct nccl_tuner_v3 *v3 = symbol;
	const struct nccl_tuner_v4 *v4 = symbol;
	const struct nccl_tuner_v5 *v5 = symbol;
	float costs[ALGORITHMS][PROTOCOLS], least = 1e9;
	int channels = 0, best = -1;
	void *context;

	for (int i = 0; i < ALGORITHMS; i++) {
		costs[i][0] = costs[i][1] = NCCL_RULED_OUT;
		costs[i][NCCL_SIMPLE] = given[i] ?: NCCL_RULED_OUT;
	}
	if (version < 5)
		v4->init(8 * hosts, hosts, nccl_logs, &context);
	else
		v5->init(&context, 1, 8 * hosts, hosts, nccl_logs, NULL, NULL);
	if (version == 3)
		v3->choose(context, collective, bytes, 1, (float **)costs,
			   ALGORITHMS, PROTOCOLS, &channels);
	else
		(version == 4 ? v4->choose : v5->choose)(
			context, collective, bytes, 1, (float **)costs,
			ALGORITHMS, PROTOCOLS, 0, &channels);
	for (int i = 0; i < ALGORITHMS; i++) {
		if (!given[i] && costs[i][NCCL_SIMPLE] >= 0)
			return -1;
		if (given[i] && costs[i][NCCL_SIMPLE] < least) {
			least = costs[i][NCCL_SIMPLE];
			best = i;
		}
	}
	return best;
}

TEST(the_tuner_picks_collnet_only_where_it_saves_bytes)
{
	/* In the order of enum nccl_algorithm. 0: NCCL has ruled it out. */
	static const float dear[ALGORITHMS] = { 2, 1, 4, 3 };
	static const float cheap[ALGORITHMS] = { 4, 3, 2, 1 };
	static const float absent[ALGORITHMS] = { 2, 1 };
	static const float forced[ALGORITHMS] = { 0, 0, 0, 1 };
	static const float nvlink[ALGORITHMS] = { 3, 2, 0, 0, 1 };
	static const struct {
		size_t hosts, bytes;
		const float *costs;
		int collective, want;
	} cases[] = {
		{ 8, MIB, dear, NCCL_ALLREDUCE, NCCL_COLLNET_CHAIN },
		{ 3, 97 * KIB, dear, NCCL_ALLREDUCE, NCCL_COLLNET_CHAIN },
		{ 3, 96 * KIB, cheap, NCCL_ALLREDUCE, NCCL_RING },
		{ 256, 8, cheap, NCCL_ALLREDUCE, NCCL_RING },
		{ 2, MIB, cheap, NCCL_ALLREDUCE, NCCL_RING },
		{ 8, MIB, cheap, NCCL_ALLGATHER, NCCL_RING },
		{ 8, MIB, cheap, NCCL_REDUCE_SCATTER, NCCL_RING },
		{ 8, MIB, absent, NCCL_ALLREDUCE, NCCL_RING },
		{ 2, 8, forced, NCCL_ALLREDUCE, NCCL_COLLNET_CHAIN },
		{ 1, MIB, nvlink, NCCL_ALLREDUCE, NCCL_NVLINK_SHARP },
		{ 2, MIB, nvlink, NCCL_ALLREDUCE, NCCL_RING },
	};

	for (int version = 3; version <= 6; version++) {
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
			EXPECT_EQ(cases[i].want,
				  choice(version, cases[i].hosts,
					 cases[i].collective, cases[i].bytes,
					 cases[i].costs))
			TH_LOG("version %d, case %zu", version, i);
		}
	}
}

static int choice_v2(size_t bytes, int has_collnet)
{
	const struct nccl_tuner_v2 *tuner = plugin_symbol("Tuner", 2);
	int algorithm = -1, protocol = -1, channels = 0;
	void *context;

	tuner->init(8, 8, nccl_logs, &context);
	tuner->choose(context, NCCL_ALLREDUCE, bytes, has_collnet, 0, 1,
		      &algorithm, &protocol, &channels);
	return protocol == NCCL_SIMPLE ? algorithm : -1;
}

TEST(the_oldest_tuner_picks_collnet_or_nothing)
{
	unsetenv("NCCL_ALGO");
	EXPECT_EQ(NCCL_COLLNET_CHAIN, choice_v2(MIB, 1));
	EXPECT_EQ(-1, choice_v2(MIB, 0));
	EXPECT_EQ(-1, choice_v2(8, 1));
	setenv("NCCL_ALGO", "Ring", 1);
	EXPECT_EQ(-1, choice_v2(MIB, 1));
}

TEST(bad_settings_and_devices_are_named)
{
	struct nccl_device_v12 device;
	void *region;

	EXPECT_WARNING(NCCL_INVALID_USAGE, load_on("=l"), "\"=l\"");
	setenv("NCCL_SOCKET_NTHREADS", "many", 1);
	EXPECT_WARNING(NCCL_INVALID_USAGE, load_on("=lo"), "NTHREADS");
	unsetenv("NCCL_SOCKET_NTHREADS");
	ASSERT_EQ(0, load_on("=none,lo"));
	ASSERT_EQ(0, net.describe(0, &device));
	EXPECT_STREQ("lo", device.name);
	EXPECT_WARNING(NCCL_INVALID_ARGUMENT, net.describe(1, &device),
		       "no device 1");
	EXPECT_WARNING(NCCL_INVALID_ARGUMENT,
		       net.register_memory(NULL, &device, 1, 2, &region),
		       "host memory");
}

/* clang-format off */
FIXTURE(pair) {
	char handle[NCCL_HANDLE_BYTES];
	void *listener, *out, *in;
	int descriptors;
};

FIXTURE_VARIANT(pair) { const char *threads; };
FIXTURE_VARIANT_ADD(pair, inline) { "0" };
FIXTURE_VARIANT_ADD(pair, threads) { "2" };
/* clang-format on */

FIXTURE_SETUP(pair)
{
	setenv("NCCL_SOCKET_NTHREADS", variant->threads, 1);
	ASSERT_EQ(0, load_on("=lo"));
	self->descriptors = open_descriptors();
	ASSERT_EQ(0, net.listen(NULL, 0, self->handle, &self->listener));
}

FIXTURE_TEARDOWN(pair)
{
}

static int connect_pair(FIXTURE_DATA(pair) * self)
{
	int result = 0;

	while (!result && !self->out)
		result = net.connect(NULL, 0, self->handle, &self->out, NULL);
	while (!result && !self->in)
		result = net.accept(self->listener, &self->in, NULL);
	return result;
}

static int await(int (*test)(void *, int *, int *), void *request)
{
	int done = 0, result;

	while (!(result = test(request, &done, NULL)) && !done)
		usleep(200);
	return result;
}

static void *receive(void *comm, void *data, size_t bytes)
{
	void *request = NULL;

	net.recv(comm, 1, &data, &bytes, NULL, NULL, NULL, &request);
	return request;
}

static int call_listener(const char *given, size_t zeros)
{
	struct sockaddr_in name = { .sin_family = AF_INET,
				    .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	struct tcp_handle handle;
	char nothing[64] = {};

	memcpy(&handle, given, sizeof(handle));
	name.sin_port = handle.addr.port;
	if (connect(fd, (struct sockaddr *)&name, sizeof(name)) ||
	    write(fd, nothing, zeros) != (ssize_t)zeros)
		return -1;
	return fd;
}

TEST_F(pair, callers_without_the_secret_are_dropped)
{
	int silent = call_listener(self->handle, 0);
	int wrong = call_listener(self->handle, TCP_SECRET_BYTES + sizeof(u32));
	char got[8] = "";
	void *request;

	ASSERT_TRUE(silent >= 0 && wrong >= 0);
	ASSERT_EQ(0, connect_pair(self));
	ASSERT_EQ(0, net.send(self->out, "hello", 6, 0, NULL, NULL, &request));
	ASSERT_EQ(0, await(net.test, receive(self->in, got, sizeof(got))));
	EXPECT_STREQ("hello", got);
	net.close_listen(self->listener);
	net.close_send(self->out);
	net.close_recv(self->in);
	EXPECT_EQ(self->descriptors + 2, open_descriptors());
}

TEST_F(pair, a_peer_that_is_gone_or_of_another_version_is_refused)
{
	net.close_listen(self->listener);
	EXPECT_WARNING(NCCL_REMOTE_ERROR, connect_pair(self), "refused");
	self->handle[0]++;
	EXPECT_WARNING(NCCL_INVALID_USAGE, connect_pair(self), "version");
	EXPECT_EQ(self->descriptors, open_descriptors());
}

TEST_F(pair, a_message_that_is_too_long_is_not_stored)
{
	char got[8] = "";
	void *request;

	ASSERT_EQ(0, connect_pair(self));
	ASSERT_EQ(0, net.send(self->out, "hello", 6, 0, NULL, NULL, &request));
	EXPECT_WARNING(NCCL_INVALID_USAGE,
		       await(net.test, receive(self->in, got, 5)), "6 bytes");
	EXPECT_STREQ("", got);
}

TEST_F(pair, a_closed_peer_fails_what_waits_for_it)
{
	void *first;
	char got;

	ASSERT_EQ(0, connect_pair(self));
	first = receive(self->in, &got, 1);
	for (int i = 1; i < NCCL_REQUESTS; i++)
		ASSERT_NE(NULL, receive(self->in, &got, 1));
	EXPECT_EQ(NULL, receive(self->in, &got, 1));
	net.close_send(self->out);
	EXPECT_EQ(NCCL_REMOTE_ERROR, await(net.test, first));
}

TEST_F(pair, deregistered_memory_is_left_alone)
{
	void *region, *request, *sent;
	char got[8] = "";

	ASSERT_EQ(0, connect_pair(self));
	ASSERT_EQ(0, net.register_memory(self->in, got, 8, 1, &region));
	request = receive(self->in, got, sizeof(got));
	ASSERT_EQ(0, net.deregister_memory(self->in, region));
	ASSERT_EQ(0, net.send(self->out, "hello", 6, 0, NULL, NULL, &sent));
	EXPECT_NE(0, await(net.test, request));
	EXPECT_STREQ("", got);
}

static struct member {
	char handle[NCCL_HANDLE_BYTES];
	void *listener, *comm;
	int result;
} members[2];

static void *join(void *arg)
{
	void *handles[] = { members[0].handle, members[1].handle };
	struct member *member = arg;

	member->result = coll.connect(handles, 2, member - members,
				      member->listener, &member->comm);
	return NULL;
}

static int listen_both(void)
{
	return load_on("=lo") ?:
		       coll.listen(NULL, 0, members[0].handle, &members[0].listener) ?:
		       coll.listen(NULL, 0, members[1].handle,
				   &members[1].listener);
}

static int join_both(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, join, &members[1]);
	join(&members[0]);
	pthread_join(thread, NULL);
	return members[0].result ?: members[1].result;
}

static void *sum(int rank, float *values, size_t count)
{
	void *request = NULL;

	coll.allreduce(members[rank].comm, values, values + count, count,
		       NCCL_FLOAT32, NCCL_SUM, NULL, NULL, &request);
	return request;
}

TEST(a_failed_connect_leaves_no_socket)
{
	int descriptors = open_descriptors();

	ASSERT_EQ(0, listen_both());
	members[1].handle[0]++;
	join(&members[1]);
	EXPECT_WARNING(NCCL_SYSTEM_ERROR, members[1].result,
		       "rank 1 has another");
	members[1].handle[0]--;
	setenv("INA_TIMEOUT", "0.1", 1);
	join(&members[0]);
	EXPECT_WARNING(NCCL_SYSTEM_ERROR, members[0].result, "rank 1 has not");
	EXPECT_EQ(descriptors, open_descriptors());
}

TEST(wrong_collectives_are_refused)
{
	float values[2][4] = {};
	struct nccl_part_v9 part = { NULL, values, 8 };
	void *comm, *request;

	ASSERT_EQ(0, listen_both() ?: join_both());
	comm = members[0].comm;
	EXPECT_WARNING(NCCL_INVALID_ARGUMENT,
		       coll.allreduce(comm, values, values, 1, NCCL_INT8,
				      NCCL_SUM, NULL, NULL, &request),
		       "type 0");
	EXPECT_WARNING(NCCL_INVALID_ARGUMENT,
		       coll.allgather(comm, values, 1, &part, 4, 4, 8, NULL,
				      &request),
		       "no window");
	request = sum(0, values[0], 1);
	sum(1, values[1], 2);
	EXPECT_WARNING(NCCL_INVALID_USAGE, await(coll.test, request), "failed");
}

TEST(stale_padding_does_not_change_a_sum)
{
	float values[2][4] = { { 1e-20F, 1e20F }, { 1e-20F, 1e20F } };
	void *request;

	setenv("INA_FLOATS", "fixed", 1);
	ASSERT_EQ(0, listen_both() ?: join_both());
	request = sum(0, values[0], 2);
	ASSERT_EQ(0, await(coll.test, sum(1, values[1], 2)));
	ASSERT_EQ(0, await(coll.test, request));
	EXPECT_TRUE(values[0][2] == 2e-20F);
}

/* As in ncclCommAbort(). */
TEST(deregistering_a_buffer_in_use_ends_the_job)
{
	float *values = mmap(NULL, 2 * MIB, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	float *others = calloc(2, MIB), unused;
	void *region, *idle, *request, *comm;
	int done;

	ASSERT_EQ(0, listen_both() ?: join_both());
	comm = members[0].comm;
	ASSERT_EQ(0, coll.register_memory(comm, values, 2 * MIB, 1, &region));
	ASSERT_EQ(0, coll.register_memory(comm, &unused, 4, 1, &idle));
	request = sum(0, values, MIB / 4);
	ASSERT_EQ(0, coll.deregister_memory(comm, idle));
	EXPECT_EQ(0, coll.test(request, &done, NULL));
	ASSERT_EQ(0, coll.deregister_memory(comm, region));
	munmap(values, 2 * MIB);
	EXPECT_NE(0, coll.test(request, &done, NULL));
	EXPECT_WARNING(NCCL_REMOTE_ERROR,
		       await(coll.test, sum(1, others, MIB / 4)), "aborted");
	EXPECT_EQ(0, coll.close(comm));
}

TEST_HARNESS_MAIN
