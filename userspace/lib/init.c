// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The public calls that join a job. */
#include <errno.h>

#include "comm.h"
#include "text.h"

static int join(const struct ina_env *env, struct ina_comm **comm, char *error)
{
	struct ina_channel channel;
	int err = ina_channel_open(env, &channel, error);

	if (err)
		return err;
	err = ina_comm_create(env, &channel, comm);
	if (err && channel.owner)
		channel.owner->ops->close(channel.owner);
	return err;
}

int ina_init(struct ina_comm **comm)
{
	char *error = ina_thread_error();
	struct ina_env env;

	if (!comm)
		return ina_explain(error, -EINVAL, "ina_init: comm is NULL");
	*comm = NULL;
	return ina_env_read(&env, error) ?: join(&env, comm, error);
}
