/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What ina place replay has found. */
#ifndef INA_TOOLS_CLI_PLACE_REPLAY_PRINT_H
#define INA_TOOLS_CLI_PLACE_REPLAY_PRINT_H

#include <plan/place/replay/replay.h>

struct replay_report {
	struct trace trace;
	struct replay_options options;
	struct replay_result results[PLACE_POLICIES];
	u32 count;
};

void place_print_replay(const struct replay_report *report, bool json);

#endif /* INA_TOOLS_CLI_PLACE_REPLAY_PRINT_H */
