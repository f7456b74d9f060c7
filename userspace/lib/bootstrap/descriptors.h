/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Running out of file descriptors while a job forms. Many steps would take that
 * for something else, such as no address, no /proc or no inad, so ranks check
 * before they begin.
 */
#ifndef INA_LIB_BOOTSTRAP_DESCRIPTORS_H
#define INA_LIB_BOOTSTRAP_DESCRIPTORS_H

#include <core/types.h>

/* The most that reading the settings and resolving a name have open at once. */
#define INA_SETTINGS_DESCRIPTORS 2
/*
 * Four for a flow, one to reserve its port, three for the monitor, and one
 * temporary.
 */
#define INA_FLOW_DESCRIPTORS 9

/**
 * ina_descriptors_check() - find out whether descriptors are free; takes no lock
 * @count: how many
 * @error: gets the reason
 *
 * Return: 0, -EMFILE or -ENFILE.
 */
int ina_descriptors_check(u32 count, char error[INA_ERROR_BYTES]);

/**
 * ina_descriptors_explain() - reword an error if descriptors ran out; takes no lock
 * @err: any step's result, which is returned
 * @error: that step's reason
 */
int ina_descriptors_explain(int err, char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_DESCRIPTORS_H */
