// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A job's weight, quota and highest priority, by netlink. */
#include <kselftest_harness.h>

#include <core/switch/switch.h>

#include "genl.h"

#define NO_USER ((uid_t)-1)

FIXTURE(tenancy)
{
	struct job job;
	struct genl genl;
};

FIXTURE_SETUP(tenancy)
{
	job_init(&self->job, 2, "127.0.0.1");
	genl_open(&self->genl);
}

FIXTURE_TEARDOWN(tenancy)
{
}

static int call_with(struct genl *genl, u16 type, u32 value)
{
	struct nlattr *nest =
		mnl_attr_nest_start(genl->request, INA_A_JOB_TENANCY);

	mnl_attr_put(genl->request, type,
		     type == INA_A_TENANCY_RESET ? 0 : sizeof(value), &value);
	mnl_attr_nest_end(genl->request, nest);
	return genl_call(genl);
}

static int set(struct genl *genl, u32 id, uid_t uid, u16 type, u32 value)
{
	genl_begin(genl, INA_CMD_JOB_SET, id);
	if (uid != NO_USER)
		mnl_attr_put_u32(genl->request, INA_A_JOB_UID, uid);
	return call_with(genl, type, value);
}

static int new_capped(struct genl *genl, const struct job *job, uid_t uid,
		      u32 cap)
{
	genl_describe_job(genl, job, uid);
	return call_with(genl, INA_A_TENANCY_PRIORITY_MAX, cap);
}

/* What flow-get says of the last flow, or -1. */
static long shown(struct genl *genl, u16 type)
{
	const struct nlattr *attr;

	must(!genl_dump(genl, INA_CMD_FLOW_GET) && genl->replies);
	if (!genl->attr[INA_A_FLOW_TENANCY])
		return -1;
	mnl_attr_for_each_nested(attr, genl->attr[INA_A_FLOW_TENANCY])
		if (mnl_attr_get_type(attr) == type)
			return mnl_attr_get_u32(attr);
	return -1;
}

static void post(const struct job *job, u32 rank, u8 priority)
{
	struct ina_message message = { .width = 4, .priority = priority };
	u32 word = 1;

	must(send_message(job->fd[rank], &word, 4, &message, 0) == 4);
}

/* The priority that rank 0's message had in the end. */
static int collect(const struct job *job)
{
	struct ina_message message;
	int flags = 0;
	u32 word;

	must(recv(job->fd[1], &word, 4, 0) == 4);
	must(recv_message(job->fd[0], &word, 4, &message, &flags) == 4);
	must(word == 2);
	return message.priority;
}

static int sent_with(const struct job *job, u8 priority)
{
	post(job, 0, priority);
	post(job, 1, priority);
	return collect(job);
}

TEST_F(tenancy, the_module_caps_priorities)
{
	struct genl *genl = &self->genl;
	struct job *job = &self->job;

	ASSERT_EQ(0, new_capped(genl, job, 0, 40));
	job_open(job);
	EXPECT_EQ(40, sent_with(job, 255));
	EXPECT_EQ(40, sent_with(job, 0));
	EXPECT_EQ(39, sent_with(job, 39));

	post(job, 0, 30);
	EXPECT_EQ(0,
		  set(genl, job->id, NO_USER, INA_A_TENANCY_PRIORITY_MAX, 0));
	post(job, 1, 30);
	EXPECT_EQ(0, collect(job));
	EXPECT_EQ(0, sent_with(job, 0));

	EXPECT_EQ(0, set(genl, job->id, NO_USER, INA_A_TENANCY_RESET, 0));
	EXPECT_EQ(255, sent_with(job, 255));
}

TEST_F(tenancy, what_is_not_given_stays)
{
	struct genl *genl = &self->genl;
	u32 id = self->job.id;

	job_open(&self->job);
	EXPECT_EQ(0, set(genl, id, 0, INA_A_TENANCY_WEIGHT, INA_WEIGHT_MAX));
	EXPECT_EQ(0, set(genl, id, 0, INA_A_TENANCY_QUOTA, INA_SLOTS_MAX));
	EXPECT_EQ(ERANGE, set(genl, id, 0, INA_A_TENANCY_WEIGHT, 0));
	EXPECT_EQ(ERANGE,
		  set(genl, id, 0, INA_A_TENANCY_QUOTA, INA_SLOTS_MAX + 1));
	EXPECT_EQ(ERANGE, set(genl, id, 0, INA_A_TENANCY_PRIORITY_MAX, 256));
	EXPECT_EQ(INA_WEIGHT_MAX, shown(genl, INA_A_TENANCY_WEIGHT));
	EXPECT_EQ(INA_SLOTS_MAX, shown(genl, INA_A_TENANCY_QUOTA));
	EXPECT_EQ(-1, shown(genl, INA_A_TENANCY_PRIORITY_MAX));
}

TEST_F(tenancy, a_borrowed_number_brings_nothing)
{
	struct genl *genl = &self->genl;
	u32 id = self->job.id;

	become(OTHER_USER);
	job_open(&self->job);
	EXPECT_EQ(EPERM, set(genl, id, OTHER_USER, INA_A_TENANCY_WEIGHT, 900));
	become(0);
	EXPECT_EQ(EINVAL, set(genl, id, NO_USER, INA_A_TENANCY_WEIGHT, 900));
	EXPECT_TEXT("needs the uid", genl->why);
	EXPECT_EQ(ENOENT, set(genl, id, USER, INA_A_TENANCY_WEIGHT, 900));
	ASSERT_EQ(0, new_capped(genl, &self->job, USER, 200));
	EXPECT_EQ(0, set(genl, id, NO_USER, INA_A_TENANCY_WEIGHT, 900));
	EXPECT_EQ(-1, shown(genl, INA_A_TENANCY_WEIGHT));
	EXPECT_EQ(0, set(genl, id, OTHER_USER, INA_A_TENANCY_WEIGHT, 7));
	EXPECT_EQ(7, shown(genl, INA_A_TENANCY_WEIGHT));
}

TEST_HARNESS_MAIN
