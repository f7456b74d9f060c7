/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ina place replay: runs a history of jobs under a policy. */
#ifndef INA_TOOLS_CLI_PLACE_REPLAY_H
#define INA_TOOLS_CLI_PLACE_REPLAY_H

int place_replay_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_PLACE_REPLAY_H */
