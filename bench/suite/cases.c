// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Unless a case says otherwise: 8 ranks, 100 Mbit/s, 8 MiB of float32. */
#include "suite.h"

#define UNSHAPED "--rate none "
#define GUEST "--rate none --ranks 4 --size 1M --against none --engine module "
#define SIZE(size, least) { "sizes", size, UNSHAPED "--size " size, { .ratio = (least) } }
#define RATE(rate, share) { "rates", rate, "--rate " rate, { .line = (share) } }
#define ONE_ARMED(count) \
	{ "networks", count " one-armed", .options = "--against no-switch --one-armed " count }

#define PEERS 0.95
#define TRANSPORT(name, options, ...) { "transport", name, options, { __VA_ARGS__ } }
#define REFERENCE(name, options) TRANSPORT(name, options " --against none", .ratio = 0)
/* Targets of 80% of the payload that the links allow. Both arguments are in Mbit/s. */
#define MOST_OF(allowed, rate) .ratio = PEERS, .line = 0.8 * (allowed) / (rate)
#define LOSS(name, options) \
	REFERENCE("lossless-" name, options), \
	TRANSPORT("loss-" name, options " --loss 1%", .ratio = PEERS, .versus = { { "lossless-" name, 0.8 } })
#define SIX "--ranks 6 --rate 25mbit --size 4M "
#define ENDPOINT SIX "--against none --warmup-time 10s --one-armed 1 --capacity "
#define MISSTATED .versus = { { "endpoint-none", 0.97 }, { "endpoint-stated", 0.9 } }
#define ROOTED "--rate 50mbit --size 4M --switch none --collective "

const struct suite_case suite_cases[] = {
	{ "links", "8 ranks", "", { .ratio = 1.65, .line = 0.9 } },
	{ "links",
	  "1% loss",
	  "--loss 1% --against none",
	  { .versus = { { "8 ranks", 0.8 } } } },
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
	  { .ratio = 1.2, .cpu_ratio = 1 / 0.55 } },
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

	LOSS("8", "--rate 50mbit --size 8M"),
	LOSS("8-direct", "--rate 50mbit --size 4M --switch none"),
	LOSS("32", "--ranks 32 --rate 25mbit --size 4M"),
	LOSS("32-direct", "--ranks 32 --rate 25mbit --size 2M --switch none"),
	/*
	 * No peers: 64 of their ranks busy-poll, and would only measure the few
	 * cores.
	 */
	LOSS("64", "--ranks 64 --rate 8mbit --size 2M --against none"),
	LOSS("64-direct",
	     "--ranks 64 --rate 8mbit --size 1M --switch none --against none"),
	TRANSPORT("delay", "--ranks 4 --delay 25ms --size 16M",
		  MOST_OF(93, 100)),
	TRANSPORT("jitter",
		  "--ranks 4 --rate 50mbit --delay 10ms --jitter 1ms --size 8M",
		  MOST_OF(46.5, 50)),
	TRANSPORT("reorder", "--ranks 4 --rate 20mbit --reorder 10% --size 4M",
		  MOST_OF(18.3, 20)),
	TRANSPORT("queue",
		  "--ranks 32 --rate 10mbit --switch none --queue 8 --size 1M",
		  MOST_OF(4.7, 10)),
	TRANSPORT("slow-link",
		  "--ranks 4 --rate 25mbit --straggler host3:40 --size 256K",
		  MOST_OF(0.58, 25)),
	REFERENCE("dense", "--rate 50mbit --size 16M"),
	TRANSPORT("zeros",
		  "--rate 50mbit --size 16M --zeros 90% --against none",
		  .versus = { { "dense", 5 } }),
	TRANSPORT("broadcast", ROOTED "broadcast", .ratio = 0.9),
	TRANSPORT("reduce", ROOTED "reduce", .ratio = 0.9),
	TRANSPORT("endpoint-none", SIX "--switch none", .ratio = PEERS),
	TRANSPORT("endpoint-stated", ENDPOINT "1",
		  .versus = { { "endpoint-none", 0.97 } }),
	TRANSPORT("endpoint-unstated", ENDPOINT "none", MISSTATED),
	TRANSPORT("endpoint-overstated", ENDPOINT "4", MISSTATED),

	{ "guest", "module, emulated CPU", .options = GUEST "--fast-path off" },
	{ "guest", "the same, with XDP", .options = GUEST "--fast-path on" },
	{},
};
