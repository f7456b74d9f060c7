// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Listing flows, administrators' jobs, and who may do what. */
#include <kselftest_harness.h>
#include <sched.h>

#include <core/transfer/flow.h>

#include "genl.h"

FIXTURE(netlink)
{
	struct job job;
	struct genl genl;
};

FIXTURE_SETUP(netlink)
{
	job_init(&self->job, 2, "127.0.0.1");
	genl_open(&self->genl);
}

FIXTURE_TEARDOWN(netlink)
{
}

static int job_new(struct genl *genl, const struct job *job, uid_t uid)
{
	genl_describe_job(genl, job, uid);
	return genl_call(genl);
}

static int job_tune(struct genl *genl, u32 id, const char *name, u32 value)
{
	genl_begin(genl, INA_CMD_JOB_SET, id);
	genl_put_tunable(genl, INA_A_JOB_TUNABLE, name, value);
	return genl_call(genl);
}

TEST_F(netlink, a_dump_of_many_flows)
{
	struct genl *genl = &self->genl, elsewhere;
	const struct ina_addr *peers;
	struct ina_info info;

	self->job.job.size = JOB_RANKS;
	job_open(&self->job);
	info = info_of(self->job.fd[JOB_RANKS - 1]);
	ASSERT_EQ(0, genl_dump(genl, INA_CMD_FLOW_GET));
	EXPECT_EQ(JOB_RANKS, genl->replies);
	ASSERT_EQ(0, genl_ask(genl, INA_CMD_FLOW_GET,
			      genl_u32(genl, INA_A_FLOW_ID)));
	EXPECT_EQ(self->job.id, genl_u32(genl, INA_A_FLOW_JOB));
	EXPECT_EQ(JOB_RANKS - 1, genl_u32(genl, INA_A_FLOW_RANK));
	EXPECT_EQ(JOB_RANKS, genl_u32(genl, INA_A_FLOW_SIZE));
	EXPECT_EQ(getpid(), genl_u32(genl, INA_A_FLOW_PID));
	EXPECT_EQ(INA_STATE_OPEN, genl_u32(genl, INA_A_FLOW_STATE));
	EXPECT_EQ(INA_FLOW_LAYOUT, genl_u32(genl, INA_A_FLOW_LAYOUT));
	EXPECT_EQ(PATIENCE_MS,
		  genl_tunable(genl, INA_A_FLOW_TUNABLE, "timeout_ms"));
	peers = genl_data(genl, INA_A_FLOW_PEERS);
	EXPECT_EQ(0,
		  memcmp(&peers[JOB_RANKS - 1], &info.local, sizeof(*peers)));
	EXPECT_EQ(0, memcmp(genl_data(genl, INA_A_FLOW_LOCAL), &info.local,
			    sizeof(*peers)));

	enter_namespace();
	genl_open(&elsewhere);
	EXPECT_EQ(0, genl_dump(&elsewhere, INA_CMD_FLOW_GET));
	EXPECT_EQ(0, elsewhere.replies);
	EXPECT_EQ(ENOENT, genl_ask(&elsewhere, INA_CMD_FLOW_SET,
				   genl_u32(genl, INA_A_FLOW_ID)));
	EXPECT_EQ(ENOENT, job_tune(&elsewhere, self->job.id, "window_max", 20));
	job_close(&self->job);
	EXPECT_TRUE(eventually(!genl_dump(genl, INA_CMD_FLOW_GET) &&
			       !genl->replies));
}

