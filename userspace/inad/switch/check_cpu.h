/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The CPU on which XDP reflects checks. mlx5, i40e and others drop a frame that is
 * redirected on a CPU whose number is not below their count of channels. So if
 * frames leave from the highest CPU that XDP runs on, they leave from all.
 */
#ifndef INA_INAD_SWITCH_CHECK_CPU_H
#define INA_INAD_SWITCH_CHECK_CPU_H

#include <core/types.h>

/* Finds the highest CPU on which XDP has had frames lately, and prepares it and CPU 0. */
void check_cpu_update(void);
/* The CPU that check_cpu_update() found. */
u32 check_cpu_last(void);

#endif /* INA_INAD_SWITCH_CHECK_CPU_H */
