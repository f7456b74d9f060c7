// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include <util/text.h>

#include "value.h"

#define PLAIN 0
#define SHOWN 1 /* error messages use the largest of these units that fits */
#define EXACT 2 /* case-sensitive, as another case could mean bits or bytes */

struct unit {
	const char *name;
	double scale;
	u32 flags;
};

static const struct unit sizes[] = {
	{ "B", 1, SHOWN | EXACT },
	{ "KiB", 1 << 10, SHOWN },
	{ "MiB", 1 << 20, SHOWN },
	{ "GiB", 1 << 30, SHOWN },
	{ "", 1, PLAIN },
	{ "K", 1 << 10, PLAIN },
	{ "M", 1 << 20, PLAIN },
	{ "G", 1 << 30, PLAIN },
	{ "kB", 1e3, EXACT },
	{ "KB", 1e3, EXACT },
	{ "MB", 1e6, EXACT },
	{ "GB", 1e9, EXACT },
	{},
};

static const struct unit times[] = {
	{ "ns", 1, SHOWN },
	{ "us", 1e3, SHOWN },
	{ "ms", 1e6, SHOWN },
	{ "s", 1e9, SHOWN },
	{ "\xc2\xb5s", 1e3, PLAIN }, /* the micro sign */
	{ "\xce\xbcs", 1e3, PLAIN }, /* and the Greek letter */
	{},
};

static const struct unit rates[] = {
	{ "mbit", 1e-3, SHOWN },
	{ "gbit", 1, SHOWN },
	{ "mbit/s", 1e-3, PLAIN },
	{ "gbit/s", 1, PLAIN },
	{ "Mbps", 1e-3, EXACT },
	{ "Gbps", 1, EXACT },
	{},
};

static const struct unit shares[] = { { "%", 0.01, SHOWN }, {} };

static const struct kind {
	const char *noun, *example;
	const struct unit *units;
} kinds[] = {
	[VALUE_SIZE] = { "size", "4MiB or 2.5MB", sizes },
	[VALUE_TIME] = { "time", "10us or 2.5ms", times },
	[VALUE_RATE] = { "rate", "100gbit", rates },
	[VALUE_SHARE] = { "percentage", "10%", shares },
};

/* NaN unless @text is a decimal and one of @units. Zero needs no unit. */
static double measure(const char *text, const struct unit *units)
{
	size_t length = strspn(text, "0123456789.eE+-");
	char *end;
	double number = strtod(text, &end);

	if (!length || end != text + length)
		return NAN;
	end += strspn(end, " \t");
	for (; units->name; units++)
		if (!(units->flags & EXACT ? strcmp : strcasecmp)(end,
								  units->name))
			return number * units->scale;
	return !*end && !number ? 0 : NAN;
}

static const struct unit *unit_for(double value, const struct unit *units)
{
	while (units[1].flags & SHOWN && units[1].scale <= value)
		units++;
	return units;
}

static int refuse(const char *name, const char *text,
		  const struct value_range *range, char error[INA_ERROR_BYTES])
{
	const struct kind *kind = &kinds[range->kind];
	const struct unit *low = unit_for(range->least, kind->units);
	const struct unit *high = unit_for(range->most, kind->units);

	return ina_explain(
		error, -EINVAL,
		"%s is \"%.64s\"; give a %s from %g%s to %g%s, like %s", name,
		text, kind->noun, range->least / low->scale,
		range->least ? low->name : "", range->most / high->scale,
		high->name, kind->example);
}

int value_read(const char *name, const char *text,
	       const struct value_range *range, void *field,
	       char error[INA_ERROR_BYTES])
{
	double value;

	if (range->kind == VALUE_COUNT)
		return ina_parse_number(name, text, range->least, range->most,
					field, error);
	value = measure(text, kinds[range->kind].units);
	if (!(value >= range->least && value <= range->most))
		return refuse(name, text, range, error);
	/* Refuse a fraction of a byte: 4.096 is more likely to mean 4096. */
	if (range->kind == VALUE_SIZE && strchr(text, '.') &&
	    !text[strspn(text, "0123456789.")])
		return refuse(name, text, range, error);
	if (range->kind == VALUE_SIZE || range->kind == VALUE_TIME)
		*(u64 *)field = llround(value);
	else
		*(double *)field = value;
	return 0;
}
