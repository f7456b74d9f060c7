/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A report that is printed again and again, in place if there is a terminal. */
#ifndef INA_TOOLS_CLI_ADMIN_SCREEN_H
#define INA_TOOLS_CLI_ADMIN_SCREEN_H

#include <core/types.h>

void screen_open(bool may_redraw);
void screen_close(void);
/*
 * Clears the screen for the next report. False if reports are printed in
 * sequence.
 */
bool screen_begin(void);
/*
 * Waits until ina_now_ns() reaches @at. False if the user typed q or sent a
 * signal.
 */
bool screen_wait(u64 at);

#endif /* INA_TOOLS_CLI_ADMIN_SCREEN_H */
