/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_DRAW_TEXT_H
#define INA_DRAW_TEXT_H

#include <stdbool.h>

/* Whether a terminal, JSON and XML can all show @text as it is. */
bool draw_is_text(const char *text);

#endif /* INA_DRAW_TEXT_H */
