// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Unless a case says otherwise: 8 ranks, 100 Mbit/s, 8 MiB of float32. */
#include "suite.h"

#define UNSHAPED "--rate none --napi threads "
#define GUEST "--rate none --ranks 4 --size 1M --against none --engine module "
#define SIZE(size) { "sizes", size, UNSHAPED "--size " size, { .ratio = 1 / 1.05 } }
#define RATE(rate) { "rates", rate, .options = "--rate " rate }
#define ONE_ARMED(count) \
	{ "networks", count " one-armed", .options = "--against no-switch --one-armed " count }

const struct suite_case suite_cases[] = {
	{ "links", "8 ranks", "", { .ratio = 1.65, .line = 0.9 } },
	{ "links", "1% loss", "--loss 1% --against none", { .lossless = 0.8 } },
	{ "links", "16-bit words (lossy)", "--precision 16", { .ratio = 3 } },
	{ "links", "no switch", "--switch none", { .ratio = 0.93 } },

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

	{ "unshaped", "32 MiB", UNSHAPED "--size 32M", { .ratio = 1.3 } },
	{ "unshaped",
	  "32 MiB, MTU 3000",
	  UNSHAPED "--size 32M --mtu 3000",
	  { .ratio = 1.6 } },
	{ "unshaped", "32 MiB, without XDP",
	  .options = UNSHAPED "--size 32M --switch user --fast-path off" },
	{ "unshaped", "1 KiB", UNSHAPED "--size 1K", { .ratio = 1 } },

	SIZE("4"),
	SIZE("64"),
	SIZE("1K"),
	SIZE("16K"),
	SIZE("64K"),
	SIZE("256K"),
	SIZE("1M"),
	SIZE("4M"),
	SIZE("16M"),
	SIZE("64M"),
	SIZE("256M"),

	RATE("200mbit"),
	RATE("400mbit"),
	RATE("800mbit"),
	RATE("1600mbit"),

	{ "narrow", "bfloat16", .options = "--narrow --size 4M" },
	{ "narrow", "bfloat16, 16-bit words",
	  .options = "--narrow --size 4M --precision 16" },

	{ "networks", "4 racks of 4",
	  .options = "--ranks 16 --racks 4 --rate 25mbit --size 2M" },
	ONE_ARMED("1"),
	ONE_ARMED("4"),
	ONE_ARMED("8"),

	{ "guest", "module, emulated CPU", .options = GUEST "--fast-path on" },
	{ "guest", "the same, no fast path",
	  .options = GUEST "--fast-path off" },
	{},
};
