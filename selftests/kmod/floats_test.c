// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Floats that the module adds itself, bit for bit against a model. */
#include <kselftest_harness.h>
#include <linux/ina_wire.h>

#include "../lib/floats_oracle.h"
#include "genl.h"

#define RANKS 4
#define PART 1504 /* bytes of one rank's part: two fragments */
#define BYTES (RANKS * PART)
#define ROOT 2

static const u8 ops[] = { INA_WORD_SUM, INA_WORD_MEAN, INA_WORD_MIN,
			  INA_WORD_MAX };
static const struct oracle_type *const float32 = &oracle_types[2];

FIXTURE(floats)
{
	struct job job;
	struct genl genl;
	u8 sent[RANKS][BYTES];
	u8 combined[BYTES];
};

FIXTURE_SETUP(floats)
{
	job_init(&self->job, RANKS, "127.0.0.1");
	set_loopback_mtu(1500);
	genl_open(&self->genl);
}

FIXTURE_TEARDOWN(floats)
{
}

/* Neighbouring elements are of different mixes: tiny, huge, NaN and so on. */
static void draw_words(FIXTURE_DATA(floats) * self,
		       const struct oracle_type *type)
{
	u64 state = type->fraction_bits;

	for (u32 rank = 0; rank < RANKS; rank++)
		for (u32 at = 0; at < BYTES; at += type->width)
			oracle_draw(type, &self->sent[rank][at],
				    at / type->width % MIXES, &state);
}

/* Combines @count members of BYTES each, in their order. */
static void model(const struct oracle_type *type, u8 op, u8 *to,
		  const void *const *member, u32 count)
{
	struct ina_float_group group = {
		.member = member, .members = count, .divisor = count, .op = op
	};

	oracle_combine(type, to, &group, BYTES);
}

static void model_in_rank_order(FIXTURE_DATA(floats) * self,
				const struct oracle_type *type, u8 op)
{
	const void *member[RANKS];

	for (u32 rank = 0; rank < RANKS; rank++)
		member[rank] = self->sent[rank];
	model(type, op, self->combined, member, RANKS);
}

/* Where the bytes come from that @rank is to have in rank @part's part. */
static const u8 *due(FIXTURE_DATA(floats) * self, u8 kind, u32 rank, u32 part)
{
	const u8 *source[] = {
		[INA_KIND_ALLREDUCE] = self->combined,
		[INA_KIND_BROADCAST] = self->sent[ROOT],
		[INA_KIND_REDUCE] = rank == ROOT ? self->combined :
						   self->sent[rank],
		[INA_KIND_ALLGATHER] = self->sent[part],
		[INA_KIND_REDUCE_SCATTER] = rank == part ? self->combined :
							   self->sent[rank],
	};

	return source[kind] + part * PART;
}

/* Whether every rank gets what is due. The last rank sends first. */
static bool agrees(FIXTURE_DATA(floats) * self, const struct oracle_type *type,
		   u8 op, u8 kind)
{
	bool rooted = kind == INA_KIND_BROADCAST || kind == INA_KIND_REDUCE;
	struct ina_message got, message = { .bytes = BYTES,
					    .op = op,
					    .width = type->width,
					    .priority = 1,
					    .kind = kind,
					    .type = type->word_type,
					    .root = rooted * ROOT };
	bool right = true;
	u8 data[BYTES];

	for (int rank = RANKS - 1; rank >= 0; rank--)
		must(send_message(self->job.fd[rank], self->sent[rank], BYTES,
				  &message, 0) == BYTES);
	for (int rank = 0, flags = 0; rank < RANKS; rank++, flags = 0) {
		must(recv_message(self->job.fd[rank], data, BYTES, &got,
				  &flags) == BYTES);
		right &= !memcmp(&got, &message, sizeof(got));
		for (size_t part = 0; part < RANKS; part++)
			right &= !memcmp(data + part * PART,
					 due(self, kind, rank, part), PART);
	}
	return right;
}

TEST_F(floats, every_type_operation_and_kind)
{
	job_open(&self->job);
	for (u32 i = 0; i < ORACLE_TYPES * sizeof(ops); i++) {
		const struct oracle_type *type = &oracle_types[i / sizeof(ops)];
		u8 op = ops[i % sizeof(ops)];

		if (op == ops[0])
			draw_words(self, type);
		model_in_rank_order(self, type, op);
		for (u32 kind = 0; kind <= INA_KIND_REDUCE_SCATTER; kind++) {
			EXPECT_TRUE(agrees(self, type, op, kind))
			TH_LOG("%s, op %u, kind %u", type->name, op, kind);
		}
	}
}

