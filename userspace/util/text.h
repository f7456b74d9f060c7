/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading settings, wording errors, and small needs of all parts. */
#ifndef INA_UTIL_TEXT_H
#define INA_UTIL_TEXT_H

#include <core/types.h>

/* Writes the reason to @error and returns @err. */
int ina_explain(char error[INA_ERROR_BYTES], int err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

int ina_random(void *to, size_t bytes, char error[INA_ERROR_BYTES]);

/* NULL if the variable is unset or empty. */
const char *ina_getenv(const char *name);

/* Reads the decimal @text of the setting @name, or explains with -EINVAL. */
int ina_parse_number(const char *name, const char *text, u32 least, u32 most,
		     u32 *number, char error[INA_ERROR_BYTES]);

/* The same for the variable @name. Leaves @number alone if it is not set. */
int ina_read_number(const char *name, u32 least, u32 most, u32 *number,
		    char error[INA_ERROR_BYTES]);

/* Reads a decimal such as "2.5" as 2500. False unless that is 1 to @most. */
bool ina_parse_thousandths(const char *text, u32 most, u32 *number);

/* The index of @text in @words, which end with NULL, or explains with -EINVAL. */
int ina_choose(const char *name, const char *text, const char *const *words,
	       char error[INA_ERROR_BYTES]);

/*
 * Moves the next item of a list, which commas or blanks separate, from @list
 * to @item, cutting it to @size. False at the end.
 */
bool ina_next_item(const char **list, char *item, size_t size);

#endif /* INA_UTIL_TEXT_H */
