// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina_init_with() on loopback. */
#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <linux/ina.h>

#include "kselftest_harness.h"
#include "exchange.h"

static const struct tensor sample = { .type = INA_FLOAT32, .count = 5000 };

static void join_many(int rank)
{
	struct ina_comm *comm[6];
	struct ina_info info[6];

	for (int i = 0; i < 6; i++) {
		comm[i] = join_with(rank);
		CHECK(ina_rank(comm[i]) == rank && ina_size(comm[i]) == 3);
		CHECK(!ina_get_info(comm[i], &info[i], sizeof(*info)));
		for (int j = 0; j < i; j++)
			CHECK(info[j].local.port != info[i].local.port);
	}
	for (int i = 6; i--;) {
		reduce_and_judge(comm[i], sample, 0, false);
		ina_destroy(comm[i]);
	}
}

TEST(jobs_at_once_get_ports_of_their_own)
{
	prepare_exchange(3);
	ASSERT_TRUE(run_ranks(3, join_many));
}

static int try_to_join(struct ina_options options)
{
	struct ina_comm *comm = (void *)1;
	int err = ina_init_with(&comm, &options, sizeof(options));

	CHECK(err && !comm);
	return err;
}

static const struct slip {
	const char *name, *value;
	int err;
	const char *reason;
} slips[] = {
	{ "INA_MTU", "many", -EINVAL, "INA_MTU" },
	{ "INA_IFNAME", "absent0", -ENODEV, "no interface absent0" },
	{ "INA_REQUIRE", "switch", -ENETUNREACH, "INA_REQUIRE has switch" },
	{ "INA_PRECISION", "17", -EINVAL, "INA_PRECISION" },
	{ "INA_FLOATS", "exact", -EINVAL, "INA_FLOATS.*native.*fixed" },
	{},
};

static void slip_on_rank_1(int rank)
{
	struct ina_options options = options_of(rank);

	/* A rank that waited for its deadline would end the test. */
	setenv("INA_TIMEOUT", "600", 1);
	for (const struct slip *slip = slips; slip->name; slip++) {
		if (rank == 1)
			setenv(slip->name, slip->value, 1);
		CHECK_ERROR(NULL, try_to_join(options), slip->err,
			    slip->reason);
		CHECK(rank == 1 ||
		      matches(ina_last_error(NULL), "^rank 1 could not join"));
		unsetenv(slip->name);
	}
	options.rank = rank == 2 ? 3 : rank;
	CHECK_ERROR(NULL, try_to_join(options), -EINVAL, "rank is 3; give 0");
	options.rank = rank == 2 ? 1 : rank;
	CHECK_ERROR(NULL, try_to_join(options), -EINVAL,
		    "rank 1 of 3 in the place of rank 2");
	ina_destroy(join_with(rank));
}

TEST(one_ranks_failure_reaches_all)
{
	prepare_exchange(3);
	ASSERT_TRUE(run_ranks(3, slip_on_rank_1));
}

static int broken_exchange(void *calls, const void *mine, void *all,
			   size_t bytes)
{
	++*(int *)calls;
	return -ECONNRESET;
}

static __be16 silent_port;

/* Rank 0's entry in each step is this rank's own, as @poke changes it. */
static int poked_exchange(void *poke, const void *mine, void *all, size_t bytes)
{
	memcpy(all, mine, bytes);
	memcpy(all + bytes, mine, bytes);
	((__u16 *)all)[2] = 0;
	((void (*)(void *, size_t))poke)(all, bytes);
	return 0;
}

static void offer_nothing(void *entry, size_t bytes)
{
}

/* A step of the size of an offer gets one address, and no step a root. */
static void offer_in_vain(void *entry, size_t bytes)
{
	struct ina_addr addr = { { 0, 0, htonl(0xffff),
				   htonl(INADDR_LOOPBACK) },
				 .port = silent_port };

	if (bytes != 24 + 16 * sizeof(addr))
		return;
	((__u32 *)entry)[4] = 1;
	memcpy(entry + 24, &addr, sizeof(addr));
}

static void be_of_version_1(void *entry, size_t bytes)
{
	((__u16 *)entry)[4] = 1;
}

static void fail_absurdly(void *entry, size_t bytes)
{
	*(int *)entry = INT_MIN;
}

TEST(an_exchange_that_brings_nonsense)
{
	struct ina_options options = { .rank = 1,
				       .size = 2,
				       .exchange = poked_exchange };
	struct sockaddr_in name = { AF_INET,
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(name);

	ASSERT_EQ(0, bind(fd, (void *)&name, size));
	ASSERT_EQ(0, getsockname(fd, (void *)&name, &size));
	silent_port = name.sin_port;
	prepare_exchange(1);
	setenv("INA_SHM", "off", 1);
	options.exchange_arg = offer_nothing;
	CHECK_ERROR(NULL, try_to_join(options), -EPROTO, "offers no address");
	options.exchange_arg = offer_in_vain;
	CHECK_ERROR(NULL, try_to_join(options), -EPROTO, "names no address");
	options.exchange_arg = be_of_version_1;
	CHECK_ERROR(NULL, try_to_join(options), -EPROTO,
		    "rank 0 runs another version of libina");
	options.exchange_arg = fail_absurdly;
	CHECK_ERROR(NULL, try_to_join(options), -EPROTO, "rank 0 could not");
}

TEST(bad_options_and_a_broken_exchange)
{
	struct ina_options options = { .size = 2 };
	struct {
		struct ina_options known;
		long unknown;
	} newer = { { .size = 1 }, 1 };
	struct ina_comm *comm;
	int calls = 0;

	prepare_exchange(1);
	CHECK_ERROR(NULL, ina_init_with(&comm, NULL, 0), -EINVAL, "is NULL");
	CHECK_ERROR(NULL, try_to_join(options), -EINVAL, "exchange is NULL");
	options.exchange = broken_exchange;
	options.exchange_arg = &calls;
	CHECK_ERROR(NULL, try_to_join(options), -ECONNRESET,
		    "exchange.*failed");
	ASSERT_EQ(1, calls);
	options.floats = 3;
	CHECK_ERROR(NULL, try_to_join(options), -EINVAL, "floats is 3; give");
	options.floats = 0;
	options.ifname = "sixteen-letters0";
	CHECK_ERROR(NULL, try_to_join(options), -EINVAL, "ifname is .* 15");
	options.size = 257;
	CHECK_ERROR(NULL, try_to_join(options), -EINVAL, "1 to 256 ranks");

	CHECK_ERROR(NULL, ina_init_with(&comm, &newer.known, sizeof(newer)),
		    -EINVAL, "too old");
	newer.unknown = 0;
	ASSERT_EQ(0, ina_init_with(&comm, &newer.known, sizeof(newer)));
	ASSERT_EQ(1, ina_size(comm));
	ina_destroy(comm);
}

TEST_HARNESS_MAIN
