// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina_set_timeout(), with the module as owner where it is loaded. */
#include <errno.h>
#include <kselftest_harness.h>

#include "exchange.h"

FIXTURE(timeout){};

FIXTURE_VARIANT(timeout)
{
	const char *layout, *lanes;
};

FIXTURE_VARIANT_ADD(timeout, apart){ "ab", "1" };
FIXTURE_VARIANT_ADD(timeout, lanes){ "ab", "2" };
FIXTURE_VARIANT_ADD(timeout, one_host){ "aa", "1" };
FIXTURE_VARIANT_ADD(timeout, shared_hosts){ "aab", "1" };

static const char *layout;

FIXTURE_SETUP(timeout)
{
	layout = variant->layout;
	prepare_exchange(strlen(layout));
	unsetenv("INA_SHM");
	unsetenv("INA_ENGINE");
	setenv("INA_TIMEOUT", "600", 1);
	setenv("INA_LANES", variant->lanes, 1);
	if (!can_make_hosts())
		SKIP(return, "needs user namespaces");
}

FIXTURE_TEARDOWN(timeout)
{
}

/* The last rank never makes the call. */
static void shorten(int rank)
{
	struct ina_collective barrier = { .kind = INA_BARRIER };
	struct ina_request *request;
	struct ina_comm *comm;

	move_to_host(layout, rank);
	comm = join_with(rank);
	CHECK_ERROR(comm, ina_set_timeout(comm, 0), -EINVAL, "at least 1");
	CHECK(!ina_set_timeout(comm, 1) && !ina_set_timeout(comm, -1));
	CHECK_ERROR(comm, ina_barrier(comm), 0, "");
	await_ranks();
	if (rank < ina_size(comm) - 1) {
		CHECK(!ina_start(comm, &barrier, sizeof(barrier), &request));
		usleep(20000);
		CHECK(!ina_test(request) && !ina_set_timeout(comm, 80));
		CHECK_ERROR(comm, ina_wait(request), -ETIMEDOUT,
			    "rank .* (80|100) ms");
	}
	await_ranks();
	ina_destroy(comm);
}

TEST_F(timeout, changes_for_a_collective_that_has_begun)
{
	EXPECT_EQ(-EINVAL, ina_set_timeout(NULL, 1));
	EXPECT_TRUE(run_ranks(strlen(layout), shorten));
}

TEST_HARNESS_MAIN
