// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Finds a job's ranks, rank 0's address and the job's number in the launcher's
 * variables.
 */
#include <arpa/inet.h>
#include <core/handshake/handshake.h>
#include <stdint.h>

#include "launcher.h"
#include "slurm.h"
#include "control/rank/tune.h"
#include "job_key.h"
#include "util/net/resolve.h"
#include "util/text.h"

/* Each launcher's variables, in the order in which the launchers are tried. */
static const struct launcher {
	const char *rank;
	const char *size;
	const char *job[2]; /* together they tell its jobs apart */
	const char *secret; /* random, and known only to one job's processes */
} launchers[] = {
	{ "INA_RANK", "INA_WORLD_SIZE", {}, NULL },
	{ "RANK", "WORLD_SIZE", { "MASTER_PORT" }, NULL },
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid" },
	  "OMPI_MCA_orte_precondition_transports" },
	{ "SLURM_PROCID",
	  "SLURM_NTASKS",
	  { "SLURM_JOB_ID", "SLURM_STEP_ID" },
	  NULL },
	{},
};

/*
 * A lone RANK or WORLD_SIZE may belong to another program, and is ignored. A
 * lone INA_RANK or INA_WORLD_SIZE is an error.
 */
static const struct launcher *find_launcher(char *error)
{
	for (const struct launcher *l = launchers; l->rank; l++) {
		bool rank = ina_getenv(l->rank), size = ina_getenv(l->size);

		if (rank && size)
			return l;
		if (l == launchers && (rank || size)) {
			ina_explain(error, 0, "%s is set but not %s; set both",
				    rank ? l->rank : l->size,
				    rank ? l->size : l->rank);
			return NULL;
		}
	}
	ina_explain(
		error, 0,
		"no job in the environment; set INA_RANK, INA_WORLD_SIZE and INA_ROOT, or start with torchrun, mpirun or srun");
	return NULL;
}

static bool all_on_this_host(u32 size)
{
	const char *text = ina_getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
	char error[INA_ERROR_BYTES];

	return text && !ina_parse_number("", text, size, size, &size, error);
}

static int read_root(struct ina_job *job, char *error)
{
	static const char *const hosts[] = { "INA_ROOT", "MASTER_ADDR", NULL };
	const char *const *name, *text;
	char host[INA_HOSTNAME_BYTES];

	for (name = hosts; *name; name++) {
		text = ina_getenv(*name);
		if (text)
			return ina_hostport_resolve(*name, text, &job->root,
						    error);
	}
	if (all_on_this_host(job->size))
		return ina_hostport_resolve("mpirun", "127.0.0.1", &job->root,
					    error);
	if (ina_slurm_root(host, &text))
		return ina_hostport_resolve(text, host, &job->root, error);
	if (text)
		return ina_explain(
			error, -EINVAL,
			"%s is \"%.64s\", which is no list of hosts; set INA_ROOT",
			text, ina_getenv(text));
	return ina_explain(
		error, -EINVAL,
		"INA_ROOT is not set; give every rank the HOST or HOST:PORT of rank 0 (with mpirun: -x INA_ROOT=HOST)");
}

/* Jobs with consecutive numbers get different ports, and so do their steps. */
static u32 launcher_job(const struct launcher *launcher)
{
	u32 job = 0;

	for (int i = 0; i < 2 && launcher->job[i]; i++) {
		const char *text = ina_getenv(launcher->job[i]) ?: "";
		u32 part = 0;

		while (*text)
			part = part * 10 + (u8)*text++ - '0';
		job = job * 31 + part;
	}
	return job;
}

static bool is(const char *name, const char *value)
{
	return !strcmp(ina_getenv(name) ?: "", value);
}

/*
 * Reads torchrun's restart count, where all ranks are sure to have the same.
 * Each of its agents counts by itself. The counts agree on one node, and under
 * the static rendezvous, where a node may restart while others still run. Under
 * an elastic one they may differ, but are not needed: every node ends its ranks
 * before any starts new ones.
 */
static int read_attempt(const struct launcher *launcher, u32 *attempt,
			char *error)
{
	bool is_static = is("TORCHELASTIC_USE_AGENT_STORE", "True") &&
			 is("TORCHELASTIC_RUN_ID", "none");
	bool elastic = ina_getenv("TORCHELASTIC_RUN_ID") && !is_static &&
		       !is("GROUP_WORLD_SIZE", "1");

	if (strcmp(launcher->rank, "RANK") || elastic)
		return 0;
	return ina_read_number("TORCHELASTIC_RESTART_COUNT", 0, UINT32_MAX,
			       attempt, error);
}

