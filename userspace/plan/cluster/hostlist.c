// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "hostlist.h"

#define SEPARATORS ", \t\n"
#define DIGITS "0123456789"
#define DIGITS_MAX 18

struct range {
	u64 first, last;
	int width;
};

/* Reads "7" or "007-010" and the comma or bracket after it. */
static const char *read_range(const char **text, struct range *range)
{
	size_t blanks = strspn(*text, " ");
	const char *c = *text + blanks;
	size_t digits = strspn(c, DIGITS);

	/*
	 * An inner range is parsed again for each name, so its length must be
	 * bounded.
	 */
	if (blanks > HOSTLIST_NAME_MAX)
		return "a range begins with more than 255 blanks";
	if (!digits || digits > DIGITS_MAX)
		return "a range needs numbers, of at most 18 digits";
	range->width = digits;
	range->first = range->last = strtoull(c, NULL, 10);
	c += digits;
	if (*c == '-') {
		digits = strspn(++c, DIGITS);
		if (!digits || digits > DIGITS_MAX)
			return "a range needs numbers, of at most 18 digits";
		range->last = strtoull(c, NULL, 10);
		c += digits;
	}
	if (*c != ',' && *c != ']')
		return *c ? "only numbers go in brackets" : "a ] is missing";
	*text = c + 1;
	return range->last < range->first ? "a range runs backwards" : NULL;
}

/* Checks the item at *@text, moves past it, and counts without expanding. */
static const char *measure_item(const char **text, double *count)
{
	size_t length = 0;

	for (*count = 1; **text && !strchr(SEPARATORS, **text);) {
		char c = *(*text)++;
		double choices = 0;
		int widest = 0;

		if (c == ']')
			return "a [ is missing";
		while (c == '[' && (*text)[-1] != ']') {
			struct range range;
			const char *fault = read_range(text, &range);

			if (fault)
				return fault;
			choices += range.last - range.first + 1;
			widest = ina_max(widest,
					 snprintf(NULL, 0, "%0*llu",
						  range.width, range.last));
		}
		*count *= choices ?: 1;
		length += widest ?: 1;
		if (length > HOSTLIST_NAME_MAX)
			return "a name has more than 255 bytes";
	}
	return NULL;
}

/* Each level of recursion lengthens @name, so HOSTLIST_NAME_MAX bounds the depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void expand_item(const char *text, char *name, size_t length,
			struct hostlist *list)
{
	size_t plain = strcspn(text, SEPARATORS "[");
	const char *rest;

	memcpy(name + length, text, plain);
	length += plain;
	name[length] = '\0';
	if (text[plain] != '[') {
		*plan_append(list->names, list->count) = plan_strdup(name);
		return;
	}
	text += plain + 1;
	for (rest = strchr(text, ']') + 1; text < rest;) {
		struct range range = {};

		read_range(&text, &range);
		for (u64 n = range.first; n <= range.last; n++) {
			int digits = snprintf(name + length,
					      HOSTLIST_NAME_MAX + 1 - length,
					      "%0*llu", range.width, n);

			expand_item(rest, name, length + digits, list);
		}
	}
}

static int check_list(const char *text, char error[PLAN_ERROR_BYTES])
{
	const char *c = text;
	double total = 0, count;

	while (*(c += strspn(c, SEPARATORS))) {
		const char *fault = measure_item(&c, &count);

		if (fault)
			return plan_explain(error, -EINVAL,
					    "in the host list '%.200s', %s",
					    text, fault);
		total += count;
		if (total > HOSTLIST_MAX)
			return plan_explain(
				error, -EINVAL,
				"the host list '%.200s' has more than the limit of %d names",
				text, HOSTLIST_MAX);
	}
	return 0;
}

int hostlist_expand(const char *text, struct hostlist *list,
		    char error[PLAN_ERROR_BYTES])
{
	char name[HOSTLIST_NAME_MAX + 1];
	int err = check_list(text, error);
	double count;

	*list = (struct hostlist){};
	while (!err && *(text += strspn(text, SEPARATORS))) {
		expand_item(text, name, 0, list);
		measure_item(&text, &count);
	}
	return err;
}

void hostlist_free(struct hostlist *list)
{
	for (u32 i = 0; i < list->count; i++)
		free(list->names[i]);
	free(list->names);
	*list = (struct hostlist){};
}

/*
 * The length of @name without its trailing digits, unless those are too many to
 * fold.
 */
static size_t stem_of(const char *name)
{
	size_t length = strlen(name), stem = length;

	while (stem && isdigit((u8)name[stem - 1]))
		stem--;
	return length - stem > DIGITS_MAX ? length : stem;
}

static bool same_stem(const char *a, const char *b)
{
	size_t stem = stem_of(a);

	return a[stem] && stem == stem_of(b) && b[stem] && !strncmp(a, b, stem);
}

/* Prints the range that begins at @names, and returns how many it holds. */
static u32 fold_range(FILE *out, const char *const *names, u32 count)
{
	size_t stem = stem_of(*names);
	const char *first = *names + stem;
	u64 number = strtoull(first, NULL, 10);
	char next[DIGITS_MAX + 3];
	u32 run = 1;

	for (; run < count; run++) {
		snprintf(next, sizeof(next), "%0*llu", (int)strlen(first),
			 number + run);
		if (strcmp(next, names[run] + stem))
			break;
	}
	fputs(first, out);
	if (run > 1)
		fprintf(out, "-%s", names[run - 1] + stem);
	return run;
}

char *hostlist_fold(const char *const *names, u32 count)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (u32 i = 0, end; i < count; i = end) {
		for (end = i + 1; end < count; end++)
			if (!same_stem(names[i], names[end]))
				break;
		fputs(i ? "," : "", out);
		if (end == i + 1) {
			fputs(names[i], out);
			continue;
		}
		fprintf(out, "%.*s[", (int)stem_of(names[i]), names[i]);
		while (i < end) {
			i += fold_range(out, names + i, end - i);
			fputc(i < end ? ',' : ']', out);
		}
	}
	if (fclose(out))
		abort();
	return text;
}
