/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Allocation for programs: these functions exit if there is no memory. Not for
 * libina.
 */
#ifndef INA_UTIL_MUST_H
#define INA_UTIL_MUST_H

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/**
 * must() - exit if an allocation has failed
 * @memory: its result, which is returned
 */
static inline void *must(void *memory)
{
	if (!memory)
		errx(1, "out of memory");
	return memory;
}

/**
 * must_alloc() - allocate a zeroed array
 * @count: of elements; may be 0
 * @size: of each
 */
static inline void *must_alloc(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size ?: 1));
}

/**
 * must_vformat() - must_format() with a va_list
 * @format: as for printf()
 * @args: its arguments
 */
__attribute__((format(printf, 1, 0))) static inline char *
must_vformat(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

/**
 * must_format() - print into new memory, which the caller frees
 * @format: as for printf()
 * @...: its arguments
 */
__attribute__((format(printf, 1, 2))) static inline char *
must_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = must_vformat(format, args);
	va_end(args);
	return text;
}

#endif /* INA_UTIL_MUST_H */
