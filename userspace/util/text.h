/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Parsing settings, wording errors, and random bytes. Any thread may call these. */
#ifndef INA_UTIL_TEXT_H
#define INA_UTIL_TEXT_H

#include <core/types.h>

/**
 * ina_explain() - write the reason for an error
 * @error: gets the text
 * @err: is returned
 * @format: as for printf()
 * @...: its arguments
 */
int ina_explain(char error[INA_ERROR_BYTES], int err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/**
 * ina_random() - get random bytes from the kernel
 * @to: gets them
 * @bytes: at most 256
 * @error: gets the reason for a negative errno
 */
int ina_random(void *to, size_t bytes, char error[INA_ERROR_BYTES]);

/**
 * ina_getenv() - read a variable
 * @name: the variable
 *
 * Return: its value, or NULL if it is unset or empty.
 */
const char *ina_getenv(const char *name);

/**
 * ina_parse_number() - read a decimal number
 * @name: the setting, for the message
 * @text: its value
 * @least: the lowest that is valid
 * @most: the highest
 * @number: the result
 * @error: gets the reason for -EINVAL
 */
int ina_parse_number(const char *name, const char *text, u32 least, u32 most,
		     u32 *number, char error[INA_ERROR_BYTES]);

/**
 * ina_read_number() - ina_parse_number() of a variable
 * @name: the variable
 * @least: the lowest that is valid
 * @most: the highest
 * @number: is left alone if the variable is not set
 * @error: gets the reason for -EINVAL
 */
int ina_read_number(const char *name, u32 least, u32 most, u32 *number,
		    char error[INA_ERROR_BYTES]);

/**
 * ina_parse_thousandths() - read a decimal such as "2.5" as 2500
 * @text: the decimal
 * @most: the highest valid result
 * @number: the result
 *
 * Return: false unless the result is from 1 to @most.
 */
bool ina_parse_thousandths(const char *text, u32 most, u32 *number);

/**
 * ina_choose() - look a setting's value up among words
 * @name: the setting, for the message
 * @text: its value
 * @words: end with NULL
 * @error: gets the reason for a failure
 *
 * Return: the word's index, or -EINVAL.
 */
int ina_choose(const char *name, const char *text, const char *const *words,
	       char error[INA_ERROR_BYTES]);

/**
 * ina_next_item() - take an item off a list that commas or blanks separate
 * @list: advances past the item
 * @item: gets it
 * @size: of @item; a longer one is cut
 *
 * Return: false at the end of the list.
 */
bool ina_next_item(const char **list, char *item, size_t size);

#endif /* INA_UTIL_TEXT_H */
