// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * ina_shrink(). The survivors form their new job as ina_init_with() would. Its
 * exchange runs between the old job's monitors, and starts again whenever
 * another rank is lost.
 */
#include <errno.h>

#include "init.h"
#include "progress.h"
#include "lib/members/agreement.h"
#include "lib/members/monitor.h"
#include "util/text.h"

/* With the lock held. */
static int begin(struct ina_comm *comm, struct ina_comm **survivors)
{
	if (ina_comm_check_process(comm))
		return -EBADF;
	if (!survivors)
		return ina_explain(ina_comm_error(comm), -EINVAL,
				   "ina_shrink: survivors is NULL");
	if (ina_in_callback(comm))
		return ina_explain(
			ina_comm_error(comm), -EBUSY,
			"a done() callback cannot call ina_shrink()");
	if (comm->left)
		return ina_comm_repeat_failure(comm);
	if (comm->shrunk)
		return ina_explain(
			ina_comm_error(comm), -EINVAL,
			"ina_shrink was called on this comm before; call it on the job that it gave");
	ina_comm_fail(comm, -ECONNABORTED,
		      "this rank ended the job with ina_shrink()");
	comm->shrunk = true;
	comm->waiters++;
	return 0;
}

static int build(struct ina_comm *comm, const struct ina_successor *next,
		 struct ina_comm **job)
{
	struct ina_options options = { .exchange = ina_membership_gather,
				       .exchange_arg = comm->membership };
	struct ina_env env;
	int err;

	ina_comm_lock();
	env = comm->env;
	ina_comm_unlock();
	env.config.rank = next->rank;
	env.config.job.size = next->size;
	env.config.job.root = next->root;
	env.config.job.dedicated = 0;
	err = ina_random(&env.seed, sizeof(env.seed), ina_thread_error());
	return ina_join(&env, &options, err, job);
}

static void drop(struct ina_comm **job)
{
	if (!*job)
		return;
	ina_membership_drop((*job)->membership);
	ina_abort(*job);
	ina_destroy(*job);
	*job = NULL;
}

/*
 * Builds a job for each view of the survivors, until one view lasts. A build
 * that fails does so on all members.
 */
static int agree(struct ina_comm *comm, struct ina_comm **job)
{
	struct ina_membership *ms = comm->membership;
	struct ina_openings openings;
	struct ina_successor next;
	int err = 0, more;

	while ((more = ina_membership_agree(ms, &next, ina_thread_error())) >
	       0) {
		drop(job);
		ina_openings_begin(&openings);
		ina_membership_build(ms, &openings);
		err = build(comm, &next, job);
		ina_membership_built(ms);
		ina_openings_end();
	}
	if (more)
		drop(job);
	return more ?: err;
}

int ina_shrink(struct ina_comm *comm, struct ina_comm **survivors)
{
	struct ina_comm *job = NULL;
	int err;

	if (survivors)
		*survivors = NULL;
	if (!comm)
		return ina_no_comm(__func__);
	ina_comm_lock();
	err = begin(comm, survivors);
	ina_comm_unlock();
	if (err || !survivors)
		return err;
	if (comm->membership)
		err = agree(comm, &job);
	else
		err = build(comm, &(struct ina_successor){ .size = 1 }, &job);

	ina_comm_lock();
	if (job) {
		job->priority = comm->priority;
		job->precision = comm->precision;
		job->old_monitor =
			ina_monitor_hold(comm->old_monitor, comm->membership);
	} else {
		ina_explain(ina_comm_error(comm), err, "ina_shrink: %s",
			    ina_thread_error());
	}
	comm->waiters--;
	pthread_cond_broadcast(&comm->changed);
	ina_comm_unlock();
	*survivors = job;
	return err;
}