TEST_F(floats, dedicated_reducers_give_the_same_bits)
{
	self->job.job.size = RANKS + 2;
	self->job.job.dedicated = 2;
	job_open(&self->job);
	draw_words(self, float32);
	model_in_rank_order(self, float32, INA_WORD_MEAN);
	EXPECT_TRUE(agrees(self, float32, INA_WORD_MEAN, INA_KIND_ALLREDUCE));
	EXPECT_EQ(0, info_of(self->job.fd[0]).counters.reduced);
}

TEST_F(floats, a_type_that_does_not_suit_is_refused)
{
	static const struct {
		u8 type, width, op;
		const char *why;
	} bad[] = {
		{ INA_WORD_BFLOAT + 1, 4, INA_WORD_SUM, "unknown type" },
		{ INA_WORD_FLOAT, 4, INA_WORD_MEAN + 1, "unknown operation" },
		{ INA_WORD_FLOAT, 4, INA_WORD_OR, "only integers an or" },
		{ INA_WORD_BFLOAT, 2, INA_WORD_OR, "only integers an or" },
		{ INA_WORD_INTEGER, 4, INA_WORD_MEAN,
		  "only floats have a mean" },
		{ INA_WORD_BFLOAT, 4, INA_WORD_SUM, "bfloat16 is 2 bytes" },
		{ INA_WORD_FLOAT, 1, INA_WORD_SUM, "2, 4 or 8 bytes" },
	};
	int *fd = self->job.fd;

	job_open(&self->job);
	for (u32 i = 0; i < ARRAY_SIZE(bad); i++) {
		struct ina_message message = { .type = bad[i].type,
					       .width = bad[i].width,
					       .op = bad[i].op };

		EXPECT_ERRNO(EINVAL,
			     send_message(fd[0], self->sent, 8, &message, 0));
		EXPECT_TEXT(bad[i].why, text_of(fd[0], INA_ERROR));
	}
	EXPECT_TRUE(job_sums(&self->job, 100));
}

TEST(ranks_that_differ_in_the_type_are_told_both)
{
	static const char *const names[] = { "16-bit words", "16-bit floats",
					     "16-bit bfloats" };
	static const u8 data[BYTES];
	struct job job;

	/* Each type meets each other, at rank 0 and at rank 1. */
	for (u32 i = 0; i < 6; i++) {
		const u8 type[2] = { i % 3, (i % 3 + 1 + i / 3) % 3 };

		job_init(&job, 2, "127.0.0.1");
		job_open(&job);
		for (u32 rank = 0; rank < 2; rank++) {
			struct ina_message message = { .width = 2,
						       .type = type[rank] };

			ASSERT_EQ(BYTES, send_message(job.fd[rank], data, BYTES,
						      &message, 0));
		}
		for (u32 rank = 0; rank < 2; rank++) {
			struct ina_fault fault;

			EXPECT_ERRNO(EBADMSG, recv(job.fd[rank], NULL, 0, 0));
			fault = fault_of(job.fd[rank]);
			EXPECT_EQ(1, fault.rank[0] + fault.rank[1]);
			for (u32 k = 0; k < 2; k++) {
				EXPECT_EQ(type[fault.rank[k] % 2],
					  fault.message[k].type);
				EXPECT_TEXT(names[type[k]],
					    text_of(job.fd[rank], INA_ERROR));
			}
		}
		job_close(&job);
	}
}

/* Ranks 0 and 2 are one group, and ranks 1 and 3 another. */
static const struct ina_layout odd_and_even = { .position = { 0, 2, 1, 3 },
						.shared = { 1, 1 } };

static void model_odd_and_even(FIXTURE_DATA(floats) * self)
{
	static u8 half[2][BYTES];

	for (u32 i = 0; i < 2; i++)
		model(float32, INA_WORD_SUM, half[i],
		      (const void *[]){ self->sent[i], self->sent[i + 2] }, 2);
	model(float32, INA_WORD_SUM, self->combined,
	      (const void *[]){ half[0], half[1] }, 2);
}

