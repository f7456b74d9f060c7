/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A rank's settings: its job, and what the INA_ variables ask for. */
#ifndef INA_LIB_BOOTSTRAP_SETTINGS_H
#define INA_LIB_BOOTSTRAP_SETTINGS_H

#include <core/tunables.h>
#include <core/types.h>

#include "lib/transport/owner.h"

#define INA_ADVICE_BYTES 352
#define INA_TIMEOUT_MOST_MS 2000000000U
#define INA_HOST_TIMEOUT_MS 10000

enum ina_owner_choice {
	INA_CHOOSE_AUTO,
	INA_CHOOSE_MODULE,
	INA_CHOOSE_USER,
};

enum ina_requirement {
	INA_REQUIRE_SWITCH,
	INA_REQUIRE_FAST_PATH,
	INA_REQUIRE_MODULE,
};

struct ina_env {
	struct ina_owner_config config; /* a job of one rank has no root */
	enum ina_owner_choice owner;
	u32 required; /* a bit for each enum ina_requirement */
	int precision; /* as ina_init_with() got it */
	u32 host_timeout_ms; /* INA_HOST_TIMEOUT */
	u32 order; /* INA_ORDER */
	u32 lanes; /* INA_LANES; 0: auto */
	bool fixed; /* INA_FLOATS=fixed */
	bool log;
	bool shm; /* ranks that share a host may share memory */
	bool numbered; /* INA_JOB is set */
	struct ina_tunables tune;
	u64 seed; /* random */
	char key_advice[INA_ADVICE_BYTES]; /* what to do if rank 0 refuses the key */
};

/**
 * ina_env_read_settings() - read all variables but those that say who the ranks are
 * @env: is zeroed, then filled
 * @timeout_ms: applies if INA_TIMEOUT is not set; with 0 the tunable does
 * @error: gets the reason for a failure
 *
 * Context: Any thread; reads the environment and sysfs.
 * Return: 0 or a negative errno.
 */
int ina_env_read_settings(struct ina_env *env, u32 timeout_ms,
			  char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_SETTINGS_H */