static bool is_named(const struct ina_env *env, const struct launcher *launcher)
{
	for (int i = 0; i < 2 && launcher->job[i]; i++)
		if (ina_getenv(launcher->job[i]))
			return true;
	return env->numbered || env->config.job.root.port ||
	       ina_getenv("INA_KEY");
}

/*
 * A job with no number, port or key could take in a rank of any other such job.
 * On one host the parent shell tells them apart; across hosts it is refused.
 */
static int find_shell(const struct ina_env *env,
		      const struct launcher *launcher, struct ina_shell *shell,
		      char *error)
{
	if (is_named(env, launcher))
		return 0;
	if (!ina_addr_is_loopback(&env->config.job.root))
		return ina_explain(
			error, -EINVAL,
			"nothing tells this job from others on its hosts; give all its ranks one number that no other job has, as with: export INA_JOB=%u",
			(u32)(env->seed % 1000000));
	*shell = ina_shell_find(launcher->rank);
	return 0;
}

static int check_link_local(const struct ina_owner_config *config, char *error)
{
	if (*config->ifname ||
	    !IN6_IS_ADDR_LINKLOCAL(
		    (const struct in6_addr *)config->job.root.ip))
		return 0;
	return ina_explain(
		error, -EINVAL,
		"rank 0's address is link-local, and so needs an interface; add it as in fe80::1%%eth0, or set INA_IFNAME");
}

static int read_rendezvous(struct ina_env *env, const struct launcher *launcher,
			   char *error)
{
	struct ina_owner_config *config = &env->config;
	struct ina_addr *root = &config->job.root;
	struct ina_job_identity identity = {};
	u32 attempt = 0;
	int err = read_attempt(launcher, &attempt, error);

	if (!err && config->job.size > 1)
		err = read_root(&config->job, error)	      ?:
			      check_link_local(config, error) ?:
			      find_shell(env, launcher, &identity.shell, error);
	if (err)
		return err;
	/* A restart gets another port, since the old rank 0 may still run. */
	if (!env->numbered)
		config->id = ntohs(root->port) ?:
				     launcher_job(launcher) + (attempt << 16);
	if (!root->port)
		root->port = htons(ina_root_port(&env->tune, config->id));
	if (config->job.size == 1)
		return 0;
	identity.number = config->id;
	identity.port = root->port;
	identity.attempt = attempt;
	return ina_key_make(&identity, launcher->secret, config->job.key,
			    env->key_advice, error);
}

static int read_reducers(struct ina_env *env, char *error)
{
	struct ina_job *job = &env->config.job;
	int err = ina_read_number("INA_REDUCERS", 0, INA_RANKS_MAX - job->size,
				  &job->dedicated, error);

	if (err || !job->dedicated)
		return err;
	if (env->lanes > 1)
		return ina_explain(
			error, -EINVAL,
			"a dedicated reducer serves one lane; unset INA_LANES or INA_REDUCERS");
	if (job->size > 1)
		return 0;
	return ina_explain(
		error, -EINVAL,
		"INA_REDUCERS is set, but one rank has nothing to reduce; unset it");
}

int ina_env_read_rank(u32 *rank, u32 *size, char error[INA_ERROR_BYTES])
{
	const struct launcher *launcher = find_launcher(error);

	if (!launcher ||
	    ina_read_number(launcher->size, 1, INA_RANKS_MAX, size, error))
		return -EINVAL;
	return ina_read_number(launcher->rank, 0, *size - 1, rank, error);
}

int ina_env_read(struct ina_env *env, char error[INA_ERROR_BYTES])
{
	const struct launcher *launcher = find_launcher(error);
	struct ina_owner_config *config = &env->config;
	struct ina_job *job = &config->job;
	int err = launcher ? ina_env_read_settings(env, 0, error) : -EINVAL;

	if (err)
		return err;
	if (ina_env_read_rank(&config->rank, &job->size, error) ||
	    read_reducers(env, error))
		return -EINVAL;
	return read_rendezvous(env, launcher, error);
}
