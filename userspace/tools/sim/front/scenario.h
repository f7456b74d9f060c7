/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The files of "ina sim", which docs/reference/sim.md describes. scenario.c reads a
 * scenario file into a study, with keys.c for its keys, value.c for numbers with
 * units and profile.c for a model's profile. report.c prints the result.
 *
 * May use: tools/sim/config, tools/sim/study, tools/draw, control/rank.
 */
#ifndef INA_SIM_FRONT_SCENARIO_H
#define INA_SIM_FRONT_SCENARIO_H

#include <limits.h>

#include <tools/sim/config/check.h>

#define SCENARIO_ERROR_BYTES (PATH_MAX + INA_ERROR_BYTES)

/**
 * scenario_read() - read a scenario file
 * @path: the file
 * @error: gets the file, the line and the cause of a failure
 *
 * Return: a study that passes study_check(), for study_free(), or NULL.
 */
struct study *scenario_read(const char *path, char error[SCENARIO_ERROR_BYTES]);

#endif /* INA_SIM_FRONT_SCENARIO_H */
