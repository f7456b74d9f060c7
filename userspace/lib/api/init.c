// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The public calls that join a job. */
#include <errno.h>
#include <stdlib.h>

#include "init.h"
#include "lifetime.h"
#include "lib/bootstrap/descriptors.h"
#include "lib/bootstrap/launcher/launcher.h"
#include "lib/bootstrap/rendezvous.h"
#include "util/text.h"

/* Runs the rendezvous. A job of one rank gets no transport. */
static int open_channel(const struct ina_env *env, struct ina_exchange *ex,
			int err, struct ina_channel *channel)
{
	struct ina_info info;

	*channel = (struct ina_channel){
		.vector = ina_vector_ops(),
		.rank = ex->rank,
		.size = ex->size,
		.fixed = env->fixed,
	};
	if (channel->size == 1)
		return err;
	err = ina_rendezvous(env, ex, err, &channel->owner);
	if (err)
		return err;
	channel->owner->ops->info(channel->owner, &info);
	channel->payload_bytes = info.payload_bytes;
	channel->fast_path_bytes = info.fast_path_bytes;
	return 0;
}

static int create(const struct ina_env *env, struct ina_exchange *ex, int err,
		  struct ina_comm **comm)
{
	struct ina_channel channel;

	err = open_channel(env, ex, err, &channel);
	if (err)
		return err;
	err = ina_comm_create(env, &channel, comm);
	if (!err)
		return 0;
	strcpy(ex->error, ina_thread_error());
	if (channel.owner)
		channel.owner->ops->close(channel.owner);
	return err;
}

/* With @err, @comm may be NULL: the rank then only tells the others. */
static int open_membership(struct ina_comm *comm, const struct ina_env *env,
			   struct ina_exchange *ex, int err)
{
	struct ina_membership *none;

	if (!comm)
		return ina_membership_open(env, ex, err, NULL, &none);
	return ina_membership_open(env, ex, err, comm->channel.owner,
				   &comm->membership);
}

int ina_join(const struct ina_env *env, const struct ina_options *options,
	     int err, struct ina_comm **comm)
{
	struct ina_exchange *ex = calloc(1, sizeof(*ex));

	if (!ex)
		return ina_explain(ina_thread_error(), -ENOMEM,
				   "out of memory");
	ex->rank = env->config.rank;
	ex->size = env->config.job.size;
	ex->gather = options->exchange;
	ex->arg = options->exchange_arg;
	if (err)
		strcpy(ex->error, ina_thread_error());

	err = create(env, ex, err, comm);
	/* This is the last exchange, so either all ranks have the job or none has. */
	err = open_membership(*comm, env, ex, err);
	if (err) {
		ina_destroy(*comm);
		*comm = NULL;
		ina_descriptors_explain(err, ex->error);
		strcpy(ina_thread_error(), ex->error);
	}
	free(ex);
	return err;
}

int ina_init(struct ina_comm **comm)
{
	char *error = ina_thread_error();
	struct ina_env env;

	if (!comm)
		return ina_explain(error, -EINVAL, "ina_init: comm is NULL");
	*comm = NULL;
	return ina_env_read(&env, error)			   ?:
		       ina_choose_precision(&env.precision, error) ?:
		       ina_join(&env, &(struct ina_options){}, 0, comm);
}

/* Checks the options without which a rank cannot even tell the others of a failure. */
static int copy_options(struct ina_options *known, const u8 *given, size_t size,
			char *error)
{
	if (!given)
		return ina_explain(error, -EINVAL,
				   "ina_init_with: options is NULL");
	memcpy(known, given, ina_min(size, sizeof(*known)));
	for (size_t i = sizeof(*known); i < size; i++)
		if (given[i])
			return ina_explain(
				error, -EINVAL,
				"ina_init_with: an option is set that this libina is too old for");
	if (known->size < 1 || known->size > INA_RANKS_MAX)
		return ina_explain(
			error, -EINVAL,
			"ina_init_with: size is %d; a job has 1 to %d ranks",
			known->size, INA_RANKS_MAX);
	if (known->size > 1 && !known->exchange)
		return ina_explain(error, -EINVAL,
				   "ina_init_with: exchange is NULL");
	return 0;
}

static int check_options(const struct ina_options *options, char *error)
{
	if (options->rank < 0 || options->rank >= options->size)
		return ina_explain(error, -EINVAL,
				   "ina_init_with: rank is %d; give 0 to %d",
				   options->rank, options->size - 1);
	if ((unsigned int)options->floats > INA_FLOATS_FIXED)
		return ina_explain(
			error, -EINVAL,
			"ina_init_with: floats is %d; give INA_FLOATS_NATIVE, INA_FLOATS_FIXED, or 0 for the default",
			options->floats);
	if (options->ifname && strlen(options->ifname) >= IF_NAMESIZE)
		return ina_explain(
			error, -EINVAL,
			"ina_init_with: ifname is \"%.64s\"; an interface's name has at most %d characters",
			options->ifname, IF_NAMESIZE - 1);
	return 0;
}

int ina_init_with(struct ina_comm **comm, const struct ina_options *given,
		  size_t size)
{
	struct ina_options options = {};
	char *error = ina_thread_error();
	struct ina_env env = {};
	int err;

	if (!comm)
		return ina_explain(error, -EINVAL,
				   "ina_init_with: comm is NULL");
	*comm = NULL;
	err = copy_options(&options, (const u8 *)given, size, error);
	if (err)
		return err;
	err = check_options(&options, error) ?:
		      ina_env_read_settings(&env, options.timeout_ms, error);
	env.config.rank = options.rank;
	env.config.job.size = options.size;
	if (options.floats)
		env.fixed = options.floats == INA_FLOATS_FIXED;
	if (!err && options.ifname)
		strcpy(env.config.ifname, options.ifname);
	env.precision = options.precision;
	err = err ?: ina_choose_precision(&env.precision, error);
	return ina_join(&env, &options, err, comm);
}
