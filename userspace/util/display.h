/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Text and numbers for output. Any thread may call these. */
#ifndef INA_UTIL_DISPLAY_H
#define INA_UTIL_DISPLAY_H

#include <stdbool.h>

/**
 * ina_is_displayable() - check that a terminal, JSON and XML can all show a text
 * @text: any bytes
 */
bool ina_is_displayable(const char *text);

struct number_text {
	char text[48];
};

/**
 * ina_format_number() - print a number without an exponent
 * @number: any
 * @digits: how many are significant; all those before the point are printed
 */
struct number_text ina_format_number(double number, int digits);

/* ina_format_number() as a string, which lasts until the end of the statement. */
#define ina_number_text(number, digits) (ina_format_number(number, digits).text)

#endif /* INA_UTIL_DISPLAY_H */
