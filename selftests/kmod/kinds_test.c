// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Who reduces: roots, blocks, shares that change, and dedicated reducers. */
#include <kselftest_harness.h>
#include <linux/ina_wire.h>

#include "genl.h"

#define RANKS 3
#define BLOCK 1000 /* words */
#define WORDS (RANKS * BLOCK)

FIXTURE(kinds)
{
	struct job job;
	struct genl genl;
};

FIXTURE_SETUP(kinds)
{
	job_init(&self->job, RANKS, "127.0.0.1");
	set_loopback_mtu(1500);
	genl_open(&self->genl);
}

FIXTURE_TEARDOWN(kinds)
{
}

static u32 sent_by(u32 rank, u32 i)
{
	return (i + 1) << 8 * rank;
}

static u32 due_at(u32 rank, u32 i, const struct ina_message *message)
{
	u32 sum = sent_by(0, i) + sent_by(1, i) + sent_by(2, i);

	switch (message->kind) {
	case INA_KIND_BROADCAST:
		return sent_by(message->root, i);
	case INA_KIND_REDUCE:
		return rank == message->root ? sum : sent_by(rank, i);
	case INA_KIND_ALLGATHER:
		return sent_by(i / BLOCK, i);
	case INA_KIND_REDUCE_SCATTER:
		return rank == i / BLOCK ? sum : sent_by(rank, i);
	default:
		return sum;
	}
}

static ssize_t contribute(struct job *job, u32 rank, u8 kind, u16 root)
{
	struct ina_message message = { .width = 4, .kind = kind, .root = root };
	u32 word[WORDS];

	for (u32 i = 0; i < WORDS; i++)
		word[i] = sent_by(rank, i);
	return send_message(job->fd[rank], word, sizeof(word), &message, 0);
}

static bool works(struct job *job, u8 kind, u16 root)
{
	struct ina_message got;
	bool right = true;
	u32 word[WORDS];

	for (u32 rank = 0; rank < RANKS; rank++)
		must(contribute(job, rank, kind, root) == sizeof(word));
	for (int rank = 0, flags = 0; rank < RANKS; rank++, flags = 0) {
		must(recv_message(job->fd[rank], word, sizeof(word), &got,
				  &flags) == sizeof(word));
		right &= got.kind == kind && got.root == root;
		for (u32 i = 0; i < WORDS; i++)
			right &= word[i] == due_at(rank, i, &got);
	}
	return right;
}

TEST_F(kinds, every_kind_and_root)
{
	job_open(&self->job);
	for (u16 root = 0; root < RANKS; root++) {
		EXPECT_TRUE(works(&self->job, INA_KIND_BROADCAST, root));
		EXPECT_TRUE(works(&self->job, INA_KIND_REDUCE, root));
	}
	EXPECT_TRUE(works(&self->job, INA_KIND_ALLGATHER, 0));
	EXPECT_TRUE(works(&self->job, INA_KIND_REDUCE_SCATTER, 0));
	EXPECT_TRUE(works(&self->job, INA_KIND_ALLREDUCE, 0));
}

TEST_F(kinds, a_message_that_does_not_fit_the_job_is_refused)
{
	struct ina_message uneven = { .width = 4, .kind = INA_KIND_ALLGATHER };
	struct job *job = &self->job;
	u8 data[64] = {};

	job_open(job);
	EXPECT_ERRNO(EINVAL,
		     contribute(job, 0, INA_KIND_REDUCE_SCATTER + 1, 0));
	EXPECT_TEXT("unknown kind", text_of(job->fd[0], INA_ERROR));
	EXPECT_ERRNO(EINVAL, contribute(job, 0, INA_KIND_REDUCE, RANKS));
	EXPECT_TEXT("the root is not", text_of(job->fd[0], INA_ERROR));
	EXPECT_ERRNO(EINVAL, contribute(job, 0, INA_KIND_ALLGATHER, 1));
	EXPECT_TEXT("has a root", text_of(job->fd[0], INA_ERROR));
	EXPECT_ERRNO(EINVAL,
		     send_message(job->fd[0], data, sizeof(data), &uneven, 0));
	EXPECT_TEXT("one block for each", text_of(job->fd[0], INA_ERROR));
	EXPECT_TRUE(works(job, INA_KIND_ALLGATHER, 0));
}

TEST_F(kinds, ranks_that_each_take_themselves_for_the_root_are_told)
{
	struct job *job = &self->job;

	job_open(job);
	/* The first two may have found it out before a later one posts. */
	for (u32 rank = 0; rank < RANKS; rank++)
		if (contribute(job, rank, INA_KIND_BROADCAST, rank) <= 0)
			ASSERT_EQ(EBADMSG, errno);
	for (u32 rank = 0; rank < RANKS; rank++) {
		struct ina_fault fault;

		EXPECT_ERRNO(EBADMSG, recv(job->fd[rank], NULL, 0, 0));
		EXPECT_TEXT("broadcast from rank ",
			    text_of(job->fd[rank], INA_ERROR));
		fault = fault_of(job->fd[rank]);
		EXPECT_NE(fault.rank[0], fault.rank[1]);
		EXPECT_EQ(fault.rank[0], fault.message[0].root);
		EXPECT_EQ(fault.rank[1], fault.message[1].root);
	}
}

