// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina reducer */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <lib/bootstrap/channel.h>
#include <util/net/resolve.h>

#include "tools/cli/commands.h"

#define REDUCERS_MAX (INA_RANKS_MAX - 2)

static const char help[] =
	"Usage: ina reducer --index I\n"
	"       ina reducer --last K -- COMMAND...\n"
	"\n"
	"Serves as a dedicated reducer (a parameter server) until the job ends.\n"
	"\n"
	"      --index I   be reducer I, from 0, of a job with INA_REDUCERS=K. It needs\n"
	"                  the ranks' INA_REDUCERS, INA_WORLD_SIZE, INA_ROOT and INA_KEY\n"
	"      --last K    under a launcher: the last K of its processes are reducers,\n"
	"                  and the others run COMMAND as a job that is K ranks smaller\n";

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
	if (ina_wire_open(env, &env->config, &owner, error))
		errx(1, "%s", error);
	if (ina_wire_check(env, owner, error)) {
		owner->ops->close(owner);
		errx(1, "%s", error);
	}
	/* No message ever completes here, so the wait ends with the job. */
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

static int run_alone(u32 index)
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

static int run_launched(u32 reducers, char **command)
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

int reducer_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "index", required_argument, NULL, 'i' },
		{ "last", required_argument, NULL, 'l' },
		CLI_LAST_OPTIONS,
	};
	int option, index = -1, last = 0;

	while ((option = cli_option(argc, argv, "+:", options, help)) >= 0) {
		if (option == 'i')
			index = cli_number("--index", optarg, 0,
					   REDUCERS_MAX - 1);
		else
			last = cli_number("--last", optarg, 1, REDUCERS_MAX);
	}
	if ((index >= 0) == (last > 0))
		cli_usage_error("give either --index or --last");
	if (!last) {
		cli_no_operands(argc, argv);
		return run_alone(index);
	}
	if (optind == argc)
		cli_usage_error("--last needs a command for the ranks");
	return run_launched(last, argv + optind);
}
