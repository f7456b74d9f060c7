/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_UTIL_DISPLAY_H
#define INA_UTIL_DISPLAY_H

#include <stdbool.h>

/* Whether a terminal, JSON and XML can all show @text as it is. */
bool ina_is_displayable(const char *text);

struct number_text {
	char text[48];
};

struct number_text ina_format_number(double number, int digits);
/*
 * @number to so many significant @digits, but with all those before the point,
 * and never with an exponent. It lasts until the end of the statement.
 */
#define ina_number_text(number, digits) (ina_format_number(number, digits).text)

#endif /* INA_UTIL_DISPLAY_H */
