/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shell that started a rank, which tells unnamed jobs on one host apart. */
#ifndef INA_LIB_BOOTSTRAP_LAUNCHER_SHELL_H
#define INA_LIB_BOOTSTRAP_LAUNCHER_SHELL_H

#include <core/types.h>

struct ina_shell {
	u32 pid;
	u32 session; /* only if the rank's parent is init or systemd */
	u64 started;
};

/* @rank_variable is the one that gave this process its rank. */
struct ina_shell ina_shell_find(const char *rank_variable);

#endif /* INA_LIB_BOOTSTRAP_LAUNCHER_SHELL_H */
