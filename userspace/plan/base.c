// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include <util/clock.h>

#include "base.h"

char *plan_strdup(const char *text)
{
	return must(strdup(text));
}

/* The allocation doubles whenever the count reaches a power of two. */
void *plan_grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count * 2 ?: 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

int plan_ascending(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

double plan_seconds(void)
{
	return ina_now_ns() / 1e9;
}

int plan_explain(char error[PLAN_ERROR_BYTES], int err, const char *format, ...)
{
	va_list args;
	char *text;

	/* An argument may be the earlier @error. */
	va_start(args, format);
	text = must_vformat(format, args);
	va_end(args);
	snprintf(error, PLAN_ERROR_BYTES, "%s", text);
	free(text);
	for (char *c = error; *c; c++)
		if ((u8)*c < ' ' || *c == 0x7f)
			*c = '?';
	return err;
}

u32 plan_find_leader(u32 *leaders, u32 node)
{
	while (leaders[node] != node)
		node = leaders[node] = leaders[leaders[node]];
	return node;
}

json_t *plan_json_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}
