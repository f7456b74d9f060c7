// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad.conf, at the start and then as a reload. */
#include <control/config/config.h>
#include <util/text.h>
#include <pwd.h>

#include "files.h"

int __wrap_cluster_key_read(const char *what, const char *path,
			    u8 key[KEY_BYTES], char error[INA_ERROR_BYTES])
{
	return *path == '/' ? 0 : ina_explain(error, -EINVAL, "no such key");
}

/* A name service may be on the network. */
struct passwd *__wrap_getpwnam(const char *name)
{
	static struct passwd ann = { .pw_uid = 1000 };

	return strcmp(name, "ann") ? NULL : &ann;
}

static bool read_config(const char *path, struct config *out)
{
	char error[CONFIG_ERROR_BYTES] = "";

	if (config_read(path, out, error)) {
		MUST_EXPLAIN(error);
		return false;
	}
	MUST(out->ports.first + INA_PORTS_LEAST <= out->ports.last + 1);
	MUST(memchr(out->socket, 0, sizeof(out->socket)));
	MUST(out->host.endpoints <= INA_ENDPOINTS_MAX);
	for (u32 i = 0; i < out->host.endpoints; i++)
		MUST(out->host.endpoint[i].capacity &&
		     ina_ip_is_unicast(&out->host.endpoint[i].addr));
	return true;
}

static void differs(const char *name)
{
	MUST(*name);
}

bool fuzz(struct input *input)
{
	static struct config fresh;

	files_mount(input);
	if (read_config("0", &config) && read_config("1", &fresh)) {
		config_keep_fixed(&fresh, differs);
		MUST(fresh.ports.first == config.ports.first);
		MUST(fresh.sw.slots == config.sw.slots);
	}
	files_unmount();
	return true;
}