/* Leaves every rank waiting for its first flow-set, as inad finds them. */
static void await_flows(FIXTURE_DATA(floats) * self, u32 id[RANKS])
{
	static struct genl listener;

	genl_open(&listener);
	must(!genl_listen(&listener, listener.flows_group));
	job_begin_all(&self->job);
	genl_await_flows(&listener, &self->genl, id, RANKS);
}

static int give_labels(struct genl *genl, u32 id, struct ina_labels labels)
{
	mnl_attr_put(genl_begin(genl, INA_CMD_FLOW_SET, id), INA_A_FLOW_LABELS,
		     sizeof(labels), &labels);
	return genl_call(genl);
}

TEST_F(floats, the_first_labels_set_the_order)
{
	struct genl *genl = &self->genl;
	u32 id[RANKS];

	await_flows(self, id);
	EXPECT_EQ(EINVAL,
		  give_labels(genl, id[0], (struct ina_labels){ { 0, 5 } }));
	EXPECT_TEXT("follows the 0", genl->why);
	for (u32 rank = 0; rank < RANKS; rank++)
		ASSERT_EQ(0,
			  give_labels(genl, id[rank],
				      (struct ina_labels){ { 7 + rank % 2 } }));
	job_await_all(&self->job);
	ASSERT_EQ(0, give_labels(genl, id[0], (struct ina_labels){ { 9 } }));
	ASSERT_EQ(0, genl_ask(genl, INA_CMD_FLOW_GET, id[0]));
	EXPECT_EQ(7, *(const u32 *)genl_data(genl, INA_A_FLOW_LABELS));

	draw_words(self, float32);
	model_odd_and_even(self);
	EXPECT_TRUE(agrees(self, float32, INA_WORD_SUM, INA_KIND_ALLREDUCE));
	model_in_rank_order(self, float32, INA_WORD_SUM);
	EXPECT_FALSE(agrees(self, float32, INA_WORD_SUM, INA_KIND_ALLREDUCE));
}

static int give_groups(struct genl *genl, u32 id, bool endpoints,
		       const struct ina_layout *groups)
{
	struct nlmsghdr *request = genl_begin(genl, INA_CMD_FLOW_SET, id);

	if (endpoints)
		mnl_attr_put(request, INA_A_FLOW_ENDPOINTS, 0, "");
	if (groups)
		mnl_attr_put(request, INA_A_FLOW_GROUPS, sizeof(*groups),
			     groups);
	return genl_call(genl);
}

TEST_F(floats, a_plans_shares_and_groups_hold_from_the_first_message)
{
	const struct ina_layout twice = { .position = { 0, 1, 1, 3 } };
	struct genl *genl = &self->genl;
	u8 reducer[INA_COLUMNS_MAX];
	u32 id[RANKS];

	await_flows(self, id);
	EXPECT_EQ(EINVAL, give_groups(genl, id[ROOT], false, &odd_and_even));
	EXPECT_TEXT("groups needs endpoints", genl->why);
	EXPECT_EQ(EINVAL, give_groups(genl, id[ROOT], true, &twice));
	EXPECT_TEXT("a position of its own", genl->why);
	memset(reducer, ROOT, sizeof(reducer));
	mnl_attr_put(genl_begin(genl, INA_CMD_FLOW_SET, id[0]),
		     INA_A_FLOW_REDUCERS, sizeof(reducer), reducer);
	ASSERT_EQ(0, genl_call(genl));
	for (u32 rank = 1; rank < RANKS; rank++)
		ASSERT_EQ(0, give_groups(genl, id[rank], true,
					 rank == ROOT ? &odd_and_even : NULL));
	job_await_all(&self->job);
	ASSERT_EQ(0, genl_ask(genl, INA_CMD_FLOW_GET, id[ROOT]));
	EXPECT_EQ(0, memcmp(&odd_and_even, genl_data(genl, INA_A_FLOW_GROUPS),
			    sizeof(odd_and_even)));

	draw_words(self, float32);
	model_odd_and_even(self);
	EXPECT_TRUE(agrees(self, float32, INA_WORD_SUM, INA_KIND_ALLREDUCE));
	ASSERT_EQ(0, give_groups(genl, id[ROOT], true, NULL));
	model_in_rank_order(self, float32, INA_WORD_SUM);
	EXPECT_TRUE(agrees(self, float32, INA_WORD_SUM, INA_KIND_ALLREDUCE));
}

TEST_HARNESS_MAIN
