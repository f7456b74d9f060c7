/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The scenario file, which docs/reference/sim.md describes. */
#ifndef INA_SIM_SCENARIO_H
#define INA_SIM_SCENARIO_H

#include <limits.h>

#include <tools/sim/config/check.h>

#define SCENARIO_ERROR_BYTES (PATH_MAX + INA_ERROR_BYTES)

/* A study that can run, or NULL with the file, line and cause in @error. */
struct study *scenario_read(const char *path, char error[SCENARIO_ERROR_BYTES]);

#endif /* INA_SIM_SCENARIO_H */
