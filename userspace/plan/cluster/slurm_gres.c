// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Slurm's lists of generic resources, and of numbers. */
#include <stdlib.h>
#include <strings.h>

#include "slurm.h"

static void add_type(char **types, const char *type)
{
	char *known = must_format("+%s+", *types ?: "");
	char *wanted = must_format("+%s+", type);

	if (!strstr(known, wanted)) {
		free(*types);
		*types = must_format("%s%s", known[2] ? known + 1 : "", type);
	}
	free(wanted);
	free(known);
}

/* What follows "gpu": [:type][:no_consume][:count] */
static int read_gpu(struct cluster_reader *reader, char *fields, double *gpus,
		    char **types)
{
	const char *type = NULL;
	double count = 1;
	int err = 0;

	while (fields) {
		const char *field = strsep(&fields, ":");

		/* A type may begin with a digit, as 1g.5gb and 2080ti do. */
		if (!fields && (type || !field[strspn(field, "0123456789-")]) &&
		    strcmp(field, "no_consume") != 0)
			err = reader_number(reader, "the GPU count in Gres",
					    field, CLUSTER_GPUS_MAX, &count);
		else if (strcmp(field, "no_consume") != 0)
			type = field;
	}
	if (!err && count != (u32)count)
		err = reader_fail(
			reader,
			"the GPU count in Gres is %g, not a whole number",
			count);
	if (err)
		return err;
	*gpus += count;
	/* Types that are too long already will be refused. */
	if (type && *type && count &&
	    (!*types ||
	     strnlen(*types, HOSTLIST_NAME_MAX + 1) <= HOSTLIST_NAME_MAX))
		add_type(types, type);
	return 0;
}

/* Takes out "(S:0-1)" and "(IDX:0,2)", whose commas part nothing. */
static void cut_parentheses(char *text)
{
	char *to = text;
	int depth = 0;

	for (char *c = text; *c; c++) {
		depth += *c == '(';
		if (!depth)
			*to++ = *c;
		depth -= depth && *c == ')';
	}
	*to = '\0';
}

int slurm_count_gpus(struct cluster_reader *reader, const char *gres, u32 *gpus,
		     char **type)
{
	char *copy = plan_strdup(gres), *rest = copy, *types = NULL;
	double count = 0;
	int err = 0;

	cut_parentheses(copy);
	while (!err && rest && count <= CLUSTER_GPUS_MAX) {
		char *item = strsep(&rest, ",");

		if (!strcasecmp(strsep(&item, ":"), "gpu"))
			err = read_gpu(reader, item, &count, &types);
	}
	if (!err && count > CLUSTER_GPUS_MAX)
		err = reader_fail(reader, "a node has more than %d GPUs",
				  CLUSTER_GPUS_MAX);
	*gpus = count;
	if (!err && type)
		err = reader_set_text(reader, "the GPU type", type, types);
	free(types);
	free(copy);
	return err;
}

/*
 * @item is such as "shard:a100:3(2/4,0/4,1/4)". Older releases give only the
 * total, which takes one GPU at least.
 */
static u32 count_lenders(const char *item)
{
	const char *end = item + strcspn(item, ",("), *c;
	u32 gpus = 0;

	if (!strncmp(end, "(null):", 7))
		end += 1 + strcspn(end + 1, ",(");
	c = end;
	if (*c != '(' || !strncmp(c, "(IDX", 4))
		return !!strtoul((char *)memrchr(item, ':', end - item) + 1,
				 NULL, 10);
	for (; *c == '(' || *c == ','; c += 1 + strcspn(c + 1, ",)"))
		gpus += !!strtoul(c + 1, NULL, 10);
	return gpus;
}

u32 slurm_count_shared_gpus(const char *gres_used)
{
	u32 gpus = 0;

	for (const char *c = gres_used; c && gpus < CLUSTER_GPUS_MAX;) {
		if (!strncmp(c, "shard:", 6) || !strncmp(c, "mps:", 4))
			gpus += count_lenders(c);
		c += strcspn(c, ",(");
		c = *c == '(' ? strchr(c, ')') : *c ? c + 1 : NULL;
	}
	return gpus;
}

double slurm_count_ids(const char *ids)
{
	double count = 0;

	for (char *end; ids; ids = *end == ',' ? end + 1 : NULL) {
		unsigned long first = strtoul(ids, &end, 10), last = first;

		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		count += last >= first ? last - first + 1 : 0;
	}
	return count;
}
