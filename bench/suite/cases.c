// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Unless a case says otherwise: 8 ranks, 100 Mbit/s, 8 MiB of float32. */
#include "suite.h"

#define UNSHAPED "--rate none "
#define GUEST "--rate none --ranks 4 --size 1M --against none --engine module "
#define SIZE(size, least) { "sizes", size, UNSHAPED "--size " size, { .ratio = (least) } }
#define RATE(rate, share) { "rates", rate, "--rate " rate, { .line = (share) } }
#define ONE_ARMED(count) \
	{ "networks", count " one-armed", .options = "--against no-switch --one-armed " count }

const struct suite_case suite_cases[] = {
	{ "links", "8 ranks", "", { .ratio = 1.65, .line = 0.9 } },
	{ "links", "1% loss", "--loss 1% --against none", { .lossless = 0.8 } },
	{ "links", "as bfloat16 (lossy)", "--precision 16", { .ratio = 3 } },
	{ "links", "bfloat16", "--narrow --size 4M", { .line = 0.9 } },
	{ "links", "no switch", "--switch none", { .ratio = 0.97 } },

	{ "ranks", "2 ranks", "--ranks 2", { .line = 0.88 } },
	{ "ranks", "4 ranks", "--ranks 4", { .line = 0.88 } },
	{ "ranks",
	  "16 ranks",
	  "--ranks 16 --rate 25mbit --size 2M",
	  { .line = 0.88 } },
	{ "ranks",
	  "32 ranks",
	  "--ranks 32 --rate 12mbit --size 1M",
	  { .line = 0.88 } },

	{ "unshaped",
	  "32 MiB",
	  UNSHAPED "--size 32M",
	  { .ratio = 1.2, .thrift = 1 / 0.55 } },
	{ "unshaped",
	  "32 MiB, no switch",
	  UNSHAPED "--size 32M --switch none",
	  { .ratio = 0.9 } },
	{ "unshaped", "32 MiB, MTU 9000",
	  .options = UNSHAPED "--size 32M --mtu 9000" },

	SIZE("4", 1),
	SIZE("64", 1),
	SIZE("1K", 1.5),
	SIZE("16K", 1),
	SIZE("64K", 1),
	SIZE("256K", 1),
	SIZE("1M", 1),
	SIZE("4M", 1),
	SIZE("16M", 1),
	SIZE("64M", 1),
	SIZE("256M", 1),

	RATE("200mbit", 0),
	RATE("400mbit", 0.85),
	RATE("800mbit", 0),
	RATE("1600mbit", 0),

	{ "networks", "4 racks of 4",
	  .options = "--ranks 16 --racks 4 --rate 25mbit --size 2M" },
	ONE_ARMED("1"),
	ONE_ARMED("4"),
	ONE_ARMED("8"),

	{ "guest", "module, emulated CPU", .options = GUEST "--fast-path off" },
	{ "guest", "the same, with XDP", .options = GUEST "--fast-path on" },
	{},
};
