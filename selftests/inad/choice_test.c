// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What fast_path = auto chooses for interfaces that no test machine has. */
#include <kselftest_harness.h>

#include <util/macros.h>
#include <inad/xdp/choice.h>

#define SMALL 1024
#define LARGE (4 << 20)

TEST(xdp_never_slows_other_traffic)
{
	static const struct {
		struct xdp_facts facts;
		const char *reason;
	} cases[] = {
		{ { DRIVER_VETH, 1500, .segments = true }, "peer's GSO" },
		{ { DRIVER_VETH, 9000, .segments = true }, "peer's GSO" },
		{ { DRIVER_NIC, 1500, true, true, .hardware_gro = true },
		  "LRO" },
		{ { DRIVER_OTHER, 1500, .gro = true }, "virtual" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct xdp_choice choice = xdp_choose(&cases[i].facts);

		EXPECT_EQ(0, choice.largest);
		EXPECT_NE(NULL, strstr(choice.reason, cases[i].reason));
		EXPECT_GE(80, strlen(choice.reason));
	}
}

TEST(small_messages_go_by_xdp_and_large_ones_by_sockets)
{
	static const struct xdp_facts cases[] = {
		{ DRIVER_NIC, 1500, .segments = true, .gro = true },
		{ DRIVER_VETH, 1500, .gro = true },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct xdp_choice choice = xdp_choose(&cases[i]);

		EXPECT_LE(SMALL, choice.largest);
		EXPECT_GT(LARGE, choice.largest);
		EXPECT_GE(80, strlen(choice.reason));
	}
}

TEST_HARNESS_MAIN
