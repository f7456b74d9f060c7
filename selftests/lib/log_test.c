// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What INA_LOG=info says as switch endpoints come and go. */
#include <kselftest_harness.h>
#include <util/net/resolve.h>
#include <lib/api/log.h>

#include "ranks.h"

static struct ina_info now;

static void get_info(struct ina_owner *owner, struct ina_info *info)
{
	*info = now;
}

static const char *printed(void (*step)(struct ina_log *, struct ina_owner *))
{
	static const struct ina_owner_ops ops = { "user", .info = get_info };
	static struct ina_owner owner = { &ops, .no_fast_path = "no agent" };
	static struct ina_log log;
	static char text[1024];
	FILE *usual = stderr;

	*text = '\0';
	stderr = fmemopen(text, sizeof(text), "w");
	step(&log, &owner);
	fclose(stderr);
	stderr = usual;
	return text;
}

TEST(each_change_is_told_once)
{
	char error[INA_ERROR_BYTES];

	now = (struct ina_info){ .endpoints = 2, .endpoints_up = 3 };
	ASSERT_EQ(0,
		  ina_hostport_resolve("", "[::1]:9", &now.endpoint[1], error));
	EXPECT_TRUE(matches(printed(ina_log_start),
			    "^ina: .*owner user.*off: no agent.*:9 is in use"));
	EXPECT_STREQ("", printed(ina_log_changes));

	now.endpoints_up = 1;
	now.counters.endpoint_failures++;
	EXPECT_TRUE(matches(printed(ina_log_changes), ":9 is given up"));
	now.counters.endpoint_failures++;
	EXPECT_STREQ("", printed(ina_log_changes));

	now.endpoints_up = 3;
	EXPECT_STREQ("ina: switch endpoint [::1]:9 is in use again\n",
		     printed(ina_log_changes));
	now.counters.endpoint_failures++;
	EXPECT_TRUE(
		matches(printed(ina_log_changes), "given up and is in use"));

	now.counters.fragments = 200;
	now.counters.merged = 191;
	EXPECT_TRUE(matches(printed(ina_log_end),
			    "^ina: 95.5% of 200 .* 0.0% .* XDP"));
}

TEST_HARNESS_MAIN
