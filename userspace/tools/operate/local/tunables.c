// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <control/rank/tune.h>
#include <core/tunables.h>
#include <tools/operate/system.h>
#include <util/macros.h>
#include <util/text.h>

#include "tunables.h"

#define TUNABLES_PATH MODULE_SYSFS "/tunables/"

#define TUNABLE(name, value, least, most, text) \
	{ #name, text, value, least, most, offsetof(struct ina_tunables, name) },

const struct tunable tunables[] = { INA_TUNABLES(TUNABLE) };
const u32 tunable_count = ARRAY_SIZE(tunables);

_Static_assert(ARRAY_SIZE(tunables) <= 32, "settings.given is too narrow");

u32 tunable_value(const struct ina_tunables *tune, u32 index)
{
	return *(const u32 *)((const char *)tune + tunables[index].offset);
}

bool tunable_is_host_wide(u32 index)
{
	return index >= INA_FLOW_TUNABLE_COUNT;
}

int tunable_find(const char *name, char error[INA_ERROR_BYTES])
{
	for (u32 i = 0; i < tunable_count; i++)
		if (!strcmp(name, tunables[i].name))
			return i;
	return ina_explain(
		error, -EINVAL,
		"no tunable is called \"%.64s\"; ina tune lists them", name);
}

bool tunables_in_sysfs(void)
{
	return !access(TUNABLES_PATH, F_OK);
}

int tunables_load(struct ina_tunables *tune, char error[INA_ERROR_BYTES])
{
	char path[128], value[32];

	if (!tunables_in_sysfs())
		return ina_tune_load(tune, error);
	*tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	for (u32 i = 0; i < tunable_count; i++) {
		snprintf(path, sizeof(path), TUNABLES_PATH "%s",
			 tunables[i].name);
		if (file_line(path, value, sizeof(value)) &&
		    ina_tune_set(tune, tunables[i].name, value, error))
			return -EINVAL;
	}
	return 0;
}

int tunable_write_default(const char *name, u32 value,
			  char error[INA_ERROR_BYTES])
{
	char path[128];
	int fd, err = 0;

	snprintf(path, sizeof(path), TUNABLES_PATH "%s", name);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || dprintf(fd, "%u\n", value) < 0)
		err = ina_explain(error, -errno, "cannot write %s: %s%s", path,
				  strerror(errno),
				  errno == EACCES ? "; it needs root" : "");
	if (fd >= 0)
		close(fd);
	return err;
}