TEST_F(netlink, users_see_their_own_and_change_nothing)
{
	struct genl *genl = &self->genl;
	u32 id;

	ASSERT_EQ(0, job_new(genl, &self->job, USER));
	become(USER);
	job_open(&self->job);
	ASSERT_EQ(0, genl_dump(genl, INA_CMD_FLOW_GET));
	EXPECT_EQ(2, genl->replies);
	EXPECT_EQ(USER, genl_u32(genl, INA_A_FLOW_UID));
	EXPECT_EQ(NULL, genl->attr[INA_A_FLOW_TERMS]);
	EXPECT_EQ(NULL, genl->attr[INA_A_FLOW_PEERS]);
	id = genl_u32(genl, INA_A_FLOW_ID);
	EXPECT_EQ(0, genl_ask(genl, INA_CMD_JOB_GET, self->job.id));
	EXPECT_EQ(EPERM, genl_ask(genl, INA_CMD_FLOW_SET, id));
	EXPECT_EQ(EPERM, job_new(genl, &self->job, USER));
	EXPECT_EQ(EPERM, job_tune(genl, self->job.id, "window_max", 20));
	EXPECT_EQ(EPERM, genl_ask(genl, INA_CMD_JOB_DEL, self->job.id));
	EXPECT_ERRNO(EPERM, genl_listen(genl, genl->flows_group));

	become(OTHER_USER);
	EXPECT_EQ(ENOENT, genl_ask(genl, INA_CMD_FLOW_GET, id));
	EXPECT_EQ(ENOENT, genl_ask(genl, INA_CMD_JOB_GET, self->job.id));
	EXPECT_EQ(0, genl_dump(genl, INA_CMD_FLOW_GET) || genl->replies);
	EXPECT_EQ(0, genl_dump(genl, INA_CMD_JOB_GET) || genl->replies);
	EXPECT_ERRNO(EACCES,
		     job_connect(&self->job, job_socket(&self->job), 1));
}

TEST(root_of_a_user_namespace_offers_no_memory)
{
	struct genl genl;

	ASSERT_EQ(0, unshare(CLONE_NEWUSER | CLONE_NEWNET));
	genl_open(&genl);
	EXPECT_EQ(EPERM, genl_ask(&genl, INA_CMD_FLOW_SET, 1));
}

/* As a set-uid program would, whose output somebody had made that socket. */
TEST_F(netlink, a_bare_write_shows_nothing_to_the_sockets_opener)
{
	struct nlmsghdr *request, *reply;
	struct genl genl;
	u32 id;
	int fd;

	job_open(&self->job);
	ASSERT_EQ(0, genl_dump(&self->genl, INA_CMD_FLOW_GET));
	id = genl_u32(&self->genl, INA_A_FLOW_ID);
	become(USER);
	genl_open(&genl);
	become(0);
	fd = mnl_socket_get_fd(genl.socket);
	request = genl_begin(&genl, INA_CMD_FLOW_GET, id);
	reply = (struct nlmsghdr *)genl.reply;
	ASSERT_LT(0, write(fd, request, request->nlmsg_len));
	ASSERT_LT(0, read(fd, reply, GENL_BYTES));
	ASSERT_EQ(NLMSG_ERROR, reply->nlmsg_type);
	EXPECT_EQ(-ENOENT, *(int *)mnl_nlmsg_get_payload(reply));
}

TEST_F(netlink, an_administrators_job)
{
	struct ina_addr endpoint = address("127.0.0.1", 23000);
	struct job *job = &self->job, only_id = { .id = job->id };
	struct genl *genl = &self->genl, listener;
	u32 capacity = 1000;

	genl_open(&listener);
	ASSERT_EQ(0, genl_listen(&listener, listener.jobs_group));
	job->job.mtu = 1500;
	ASSERT_EQ(0, job_new(genl, job, USER));
	EXPECT_EQ(job->id, genl_event(&listener, INA_CMD_JOB_NEW_NTF));
	EXPECT_EQ(EEXIST, job_new(genl, job, USER));
	genl_begin(genl, INA_CMD_JOB_SET, job->id);
	mnl_attr_put(genl->request, INA_A_JOB_ENDPOINTS, sizeof(endpoint),
		     &endpoint);
	mnl_attr_put_u32(genl->request, INA_A_JOB_CAPACITIES, capacity);
	ASSERT_EQ(0, genl_call(genl));
	ASSERT_EQ(0, job_tune(genl, job->id, "window_max", 9));
	ASSERT_EQ(0, genl_dump(genl, INA_CMD_JOB_GET));
	EXPECT_EQ(1, genl->replies);
	EXPECT_EQ(USER, genl_u32(genl, INA_A_JOB_UID));
	EXPECT_EQ(capacity, genl_u32(genl, INA_A_JOB_CAPACITIES));
	EXPECT_EQ(9, genl_tunable(genl, INA_A_JOB_TUNABLE, "window_max"));
	EXPECT_EQ(NULL, genl->attr[INA_A_JOB_KEY]);

	become(OTHER_USER);
	EXPECT_ERRNO(EACCES, job_connect(&only_id, job_socket(&only_id), 0));
	become(USER);
	for (u32 rank = 0; rank < 2; rank++)
		job->fd[rank] = job_begin(&only_id, rank);
	job_await_all(job);
	EXPECT_EQ(1408, info_of(job->fd[1]).payload_bytes);
	EXPECT_EQ(9, info_of(job->fd[1]).link_window);
	EXPECT_EQ(1, info_of(job->fd[1]).endpoints);

	become(0);
	ASSERT_EQ(0, genl_ask(genl, INA_CMD_JOB_DEL, job->id));
	for (int set = 0; set < 2; set++)
		EXPECT_EQ(job->id, genl_event(&listener, INA_CMD_JOB_NEW_NTF));
	EXPECT_EQ(job->id, genl_event(&listener, INA_CMD_JOB_DEL_NTF));
	EXPECT_EQ(ENOENT, genl_ask(genl, INA_CMD_JOB_DEL, job->id));
	EXPECT_ERRNO(ENOENT, job_connect(&only_id, job_socket(&only_id), 0));
	EXPECT_TRUE(job_sums(job, 10000));
}

