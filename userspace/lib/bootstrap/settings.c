// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdint.h>

#include "descriptors.h"
#include "settings.h"
#include "control/rank/endpoints.h"
#include "control/rank/tune.h"
#include "lib/transport/inad_socket.h"
#include "lib/transport/spans.h"
#include "util/net/netns.h"
#include "util/net/resolve.h"
#include "util/text.h"

#define MTU_LEAST 576
#define MTU_MOST 65535
#define TIMEOUT_MOST_S (INA_TIMEOUT_MOST_MS / 1000)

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

static int read_timeout(const char *name, u32 *timeout_ms, char *error)
{
	const char *text = ina_getenv(name);

	if (!text ||
	    ina_parse_thousandths(text, INA_TIMEOUT_MOST_MS, timeout_ms))
		return 0;
	return ina_explain(error, -EINVAL,
			   "%s is \"%.64s\"; give seconds, from 0.001 to %u",
			   name, text, TIMEOUT_MOST_S);
}

/*
 * INA_ENDPOINTS selects libina's engine: only inad can give the module's flows
 * their endpoints.
 */
static int read_endpoints(struct ina_env *env, char *error)
{
	int err = ina_endpoints_read(&env->config.endpoints, error);

	if (err || !env->config.endpoints.count)
		return err;
	if (env->owner == INA_CHOOSE_MODULE ||
	    env->required & 1 << INA_REQUIRE_MODULE)
		return ina_explain(
			error, -EINVAL,
			"INA_ENDPOINTS needs libina's engine, but %s asks for the module; change one",
			env->owner == INA_CHOOSE_MODULE ? "INA_ENGINE" :
							  "INA_REQUIRE");
	env->owner = INA_CHOOSE_USER;
	return 0;
}

/* inad serves the module's flows only in its own network namespace. */
static void choose_owner_in_container(struct ina_env *env)
{
	if (env->owner == INA_CHOOSE_AUTO &&
	    !(env->required & 1 << INA_REQUIRE_MODULE) &&
	    ina_netns_differs(ina_inad_path()))
		env->owner = INA_CHOOSE_USER;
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
	return *text ? 0 : ina_root_zone(ifname, error);
}

int ina_env_read_settings(struct ina_env *env, u32 timeout_ms,
			  char error[INA_ERROR_BYTES])
{
	struct ina_owner_config *config = &env->config;
	int err = ina_descriptors_check(INA_SETTINGS_DESCRIPTORS, error);

	memset(env, 0, sizeof(*env));
	if (err)
		return err;
	if (ina_tune_load(&env->tune, error))
		return -EINVAL;
	config->timeout_ms = ina_min(timeout_ms ?: env->tune.timeout_ms,
				     TIMEOUT_MOST_S * 1000ULL);
	env->host_timeout_ms = INA_HOST_TIMEOUT_MS;
	config->ring_bytes = INA_PIPELINE_RING_BYTES;
	env->numbered = ina_getenv("INA_JOB");
	if (ina_read_number("INA_JOB", 0, UINT32_MAX, &config->id, error) ||
	    ina_read_number("INA_MTU", MTU_LEAST, MTU_MOST, &config->job.mtu,
			    error) ||
	    read_timeout("INA_TIMEOUT", &config->timeout_ms, error) ||
	    read_timeout("INA_HOST_TIMEOUT", &env->host_timeout_ms, error) ||
	    read_ifname(config->ifname, error) || read_choices(env, error) ||
	    ina_read_number("INA_ORDER", 0, INA_RANKS_MAX - 1, &env->order,
			    error) ||
	    ina_affinity_read(&config->affinity, env->log, error))
		return -EINVAL;
	choose_owner_in_container(env);
	return read_endpoints(env, error) ?:
		       ina_random(&env->seed, sizeof(env->seed), error);
}
