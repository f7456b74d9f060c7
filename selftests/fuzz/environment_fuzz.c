// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* libina's environment variables, a line of NAME=value for each. */
#include <core/packet.h>
#include <lib/bootstrap/launcher/launcher.h>
#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "files.h"

#define VARIABLES_MAX 32

REAL(getaddrinfo);

/* The resolver is mocked, so that the input never reaches a name server. */
int __wrap_getaddrinfo(const char *host, const char *service,
		       const struct addrinfo *hints, struct addrinfo **list)
{
	struct addrinfo numeric = *hints;

	numeric.ai_flags |= AI_NUMERICHOST;
	return __real_getaddrinfo(host, service, &numeric, list);
}

/* No file is made where the input says that the home is. */
int __wrap_ina_key_file_read(u8 *secret, char *path, char *error)
{
	memset(secret, 's', INA_KEY_BYTES);
	memset(path, 'p', PATH_MAX - 1);
	path[PATH_MAX - 1] = '\0';
	return 0;
}

static void read_environment(void)
{
	char error[INA_ERROR_BYTES] = "";
	struct ina_env env;
	const struct ina_job *job = &env.config.job;

	if (ina_env_read(&env, error)) {
		MUST_EXPLAIN(error);
		return;
	}
	MUST(env.config.rank < job->size && env.config.timeout_ms);
	MUST(job->size + job->dedicated <= INA_RANKS_MAX);
	MUST(job->size == 1 || (*job->key && *env.key_advice));
	MUST(job->root.port && ina_ports_valid(&env.tune));
}

bool fuzz(struct input *input)
{
	char *text = strndup((const char *)input->data, input->size);
	char *variables[VARIABLES_MAX + 1] = {}, *rest;
	char **own = environ;

	/* No empty lines: glibc's getenv() reads two bytes of every entry. */
	for (u32 i = 0; i < VARIABLES_MAX; i++)
		variables[i] = strtok_r(i ? NULL : text, "\n", &rest);
	files_mount(input);
	environ = variables;
	read_environment();
	environ = own;
	files_unmount();
	free(text);
	return true;
}
