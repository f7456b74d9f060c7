// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/transfer/fast_path.h>
#include <errno.h>
#include <net/if.h>

#include "flow.h"
#include "descriptors.h"
#include "util/text.h"

static bool is_required(const struct ina_env *env, enum ina_requirement what)
{
	return env->required & 1 << what;
}

static int check_module(const struct ina_env *env, char *error)
{
	bool required = is_required(env, INA_REQUIRE_MODULE);

	if (!required && env->owner != INA_CHOOSE_MODULE)
		return 0;
	return ina_explain(
		error, -EAFNOSUPPORT,
		"%s asks for the module, which is not loaded; run modprobe ina",
		required ? "INA_REQUIRE" : "INA_ENGINE");
}

int ina_transport_available(const struct ina_env *env,
			    char error[INA_ERROR_BYTES])
{
	const char *ifname = env->config.ifname;

	if (*ifname && !if_nametoindex(ifname))
		return ina_explain(error, -ENODEV,
				   "there is no interface %s; check INA_IFNAME",
				   ifname);
	return ina_module_usable() ? 0 : check_module(env, error);
}

static int open_owner(const struct ina_env *env,
		      const struct ina_owner_config *config,
		      struct ina_owner **owner, char *error)
{
	struct ina_owner_config whole = *config;

	whole.job.size += whole.job.dedicated;
	if (env->owner != INA_CHOOSE_USER) {
		int err = ina_module_open(&whole, owner, error);

		if (err != -EAFNOSUPPORT || check_module(env, error))
			return err;
	}
	return ina_engine_open(&whole, owner, error);
}

int ina_transport_open(const struct ina_env *env,
		       const struct ina_owner_config *config,
		       struct ina_owner **owner, char error[INA_ERROR_BYTES])
{
	int err = open_owner(env, config, owner, error);

	if (err == -EACCES && config->rank && *env->key_advice) {
		size_t used = strlen(error);

		snprintf(error + used, INA_ERROR_BYTES - used, " %s",
			 env->key_advice);
	}
	return ina_descriptors_explain(err, error);
}

int ina_transport_check(const struct ina_env *env, struct ina_owner *owner,
			char error[INA_ERROR_BYTES])
{
	struct ina_info info;

	owner->ops->info(owner, &info);
	if (is_required(env, INA_REQUIRE_SWITCH) && !info.endpoints_up)
		return ina_explain(
			error, -ENETUNREACH,
			"INA_REQUIRE has switch, but no switch endpoint is in use: %s",
			*owner->no_switch ? owner->no_switch : "none answers");
	if (is_required(env, INA_REQUIRE_FAST_PATH) &&
	    !(info.flags & INA_INFO_FAST_PATH))
		return ina_explain(
			error, -EOPNOTSUPP,
			"INA_REQUIRE has fast-path, but there is none: %s",
			ina_fast_why_dropped(info.flags) ?:
							   owner->no_fast_path);
	if (owner->ring_bytes < env->config.ring_bytes)
		return ina_explain(
			error, -ENOBUFS,
			"the flow has a ring of %zu bytes, and libina needs %u",
			owner->ring_bytes, env->config.ring_bytes);
	return 0;
}
