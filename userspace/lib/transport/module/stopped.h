/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The module sees that inad listens, but not whether it can answer. */
#ifndef INA_LIB_STOPPED_H
#define INA_LIB_STOPPED_H

#include <sys/types.h>

/* The pid of this host's inad if a signal has stopped it, and else 0. */
pid_t ina_stopped_inad(void);

#endif /* INA_LIB_STOPPED_H */
