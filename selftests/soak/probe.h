/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * probe.c is linked into the soak's inad and rank. On either signal it writes
 * the bytes that are allocated to $SOAK_FOLDER/heap.PID.
 */
#ifndef SOAK_PROBE_H
#define SOAK_PROBE_H

#include <signal.h>

#define PROBE_HEAP SIGUSR1
/* Looks for leaks first, as a process that is killed never does by itself. */
#define PROBE_LEAKS SIGUSR2

#endif /* SOAK_PROBE_H */
