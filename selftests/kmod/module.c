// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module as a whole: sysfs, loading and unloading. */
#include <sys/syscall.h>

#include "job.h"

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	must(write(fd, text, strlen(text)) > 0);
	close(fd);
}

static int sysfs_open(const char *folder, const char *name, int flags)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/ina/%s/%s", folder, name);
	return open(path, flags);
}

u64 sysfs_read(const char *folder, const char *name)
{
	int fd = sysfs_open(folder, name, O_RDONLY);
	char text[32] = "";

	must(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return strtoull(text, NULL, 10);
}

int sysfs_write(const char *folder, const char *name, const char *text)
{
	int fd = sysfs_open(folder, name, O_WRONLY), ret;

	if (fd < 0)
		return -1;
	ret = write(fd, text, strlen(text)) < 0 ? -1 : 0;
	close(fd);
	return ret;
}

int tunable_write(const char *name, const char *text)
{
	return sysfs_write("tunables", name, text);
}

void tunables_save(struct ina_tunables *saved)
{
#define SAVE(name, value, least, most, text) \
	saved->name = sysfs_read("tunables", #name);
	INA_TUNABLES(SAVE)
}

static void tunable_restore(const char *name, u32 value)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", value);
	tunable_write(name, text);
}

/* Twice, since a least value can be refused until its most is back. */
void tunables_restore(const struct ina_tunables *saved){
#define RESTORE(name, value, least, most, text) \
	tunable_restore(#name, saved->name);
	INA_TUNABLES(RESTORE) INA_TUNABLES(RESTORE)
}

u64 module_number(const char *name)
{
	char path[64], text[32] = "";
	int fd;

	snprintf(path, sizeof(path), "/sys/module/ina/%s", name);
	fd = open(path, O_RDONLY);
	if (read(fd, text, sizeof(text) - 1) < 0)
		must(fd < 0 || errno == ENODEV);
	close(fd);
	return strtoull(text, NULL, 0);
}

bool module_unused(void)
{
	return (s64)module_number("refcnt") <= 0;
}

int module_load(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open(getenv("INA_MODULE") ?: "", O_RDONLY);
	return syscall(SYS_finit_module, fd, "", 0);
}

int module_unload(void)
{
	return syscall(SYS_delete_module, "ina", O_NONBLOCK);
}
