/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The CPU on which XDP reflects checks. mlx5, i40e and others drop a frame that is
 * redirected on a CPU whose number is not below their count of channels. So if
 * frames leave from the highest CPU that XDP runs on, they leave from all.
 */
#ifndef INA_INAD_SWITCH_CHECK_CPU_H
#define INA_INAD_SWITCH_CHECK_CPU_H

#include <core/types.h>

/* Reads on which CPUs XDP has had the switch's frames, and prepares the highest. */
void check_cpu_update(void);
/* That one. CPU 0 is prepared too. */
u32 check_cpu_last(void);

#endif /* INA_INAD_SWITCH_CHECK_CPU_H */
