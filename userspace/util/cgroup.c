// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cgroup.h"
#include "text.h"

/* The first two numbers of a file. Those that it lacks are 0, as is "max". */
static void read_numbers(const char *folder, const char *name, long *numbers)
{
	char text[PATH_MAX + 32], *rest;
	FILE *file;

	numbers[0] = 0;
	numbers[1] = 0;
	snprintf(text, sizeof(text), "%s/%s", folder, name);
	file = fopen(text, "re");
	if (!file)
		return;
	if (fgets(text, sizeof(text), file)) {
		numbers[0] = strtol(text, &rest, 10);
		numbers[1] = strtol(rest, NULL, 10);
	}
	fclose(file);
}

static u32 quota_of(const char *folder, bool unified)
{
	long numbers[3];

	read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
	if (!unified)
		read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
	if (numbers[0] <= 0 || numbers[1] <= 0)
		return ~0U;
	return ina_min((numbers[0] - 1) / numbers[1] + 1, INT_MAX);
}

/*
 * Tries @path and each of its parents. In a container only the last, the mount
 * itself, may exist.
 */
static u32 lowest_quota(const char *mount, char *path, bool unified)
{
	char folder[PATH_MAX], *slash;
	u32 lowest = ~0U;

	do {
		u32 quota;

		snprintf(folder, sizeof(folder), "%s%s%s", mount,
			 unified ? "" : "/cpu", path);
		quota = quota_of(folder, unified);
		lowest = ina_min(lowest, quota);
		slash = strrchr(path, '/');
		if (slash)
			*slash = '\0';
	} while (slash);
	return lowest;
}

static bool has_cpu(const char *controllers)
{
	char name[32];

	while (ina_next_item(&controllers, name, sizeof(name)))
		if (!strcmp(name, "cpu"))
			return true;
	return false;
}

u32 ina_cgroup_cpus(const char *list, const char *mount)
{
	FILE *file = fopen(list, "re");
	char line[PATH_MAX];
	u32 lowest = ~0U;

	if (!file)
		return lowest;
	/* Each line is NUMBER:CONTROLLERS:PATH. */
	while (fgets(line, sizeof(line), file)) {
		char *rest = line, *controllers, *path;
		u32 quota;

		strsep(&rest, ":");
		controllers = strsep(&rest, ":");
		path = strsep(&rest, "\n");
		if (!path || (*controllers && !has_cpu(controllers)))
			continue;
		quota = lowest_quota(mount, path, !*controllers);
		lowest = ina_min(lowest, quota);
	}
	fclose(file);
	return lowest;
}
