// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <lib/bootstrap/flow.h>
#include <tools/console/args.h>
#include <util/net/address.h>
#include <util/net/resolve.h>

#include "reducer.h"

static void set_variable(const char *name, const char *text)
{
	if (setenv(name, text, true))
		err(1, "cannot set %s", name);
}

static void set_number(const char *name, u32 number)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", number);
	set_variable(name, text);
}

static void read_job(struct ina_env *env)
{
	char error[INA_ERROR_BYTES];

	if (ina_env_read(env, error))
		errx(EXIT_USAGE, "%s", error);
}

static int serve(struct ina_env *env, u32 index)
{
	char error[INA_ERROR_BYTES];
	struct ina_owner *owner;
	struct ina_fault fault;
	struct ina_info info;

	env->config.rank = env->config.job.size + index;
	if (ina_transport_open(env, &env->config, &owner, error))
		errx(1, "%s", error);
	if (ina_transport_check(env, owner, error)) {
		owner->ops->close(owner);
		errx(1, "%s", error);
	}
	/* A reducer posts no message, so this wait ends only when the job does. */
	while (owner->ops->wait(owner) == -EINTR)
		;
	owner->ops->info(owner, &info);
	owner->ops->fault(owner, &fault, error);
	owner->ops->close(owner);
	if (info.state == INA_STATE_FAILED)
		errx(1, "%s", error);
	if (env->log)
		fprintf(stderr, "ina: reducer %u reduced %llu fragments\n",
			index, info.counters.reduced);
	return 0;
}

int reducer_run(u32 index)
{
	struct ina_env env;

	if (!getenv("INA_WORLD_SIZE") || !getenv("INA_REDUCERS"))
		cli_usage_error(
			"--index needs INA_WORLD_SIZE and INA_REDUCERS, as the job's ranks have them");
	set_number("INA_RANK", 0);
	read_job(&env);
	if (index >= env.config.job.dedicated)
		cli_usage_error("--index must be less than INA_REDUCERS, %u",
				env.config.job.dedicated);
	return serve(&env, index);
}

int reducer_run_launched(u32 reducers, char **command)
{
	char key[INA_KEY_BYTES + 1];
	struct ina_env env;
	u32 rank, ranks;

	unsetenv("INA_REDUCERS");
	read_job(&env);
	if (env.config.job.size < reducers + 2)
		cli_usage_error(
			"--last %u leaves fewer than 2 of the %u processes as ranks",
			reducers, env.config.job.size);
	rank = env.config.rank;
	ranks = env.config.job.size - reducers;
	if (rank >= ranks) {
		env.config.job.size = ranks;
		env.config.job.dedicated = reducers;
		return serve(&env, rank - ranks);
	}
	set_number("INA_RANK", rank);
	set_number("INA_WORLD_SIZE", ranks);
	set_number("INA_REDUCERS", reducers);
	/* Once INA_RANK is set, libina no longer asks the launcher for these. */
	set_number("INA_JOB", env.config.id);
	set_variable("INA_ROOT", ina_addr_text(&env.config.job.root));
	snprintf(key, sizeof(key), "%.*s", INA_KEY_BYTES, env.config.job.key);
	set_variable("INA_KEY", key);
	set_variable("INA_IFNAME", env.config.ifname);
	execvp(command[0], command);
	err(1, "cannot run %s", command[0]);
}
