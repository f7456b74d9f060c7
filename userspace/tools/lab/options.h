/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that describe a lab, for every program that starts one. */
#ifndef INA_TOOLS_LAB_OPTIONS_H
#define INA_TOOLS_LAB_OPTIONS_H

#include "lab.h"

#include "tools/console/args.h"

enum lab_option {
	LAB_OPTION_FIRST = 0x100,
	LAB_OPTION_RANKS = LAB_OPTION_FIRST,
	LAB_OPTION_RATE,
	LAB_OPTION_LOSS,
	LAB_OPTION_DELAY,
	LAB_OPTION_JITTER,
	LAB_OPTION_REORDER,
	LAB_OPTION_QUEUE,
	LAB_OPTION_STRAGGLER,
	LAB_OPTION_MTU,
	LAB_OPTION_RACKS,
	LAB_OPTION_SLOTS,
	LAB_OPTION_SWITCH,
	LAB_OPTION_ONE_ARMED,
	LAB_OPTION_CAPACITY,
	LAB_OPTION_FAST_PATH,
	LAB_OPTION_NAPI,
	LAB_OPTION_OFFLOADS,
	LAB_OPTION_ENGINE,
	LAB_OPTION_IPV6,
	/* These are for `ina lab run` alone. */
	LAB_OPTION_JOBS,
	LAB_OPTION_PER_HOST,
	LAB_OPTION_LAUNCHER,
	LAB_OPTION_ECN,
};

/* clang-format off */
#define LAB_OPTIONS							\
	{ "ranks", required_argument, NULL, LAB_OPTION_RANKS },		\
	{ "rate", required_argument, NULL, LAB_OPTION_RATE },		\
	{ "loss", required_argument, NULL, LAB_OPTION_LOSS },		\
	{ "delay", required_argument, NULL, LAB_OPTION_DELAY },		\
	{ "jitter", required_argument, NULL, LAB_OPTION_JITTER },	\
	{ "reorder", required_argument, NULL, LAB_OPTION_REORDER },	\
	{ "queue", required_argument, NULL, LAB_OPTION_QUEUE },		\
	{ "straggler", required_argument, NULL, LAB_OPTION_STRAGGLER },	\
	{ "mtu", required_argument, NULL, LAB_OPTION_MTU },		\
	{ "racks", required_argument, NULL, LAB_OPTION_RACKS },		\
	{ "slots", required_argument, NULL, LAB_OPTION_SLOTS },		\
	{ "switch", required_argument, NULL, LAB_OPTION_SWITCH },	\
	{ "one-armed", required_argument, NULL, LAB_OPTION_ONE_ARMED },	\
	{ "capacity", required_argument, NULL, LAB_OPTION_CAPACITY },	\
	{ "fast-path", required_argument, NULL, LAB_OPTION_FAST_PATH },	\
	{ "napi", required_argument, NULL, LAB_OPTION_NAPI },		\
	{ "offloads", required_argument, NULL, LAB_OPTION_OFFLOADS },	\
	{ "engine", required_argument, NULL, LAB_OPTION_ENGINE },	\
	{ "ipv6", no_argument, NULL, LAB_OPTION_IPV6 }
/* clang-format on */

extern const struct lab_config lab_defaults;

/**
 * lab_option_read() - store one option, or exit with a usage error
 * @config: begins as a copy of lab_defaults
 * @option: as getopt_long() returned it
 * @text: its argument
 */
void lab_option_read(struct lab_config *config, enum lab_option option,
		     const char *text);

/**
 * lab_options_check() - exit with a usage error if options conflict
 * @config: after all options are read
 */
void lab_options_check(const struct lab_config *config);

#endif /* INA_TOOLS_LAB_OPTIONS_H */
