/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_DRAW_TEXT_H
#define INA_DRAW_TEXT_H

#include <stdbool.h>

/* Whether a terminal, JSON and XML can all show @text as it is. */
bool draw_is_text(const char *text);

struct number_text {
	char text[48];
};

struct number_text draw_format_number(double number, int digits);
/*
 * @number to so many significant @digits, but with all those before the point,
 * and never with an exponent. It lasts until the end of the statement.
 */
#define draw_number(number, digits) (draw_format_number(number, digits).text)

#endif /* INA_DRAW_TEXT_H */