static int give_all_to(struct genl *genl, const struct job *job, u8 rank)
{
	u8 reducer[INA_COLUMNS_MAX];

	memset(reducer, rank, sizeof(reducer));
	mnl_attr_put(genl_begin(genl, INA_CMD_JOB_SET, job->id),
		     INA_A_JOB_REDUCERS, sizeof(reducer), reducer);
	return genl_call(genl);
}

static u64 reduced_by(const struct job *job, u32 rank)
{
	return info_of(job->fd[rank]).counters.reduced;
}

TEST_F(kinds, shares_change_under_a_running_job)
{
	struct genl *genl = &self->genl;
	struct job *job = &self->job;
	const u8 *in_force;
	u64 before[RANKS];

	job->ring = 1 << 20;
	job_open(job);
	EXPECT_EQ(EINVAL, give_all_to(genl, job, RANKS));
	EXPECT_TEXT("not a rank", genl->why);
	ASSERT_EQ(0, give_all_to(genl, job, 1));
	for (int i = 0; i < 3; i++)
		ASSERT_TRUE(job_sums(job, 704 * 352));
	for (u32 rank = 0; rank < RANKS; rank++)
		before[rank] = reduced_by(job, rank);
	ASSERT_TRUE(job_sums(job, 100 * 352));
	for (u32 rank = 0; rank < RANKS; rank++) {
		EXPECT_EQ(rank == 1 ? 100 : 0,
			  reduced_by(job, rank) - before[rank]);
		EXPECT_EQ(1, info_of(job->fd[rank]).counters.share_changes);
	}
	ASSERT_EQ(0, genl_dump(genl, INA_CMD_FLOW_GET));
	in_force = genl_data(genl, INA_A_FLOW_REDUCERS);
	EXPECT_TRUE(in_force[0] == 1 && in_force[2] == 1);
}

TEST_F(kinds, dedicated_reducers_do_the_sums_and_end_with_the_job)
{
	struct job *job = &self->job;

	job->job.size = RANKS + 2;
	job->job.dedicated = 2;
	job_open(job);
	EXPECT_ERRNO(EOPNOTSUPP, send(job->fd[RANKS], "word", 4, 0));
	EXPECT_ERRNO(EINVAL, contribute(job, 0, INA_KIND_BROADCAST, RANKS));
	EXPECT_TRUE(works(job, INA_KIND_ALLREDUCE, 0));
	EXPECT_EQ(9, reduced_by(job, RANKS) + reduced_by(job, RANKS + 1));
	EXPECT_TRUE(works(job, INA_KIND_ALLGATHER, 0));
	for (u32 rank = 0; rank < RANKS; rank++)
		close(job->fd[rank]);
	EXPECT_EQ(0, recv(job->fd[RANKS], NULL, 0, 0));
	EXPECT_EQ(0, recv(job->fd[RANKS + 1], NULL, 0, 0));
}

TEST_F(kinds, routes_keep_their_origin_and_form)
{
	struct ina_addr endpoint = address("127.0.0.1", 23000);
	u8 route[INA_COLUMNS_MAX] = { 0, 1 };
	struct genl *genl = &self->genl;
	struct nlmsghdr *request;

	job_open(&self->job);
	ASSERT_EQ(0, genl_dump(genl, INA_CMD_FLOW_GET));
	EXPECT_EQ(NULL, genl->attr[INA_A_FLOW_ORIGIN]);
	request = genl_begin(genl, INA_CMD_JOB_SET, self->job.id);
	mnl_attr_put(request, INA_A_JOB_ENDPOINTS, sizeof(endpoint), &endpoint);
	mnl_attr_put(request, INA_A_JOB_ROUTE, sizeof(route), route);
	mnl_attr_put(request, INA_A_JOB_BY_REDUCER, 0, "");
	mnl_attr_put_u32(request, INA_A_JOB_ORIGIN, INA_ORIGIN_DAEMON);
	ASSERT_EQ(0, genl_call(genl) || genl_dump(genl, INA_CMD_FLOW_GET));
	EXPECT_EQ(INA_ORIGIN_DAEMON, genl_u32(genl, INA_A_FLOW_ORIGIN));
	EXPECT_NE(NULL, genl->attr[INA_A_FLOW_BY_REDUCER]);

	request = genl_begin(genl, INA_CMD_JOB_SET, self->job.id);
	mnl_attr_put(request, INA_A_JOB_ENDPOINTS, 0, "");
	ASSERT_EQ(0, genl_call(genl) || genl_dump(genl, INA_CMD_FLOW_GET));
	EXPECT_EQ(INA_ORIGIN_ADMIN, genl_u32(genl, INA_A_FLOW_ORIGIN));
	EXPECT_EQ(NULL, genl->attr[INA_A_FLOW_BY_REDUCER]);
}

TEST_HARNESS_MAIN
