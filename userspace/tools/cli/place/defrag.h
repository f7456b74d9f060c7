/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ina place defrag: which jobs to move so that whole hosts are free. */
#ifndef INA_TOOLS_CLI_PLACE_DEFRAG_H
#define INA_TOOLS_CLI_PLACE_DEFRAG_H

int place_defrag_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_PLACE_DEFRAG_H */
