// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A job with several lanes has the results and the errors of a job with one. */
#include <errno.h>
#include <lib/api/comm.h>
#include <sys/mman.h>
#include <unistd.h>
#include <util/net/udp.h>

#include "kselftest_harness.h"
#include "exchange.h"

#define RANKS 4
/* More than one message for each span of the ring. */
#define LARGE 1100001

static const char *layout;
static u64 *hash;

static struct ina_comm *join_by_layout(int rank)
{
	if (!layout)
		return join();
	move_to_host(layout, rank);
	return join_with(rank);
}

static u32 rings_in_use(struct ina_owner *owner)
{
	u32 count = 1;

	while (ina_owner_span(owner, count * INA_SPAN_BYTES) !=
	       owner->ring + INA_SPAN_BYTES)
		count++;
	return count;
}

static void sum_floats(int rank)
{
	struct tensor t = { INA_FLOAT32, INA_SUM, LARGE, .flavor = SPECIALS };
	struct ina_comm *comm = join_by_layout(rank);
	struct ina_info info;
	u64 mine = reduce_and_judge(comm, t, 0, true);

	CHECK(layout || rings_in_use(comm->channel.owner) ==
				strtoul(getenv("INA_LANES") ?: "", NULL, 10));
	CHECK(!ina_get_info(comm, &info, sizeof(info)));
	CHECK(info.counters.bytes >= LARGE * sizeof(float));
	if (!rank)
		*hash = mine;
	ina_destroy(comm);
}

/* Returns 0 if the job failed. */
static u64 hash_with(const char *lanes)
{
	hash = mmap(NULL, sizeof(*hash), PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (layout)
		prepare_exchange(RANKS);
	else
		CHECK(describe_job("127.0.0.1", RANKS));
	setenv("INA_SHM", layout ? "on" : "off", 1);
	setenv("INA_LANES", lanes, 1);
	return run_ranks(RANKS, sum_floats) ? *hash : 0;
}

TEST(the_bits_are_those_of_one_lane)
{
	u64 one = hash_with("1");

	ASSERT_NE(0, one);
	EXPECT_EQ(one, hash_with("2"));
	EXPECT_EQ(one, hash_with("4"));
	EXPECT_EQ(one, hash_with("16"));
}

TEST(so_they_are_where_ranks_share_hosts)
{
	u64 one;

	if (!can_make_hosts())
		SKIP(return, "needs user namespaces");
	layout = "abab";
	one = hash_with("1");
	ASSERT_NE(0, one);
	EXPECT_EQ(one, hash_with("4"));
}

static int sum(struct ina_comm *comm, size_t count)
{
	static int values[LARGE];

	return ina_allreduce(comm, values, values, count, INA_INT32, INA_SUM);
}

/* After a barrier, the next message is not on the first lane. */
static struct ina_comm *join_with_lanes(void)
{
	struct ina_comm *comm;

	setenv("INA_LANES", "4", 1);
	setenv("INA_TUNE", "linger_ms=300", 1);
	comm = join();
	CHECK_ERROR(comm, ina_barrier(comm), 0, "");
	return comm;
}

static void miscount(int rank)
{
	struct ina_comm *comm = join_with_lanes();

	CHECK_ERROR(comm, sum(comm, rank == 2 ? 7 : LARGE), -EBADMSG,
		    "differ in the count.*rank 2 called .* count 7,");
	ina_destroy(comm);
}

TEST(a_mismatch_is_not_hidden_by_the_abort_of_other_lanes)
{
	ASSERT_TRUE(run_job(RANKS, miscount));
}

static void abort_or_sum(int rank)
{
	struct ina_comm *comm = join_with_lanes();

	if (rank == 1)
		ina_abort(comm);
	else
		CHECK_ERROR(comm, sum(comm, LARGE), -ECONNABORTED, "^rank 1 ");
	ina_destroy(comm);
}

TEST(an_abort_ends_all_lanes)
{
	ASSERT_TRUE(run_job(RANKS, abort_or_sum));
}

static void disagree(int rank)
{
	struct ina_comm *comm;

	setenv("INA_LANES", rank == 3 ? "1" : "2", 1);
	CHECK_ERROR(NULL, ina_init(&comm), -EINVAL,
		    "INA_LANES is 2 on rank 0 and 1 on rank 3");
}

TEST(ranks_must_agree_on_their_number)
{
	ASSERT_TRUE(run_job(RANKS, disagree));
}

static void bind_numbered_ports(int rank)
{
	const struct ina_tunables tune = { .port_min = 24500,
					   .port_max = 24699 };
	struct ina_comm *comm;

	setenv("INA_TUNE", "port_min=24500,port_max=24699", 1);
	setenv("INA_LANES", "4", 1);
	comm = join();
	for (u32 job = 0; !rank && job < 100; job++) {
		int fd = ina_udp_open(true, "");

		CHECK(!ina_udp_bind(fd, true, ina_root_port(&tune, job)));
		close(fd);
	}
	CHECK(!sum(comm, 1));
	ina_destroy(comm);
}

TEST(they_take_no_port_that_another_jobs_number_names)
{
	ASSERT_TRUE(run_job(RANKS, bind_numbered_ports));
}

TEST_HARNESS_MAIN
