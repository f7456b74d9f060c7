// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "inject.h"

#define SLAB "/sys/kernel/debug/failslab"
#define PAGES "/sys/kernel/debug/fail_page_alloc"
#define COPIES "/sys/kernel/debug/fail_usercopy"
#define NO_ORDER 64

static int nth_fd = -1;

static void set(const char *kind, const char *name, u64 value)
{
	char path[128], text[32];

	snprintf(path, sizeof(path), "%s/%s", kind, name);
	snprintf(text, sizeof(text), "%llu", value);
	write_file(path, text);
}

static void set_range(const char *kind, u64 start, u64 end)
{
	set(kind, "require-start", start);
	set(kind, "require-end", end);
}

bool inject_possible(void)
{
	return !access(SLAB "/require-start", W_OK) && !access(PAGES, F_OK) &&
	       !access(COPIES, F_OK);
}

void inject_reset(void)
{
	const char *const kinds[] = { SLAB, PAGES, COPIES };

	for (u32 i = 0; i < 3 && inject_possible(); i++) {
		set(kinds[i], "probability", 0);
		set(kinds[i], "verbose", 0);
		set_range(kinds[i], 0, ~0ULL);
	}
}

void inject_prepare(bool pages)
{
	inject_reset();
	set(SLAB, "ignore-gfp-wait", 0);
	set(PAGES, "ignore-gfp-wait", 0);
	set(PAGES, "ignore-gfp-highmem", 0);
	set(PAGES, "min-order", pages ? 0 : NO_ORDER);
}

/* From the symbol @name to the next. */
static void find_function(const char *name, u64 *start, u64 *end)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[512], found[256] = "";

	must(symbols);
	while (strcmp(found, name))
		must(fgets(line, sizeof(line), symbols) &&
		     sscanf(line, "%llx %*c %255s", start, found) == 2);
	must(fgets(line, sizeof(line), symbols));
	*end = strtoull(line, NULL, 16);
	fclose(symbols);
}

void inject_only_under(const char *function)
{
	u64 start, end;

	find_function(function, &start, &end);
	set_range(SLAB, start, end);
	set_range(COPIES, start, end);
}

void inject_arm(u32 nth)
{
	char text[16];

	if (nth_fd < 0)
		nth_fd = open("/proc/thread-self/fail-nth", O_RDWR);
	must(write(nth_fd, text, sprintf(text, "%u", nth)) > 0);
}

/* Reading the count is a copy too, which can be the one to fail. */
bool inject_disarm(void)
{
	char text[16] = "";
	bool came = pread(nth_fd, text, sizeof(text), 0) > 0 && *text == '0';

	while (write(nth_fd, "0", 1) < 0)
		must(errno == EFAULT);
	return came;
}

void inject_by_chance(u32 percent)
{
	u64 start = module_number("sections/.text");
	u64 end = start + module_number("coresize");
	const char *const kinds[] = { SLAB, PAGES };

	inject_prepare(true);
	/* A page fault in a user copy would show as a bad buffer. */
	set(PAGES, "ignore-gfp-wait", 1);
	for (u32 i = 0; i < 2; i++) {
		set_range(kinds[i], start, end);
		set(kinds[i], "times", 1 << 30);
		set(kinds[i], "probability", i ? 5 * percent : percent);
	}
}
