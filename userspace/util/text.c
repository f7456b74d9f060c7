// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "text.h"

#define BLANKS " \t\r\n"

int ina_explain(char error[INA_ERROR_BYTES], int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error, INA_ERROR_BYTES, format, args);
	va_end(args);
	return err;
}

const char *ina_getenv(const char *name)
{
	const char *text = getenv(name);

	return text && *text ? text : NULL;
}

int ina_parse_number(const char *name, const char *text, u32 least, u32 most,
		     u32 *number, char error[INA_ERROR_BYTES])
{
	const char *start = text + strspn(text, BLANKS), *end = start;
	u64 value = 0;

	while (*end >= '0' && *end <= '9' && value <= most)
		value = value * 10 + (*end++ - '0');
	if (end == start || end[strspn(end, BLANKS)] || value < least ||
	    value > most)
		return ina_explain(
			error, -EINVAL,
			"%s is \"%.64s\"; give a whole number from %u to %u",
			name, text, least, most);
	*number = value;
	return 0;
}

int ina_read_number(const char *name, u32 least, u32 most, u32 *number,
		    char error[INA_ERROR_BYTES])
{
	const char *text = ina_getenv(name);

	return text ? ina_parse_number(name, text, least, most, number, error) :
		      0;
}

/* Not by strtod(), whose decimal point is the locale's. */
bool ina_parse_thousandths(const char *text, u32 most, u32 *number)
{
	u64 value = 0;

	while (*text >= '0' && *text <= '9' && value <= most)
		value = value * 10 + (*text++ - '0') * 1000;
	if (*text == '.')
		for (int worth = 100; *++text >= '0' && *text <= '9';
		     worth /= 10)
			value += (*text - '0') * worth;
	if (text[strspn(text, " \r\n")] || !value || value > most)
		return false;
	*number = value;
	return true;
}

bool ina_next_item(const char **list, char *item, size_t size)
{
	const char *start = *list + strspn(*list, "," BLANKS);
	size_t length = strcspn(start, "," BLANKS);

	snprintf(item, size, "%.*s", (int)ina_min(length, size), start);
	*list = start + length;
	return length;
}

int ina_random(void *to, size_t bytes, char error[INA_ERROR_BYTES])
{
	if (!getentropy(to, bytes))
		return 0;
	return ina_explain(error, -errno, "no random numbers: %s",
			   strerror(errno));
}

int ina_choose(const char *name, const char *text, const char *const *words,
	       char error[INA_ERROR_BYTES])
{
	int i;

	for (i = 0; words[i]; i++)
		if (!strcmp(text, words[i]))
			return i;
	ina_explain(error, 0, "%s has \"%.64s\"; choose from", name, text);
	for (i = 0; words[i]; i++) {
		size_t used = strlen(error);

		snprintf(error + used, INA_ERROR_BYTES - used, "%s %s",
			 i ? "," : "", words[i]);
	}
	return -EINVAL;
}
