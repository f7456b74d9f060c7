// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <unistd.h>

#include "files.h"

const char *const file_names[FILES_MAX] = { "0", "1", "2", "3" };

static struct input files[FILES_MAX];
static u32 count;

u32 files_mount(const struct input *input)
{
	const u8 *at = input->data, *end = at + input->size, *cut;

	count = 0;
	while (count < FILES_MAX - 1 && (cut = memchr(at, '\f', end - at))) {
		files[count++] = (struct input){ at, cut - at };
		at = cut + 1;
	}
	files[count++] = (struct input){ at, end - at };
	return count;
}

void files_unmount(void)
{
	count = 0;
}

static const struct input *find(const char *path)
{
	for (u32 i = 0; i < count; i++)
		if (!strcmp(path, file_names[i]))
			return &files[i];
	errno = ENOENT;
	return NULL;
}

REAL(fopen);
REAL(access);

FILE *__wrap_fopen(const char *path, const char *mode)
{
	const struct input *file = find(path);

	/* libFuzzer writes out an input that fails while its files are mounted. */
	if (!count || !strcmp(mode, "wb"))
		return __real_fopen(path, mode);
	return file ? fmemopen((void *)file->data, file->size, "r") : NULL;
}

int __wrap_access(const char *path, int mode)
{
	if (!count)
		return __real_access(path, mode);
	return find(path) ? 0 : -1;
}
