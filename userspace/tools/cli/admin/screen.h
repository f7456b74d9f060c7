/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A report that is printed again and again, in place if there is a terminal. */
#ifndef INA_CLI_SCREEN_H
#define INA_CLI_SCREEN_H

#include <core/types.h>

void screen_open(bool may_redraw);
void screen_close(void);
/* Wipes the screen for the next report. False if reports follow each other. */
bool screen_begin(void);
/* Waits until @at, of ina_now_ns(). False if q or a signal asks for the end. */
bool screen_wait(u64 at);

#endif /* INA_CLI_SCREEN_H */