TEST_F(netlink, tuning_a_running_job)
{
	struct genl *genl = &self->genl;

	job_open(&self->job);
	ASSERT_EQ(0, job_tune(genl, self->job.id, "window_max", 11));
	EXPECT_EQ(11, info_of(self->job.fd[0]).link_window);
	EXPECT_EQ(11, info_of(self->job.fd[1]).link_window);
	EXPECT_EQ(EINVAL, job_tune(genl, self->job.id, "window_min", 12));
	EXPECT_TEXT("above window_max", genl->why);
	EXPECT_EQ(EINVAL, job_tune(genl, self->job.id, "window_max", 1025));
	EXPECT_TEXT("out of range", genl->why);
	EXPECT_EQ(EINVAL, job_tune(genl, self->job.id, "window", 1));
	EXPECT_TEXT("no such tunable", genl->why);
	EXPECT_EQ(EINVAL, job_tune(genl, self->job.id, "ring_bytes", 1 << 20));
	EXPECT_TEXT("only in /sys", genl->why);
	EXPECT_EQ(ENOENT, job_tune(genl, self->job.id + 1, "window_max", 11));
	EXPECT_TEXT("no such job", genl->why);
	EXPECT_TRUE(job_sums(&self->job, 10000));
}

TEST_F(netlink, bad_requests_say_why)
{
	struct ina_addr endpoint[2] = { address("127.0.0.1", 23000) };
	u8 route[INA_COLUMNS_MAX] = { 2 };
	const u32 zero[2] = {};
	const struct {
		size_t endpoints;
		u16 type;
		const void *data;
		size_t len;
		const char *why;
	} bad[] = {
		{ 19, INA_A_JOB_CAPACITIES, zero, 4, "not an array" },
		{ 40, INA_A_JOB_CAPACITIES, zero, 8, "address and port" },
		{ 20, INA_A_JOB_CAPACITIES, zero, 8, "one capacity for each" },
		{ 20, INA_A_JOB_CAPACITIES, zero, 4, "a capacity is" },
		{ 20, INA_A_JOB_ROUTE, route, sizeof(route), "not given" },
		{ 20, INA_A_JOB_ROUTE, route, 255, "range" },
		{ 20, INA_A_JOB_MTU, zero, 4, "attribute" },
	};
	struct genl *genl = &self->genl;

	ASSERT_EQ(0, job_new(genl, &self->job, USER));
	for (u32 i = 0; i < ARRAY_SIZE(bad); i++) {
		genl_begin(genl, INA_CMD_JOB_SET, self->job.id);
		mnl_attr_put(genl->request, INA_A_JOB_ENDPOINTS,
			     bad[i].endpoints, endpoint);
		mnl_attr_put(genl->request, bad[i].type, bad[i].len,
			     bad[i].data);
		EXPECT_NE(0, genl_call(genl));
		EXPECT_TEXT(bad[i].why, genl->why);
	}
	EXPECT_EQ(EINVAL, genl_ask(genl, INA_CMD_JOB_NEW, 1));
	EXPECT_TEXT("a job needs", genl->why);
	EXPECT_EQ(EINVAL, job_new(genl, &self->job, -1));
	self->job.job.mtu = 100;
	EXPECT_EQ(EINVAL, job_new(genl, &self->job, USER));
	EXPECT_TEXT("MTU", genl->why);
	self->job.job.size = INA_RANKS_MAX + 1;
	EXPECT_EQ(ERANGE, job_new(genl, &self->job, USER));
}

TEST_HARNESS_MAIN
