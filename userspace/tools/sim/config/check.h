/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Validation of a study against the simulator's limits. */
#ifndef INA_SIM_CONFIG_CHECK_H
#define INA_SIM_CONFIG_CHECK_H

#include "study.h"

/**
 * study_check() - check a study against the simulator's limits
 * @study: the study
 * @error: gets the cause of a failure
 *
 * Return: true if it can run.
 */
bool study_check(const struct study *study, char error[STUDY_ERROR_BYTES]);

/**
 * study_all_slots() - the slots of all endpoints together
 * @network: the study's network
 */
u64 study_all_slots(const struct study_network *network);

#endif /* INA_SIM_CONFIG_CHECK_H */
