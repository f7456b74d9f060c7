// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <stdint.h>

#include "lib/collective/pipeline.h"
#include "env.h"
#include "util/address.h"
#include "slurm.h"
#include "util/text.h"
#include "lib/transport/tune.h"

#define MTU_LEAST 576
#define MTU_MOST 65535
#define TIMEOUT_MOST_S (INA_TIMEOUT_MOST_MS / 1000)

/* The variables of each, in the order in which they are tried. */
static const struct launcher {
	const char *rank;
	const char *size;
	const char *job[2]; /* together they tell its jobs apart */
} launchers[] = {
	{ "INA_RANK", "INA_WORLD_SIZE", {} },
	{ "RANK", "WORLD_SIZE", { "MASTER_PORT" } },
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid" } },
	{ "SLURM_PROCID", "SLURM_NTASKS", { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
	{},
};

static const char *const owner_names[] = {
	[INA_CHOOSE_AUTO] = "auto",
	[INA_CHOOSE_MODULE] = "module",
	[INA_CHOOSE_USER] = "user",
	NULL,
};

static const char *const requirement_names[] = {
	[INA_REQUIRE_SWITCH] = "switch",
	[INA_REQUIRE_FAST_PATH] = "fast-path",
	[INA_REQUIRE_MODULE] = "module",
	NULL,
};

static const char *const log_names[] = { "off", "info", NULL };
static const char *const shm_names[] = { "on", "off", NULL };
static const char *const floats_names[] = { "native", "fixed", NULL };
static const char *const lane_counts[] = { "auto", "1",	 "2", "4",
					   "8",	   "16", NULL };

/* One to one, and every bit of @x reaches every bit of the result. */
static u64 stir(u64 x)
{
	for (int round = 0; round < 3; round++)
		x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ULL;
	return x ^ x >> 31;
}

/* No cryptography is needed: the key is not hidden on the wire either. */
void ina_fold_key(u8 key[INA_KEY_BYTES], const char *text)
{
	size_t length = strlen(text);
	u64 word[INA_KEY_BYTES / sizeof(u64)] = {};

	memcpy(word, text, ina_min(length, sizeof(word)));
	for (size_t i = sizeof(word); i < length; i++)
		word[i % 4] = stir(word[i % 4] +
				   stir(word[(i + 3) % 4] + (u8)text[i]));
	memcpy(key, word, sizeof(word));
}

/* Leaves @number alone if the variable is not set. */
static int read_number(const char *name, u32 least, u32 most, u32 *number,
		       char *error)
{
	const char *text = ina_getenv(name);

	return text ? ina_parse_number(name, text, least, most, number, error) :
		      0;
}

/* The first word is the default. */
static int read_choice(const char *name, const char *const *words, char *error)
{
	return ina_choose(name, ina_getenv(name) ?: words[0], words, error);
}

static int read_choices(struct ina_env *env, char *error)
{
	const char *list = ina_getenv("INA_REQUIRE") ?: "";
	char item[64];
	int i;

	i = read_choice("INA_LOG", log_names, error);
	if (i < 0)
		return i;
	env->log = i;
	i = read_choice("INA_SHM", shm_names, error);
	if (i < 0)
		return i;
	env->shm = !i;
	i = read_choice("INA_FLOATS", floats_names, error);
	if (i < 0)
		return i;
	env->fixed = i;
	i = read_choice("INA_LANES", lane_counts, error);
	if (i < 0)
		return i;
	env->lanes = 1 << i >> 1;
	i = read_choice("INA_ENGINE", owner_names, error);
	if (i < 0)
		return i;
	env->owner = i;
	while (ina_next_item(&list, item, sizeof(item))) {
		i = ina_choose("INA_REQUIRE", item, requirement_names, error);
		if (i < 0)
			return i;
		env->required |= 1 << i;
	}
	env->config.wants_fast_path = env->required &
				      1 << INA_REQUIRE_FAST_PATH;
	if (env->required & 1 << INA_REQUIRE_MODULE &&
	    env->owner == INA_CHOOSE_USER)
		return ina_explain(
			error, -EINVAL,
			"INA_REQUIRE has module, but INA_ENGINE is user; change one");
	return 0;
}

/* Not by strtod(), whose decimal point is the locale's. */
static int read_timeout(const char *name, u32 *timeout_ms, char *error)
{
	const char *text = ina_getenv(name), *at = text;
	u64 ms = 0, most = TIMEOUT_MOST_S * 1000ULL;

	if (!text)
		return 0;
	while (*at >= '0' && *at <= '9' && ms <= most)
		ms = ms * 10 + (*at++ - '0') * 1000;
	if (*at == '.')
		for (int worth = 100; *++at >= '0' && *at <= '9'; worth /= 10)
			ms += (*at - '0') * worth;
	if (at[strspn(at, " \r\n")] || !ms || ms > most)
		return ina_explain(
			error, -EINVAL,
			"%s is \"%.64s\"; give seconds, from 0.001 to %u", name,
			text, TIMEOUT_MOST_S);
	*timeout_ms = ms;
	return 0;
}

static int read_ifname(char ifname[IF_NAMESIZE], char *error)
{
	const char *text = ina_getenv("INA_IFNAME") ?: "";

	if (strlen(text) >= IF_NAMESIZE)
		return ina_explain(
			error, -EINVAL,
			"INA_IFNAME is \"%.64s\"; an interface's name has at most %d characters",
			text, IF_NAMESIZE - 1);
	strcpy(ifname, text);
	return 0;
}

/* A stray RANK or WORLD_SIZE may be anyone's, but half of our pair is a slip. */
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
	char host[INA_HOST_BYTES];

	for (name = hosts; *name; name++) {
		text = ina_getenv(*name);
		if (text)
			return ina_host_resolve(*name, text, &job->root, error);
	}
	if (all_on_this_host(job->size))
		return ina_host_resolve("mpirun", "127.0.0.1", &job->root,
					error);
	if (ina_slurm_root(host, &text))
		return ina_host_resolve(text, host, &job->root, error);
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

static int read_rendezvous(struct ina_env *env, const struct launcher *launcher,
			   char *error)
{
	struct ina_owner_config *config = &env->config;
	struct ina_addr *root = &config->job.root;
	int err = config->job.size > 1 ? read_root(&config->job, error) : 0;

	if (err)
		return err;
	if (!env->numbered)
		config->id = ntohs(root->port) ?: launcher_job(launcher);
	if (!root->port)
		root->port = htons(ina_root_port(&env->tune, config->id));
	return 0;
}

int ina_env_read_settings(struct ina_env *env, u32 timeout_ms,
			  char error[INA_ERROR_BYTES])
{
	struct ina_owner_config *config = &env->config;

	memset(env, 0, sizeof(*env));
	if (ina_tune_load(&env->tune, error))
		return -EINVAL;
	config->timeout_ms = ina_min(timeout_ms ?: env->tune.timeout_ms,
				     TIMEOUT_MOST_S * 1000ULL);
	env->host_timeout_ms = INA_HOST_TIMEOUT_MS;
	config->ring_bytes = INA_PIPELINE_RING_BYTES;
	env->numbered = ina_getenv("INA_JOB");
	if (read_number("INA_JOB", 0, UINT32_MAX, &config->id, error) ||
	    read_number("INA_MTU", MTU_LEAST, MTU_MOST, &config->job.mtu,
			error) ||
	    read_timeout("INA_TIMEOUT", &config->timeout_ms, error) ||
	    read_timeout("INA_HOST_TIMEOUT", &env->host_timeout_ms, error) ||
	    read_ifname(config->ifname, error) || read_choices(env, error) ||
	    read_number("INA_ORDER", 0, INA_RANKS_MAX - 1, &env->order,
			error) ||
	    ina_affinity_read(&config->affinity, env->log, error))
		return -EINVAL;
	return ina_random(&env->seed, sizeof(env->seed), error);
}

static int read_reducers(struct ina_env *env, char *error)
{
	struct ina_job *job = &env->config.job;
	int err = read_number("INA_REDUCERS", 0, INA_RANKS_MAX - job->size,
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
	    read_number(launcher->size, 1, INA_RANKS_MAX, size, error))
		return -EINVAL;
	return read_number(launcher->rank, 0, *size - 1, rank, error);
}

int ina_env_read(struct ina_env *env, char error[INA_ERROR_BYTES])
{
	const struct launcher *launcher = find_launcher(error);
	struct ina_owner_config *config = &env->config;
	struct ina_job *job = &config->job;
	int err = launcher ? ina_env_read_settings(env, 0, error) : -EINVAL;

	if (err)
		return err;
	ina_fold_key(job->key, ina_getenv("INA_KEY") ?: "");
	if (ina_env_read_rank(&config->rank, &job->size, error) ||
	    read_reducers(env, error))
		return -EINVAL;
	return read_rendezvous(env, launcher, error);
}
