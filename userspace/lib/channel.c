// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include "channel.h"
#include "text.h"

static bool
	requires(const struct ina_env *env, enum ina_requirement what)
{
	return env->required & 1 << what;
}

static int open_owner(const struct ina_env *env, struct ina_owner **owner,
		      char *error)
{
	bool required = requires(env, INA_REQUIRE_MODULE);

	if (env->owner != INA_CHOOSE_USER) {
		int err = ina_module_open(&env->config, owner, error);

		if (err != -EAFNOSUPPORT)
			return err;
		if (required || env->owner == INA_CHOOSE_MODULE)
			return ina_explain(
				error, err,
				"%s asks for the module, which is not loaded; run modprobe ina",
				required ? "INA_REQUIRE" : "INA_ENGINE");
	}
	return ina_engine_open(&env->config, owner, error);
}

static int check_owner(const struct ina_env *env, const struct ina_owner *owner,
		       const struct ina_info *info, char *error)
{
	if (requires(env, INA_REQUIRE_SWITCH) && !info->endpoints_up)
		return ina_explain(
			error, -ENETUNREACH,
			"INA_REQUIRE has switch, but no switch endpoint is in use: %s",
			*owner->no_switch ? owner->no_switch : "none answers");
	if (requires(env, INA_REQUIRE_FAST_PATH) &&
	    !(info->flags & INA_INFO_FAST_PATH))
		return ina_explain(
			error, -EOPNOTSUPP,
			"INA_REQUIRE has fast-path, but there is none: %s",
			owner->no_fast_path);
	if (owner->ring_bytes < env->config.ring_bytes)
		return ina_explain(
			error, -ENOBUFS,
			"the flow has a ring of %zu bytes, and libina needs %u",
			owner->ring_bytes, env->config.ring_bytes);
	return 0;
}

int ina_channel_open(const struct ina_env *env, struct ina_channel *channel,
		     char error[INA_ERROR_BYTES])
{
	struct ina_owner *owner;
	struct ina_info info;
	int err;

	*channel = (struct ina_channel){
		.vector = ina_vector_ops(),
		.rank = env->config.rank,
		.size = env->config.job.size,
	};
	if (channel->size == 1)
		return 0;
	err = open_owner(env, &owner, error);
	if (err)
		return err;
	owner->ops->info(owner, &info);
	err = check_owner(env, owner, &info, error);
	if (err) {
		/* No abort: it could hide the same reason from other ranks. */
		owner->ops->close(owner);
		return err;
	}
	channel->owner = owner;
	channel->payload_bytes = info.payload_bytes;
	return 0;
}
