// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "copies.h"

#define TIMED_COPIES 10
#define DEADLINE_SECONDS 300

/*
 * The threads of one measurement. Each keeps copying until all have been timed,
 * so that each is timed under the load of the others.
 */
struct group {
	struct path_copier *copier;
	u32 count;
	u32 started, finished; /* atomic */
	bool failed; /* atomic */
};

struct worker {
	struct group *group;
	struct path_leg leg;
	pthread_t thread;
	double gbps;
	int err;
	char error[PLAN_ERROR_BYTES];
};

static hwloc_obj_t node_of(const struct path_copier *copier, u16 part)
{
	const struct path_part *parts = copier->host->parts;

	return hwloc_get_numanode_obj_by_os_index(
		copier->machine, parts[parts[part].root].number);
}

void *path_buffer_near(struct path_copier *copier, u16 part,
		       char error[PLAN_ERROR_BYTES])
{
	hwloc_obj_t node = node_of(copier, part);
	/* With one node, a container that forbids binding loses nothing. */
	bool choice = hwloc_get_nbobjs_by_type(copier->machine,
					       HWLOC_OBJ_NUMANODE) > 1;
	void *buffer = hwloc_alloc_membind(
		copier->machine, copier->bytes, node->nodeset,
		HWLOC_MEMBIND_BIND,
		HWLOC_MEMBIND_BYNODESET | (choice ? HWLOC_MEMBIND_STRICT : 0));

	if (buffer)
		memset(buffer, 1, copier->bytes);
	else
		plan_explain(error, 0,
			     "cannot get %zu bytes on NUMA node %u: %m",
			     copier->bytes, node->os_index);
	return buffer;
}

void path_buffer_free(struct path_copier *copier, void *buffer)
{
	if (buffer)
		hwloc_free(copier->machine, buffer, copier->bytes);
}

static bool copy_once(struct worker *worker)
{
	struct group *group = worker->group;

	if (!worker->err && !worker->leg.impossible)
		worker->err = group->copier->copy(group->copier, &worker->leg,
						  worker->error);
	if (worker->err || worker->leg.impossible)
		__atomic_store_n(&group->failed, true, __ATOMIC_RELAXED);
	return !__atomic_load_n(&group->failed, __ATOMIC_RELAXED);
}

static void copy_until_all(struct worker *worker, u32 *arrived)
{
	__atomic_add_fetch(arrived, 1, __ATOMIC_RELAXED);
	while (copy_once(worker) && __atomic_load_n(arrived, __ATOMIC_RELAXED) <
					    worker->group->count)
		;
}

static void *run_leg(void *context)
{
	struct worker *worker = context;
	struct group *group = worker->group;
	struct path_copier *copier = group->copier;
	hwloc_obj_t node = node_of(copier, worker->leg.driver);
	u32 copies = 0;
	double start;

	if (!hwloc_bitmap_iszero(node->cpuset) &&
	    hwloc_set_cpubind(copier->machine, node->cpuset,
			      HWLOC_CPUBIND_THREAD))
		worker->err = plan_explain(worker->error, -EIO,
					   "cannot run on NUMA node %u: %m",
					   node->os_index);
	else
		worker->err =
			copier->prepare(copier, &worker->leg, worker->error);
	copy_until_all(worker, &group->started);
	start = plan_seconds();
	while (copies < TIMED_COPIES && copy_once(worker))
		copies++;
	if (copies == TIMED_COPIES)
		worker->gbps = 8e-9 * TIMED_COPIES * (double)copier->bytes /
			       (plan_seconds() - start);
	copy_until_all(worker, &group->finished);
	copier->release(copier, &worker->leg);
	return NULL;
}

/* No NIC is driven: memory on its NUMA node stands in for it. */
static void add_leg(struct group *group, struct worker *workers, u16 from,
		    u16 to, u16 driver)
{
	const struct path_part *parts = group->copier->host->parts;

	if (parts[driver].kind != PATH_GPU)
		driver = driver == from ? to : from;
	if (parts[driver].kind == PATH_GPU)
		workers[group->count++] = (struct worker){
			group, .leg = { { from, to }, .driver = driver }
		};
}

static void join(pthread_t thread)
{
	struct timespec deadline = { .tv_sec = time(NULL) + DEADLINE_SECONDS };

	/* The thread still uses its buffers, so nothing can go on. */
	if (pthread_timedjoin_np(thread, NULL, &deadline))
		errx(1, "a transfer has not ended in %d s", DEADLINE_SECONDS);
}

static int measure(struct path_meter *meter, const struct path_hop *hops,
		   u32 count, double *gbps, char error[PLAN_ERROR_BYTES])
{
	struct worker *workers =
		must_alloc(2 * (size_t)count, sizeof(*workers));
	struct group group = { .copier = (struct path_copier *)meter };
	u32 running = 0;
	int err = 0;

	*gbps = INFINITY;
	for (const struct path_hop *hop = hops; hop < hops + count; hop++) {
		if (hop->kind == PATH_BOUNCE) {
			add_leg(&group, workers, hop->from, hop->via,
				hop->from);
			add_leg(&group, workers, hop->via, hop->to, hop->to);
		} else {
			add_leg(&group, workers, hop->from, hop->to,
				hop->kind == PATH_READ ? hop->to : hop->from);
		}
	}
	while (running < group.count &&
	       !pthread_create(&workers[running].thread, NULL, run_leg,
			       &workers[running]))
		running++;
	if (running < group.count) {
		__atomic_store_n(&group.failed, true, __ATOMIC_RELAXED);
		err = plan_explain(error, -EAGAIN, "cannot start %u threads",
				   group.count);
	}
	for (u32 i = 0; i < running; i++) {
		join(workers[i].thread);
		*gbps = fmin(*gbps, workers[i].gbps);
		if (!err && workers[i].err)
			err = plan_explain(error, -EIO, "%s", workers[i].error);
	}
	free(workers);
	return err;
}

int path_copier_open(struct path_copier *copier, const struct path_host *host,
		     size_t bytes, char error[PLAN_ERROR_BYTES])
{
	copier->host = host;
	copier->bytes = bytes;
	copier->meter.measure = measure;
	if (hwloc_topology_init(&copier->machine))
		abort();
	if (hwloc_topology_load(copier->machine))
		return plan_explain(error, -ENODEV,
				    "hwloc cannot read this machine: %m");
	for (u32 i = 0; i < host->count[PATH_NUMA]; i++)
		if (!node_of(copier, host->of[PATH_NUMA][i]))
			return plan_explain(
				error, -ENODEV,
				"the topology has NUMA node %d, which this process cannot use here",
				host->parts[host->of[PATH_NUMA][i]].number);
	return 0;
}

void path_copier_close(struct path_copier *copier)
{
	if (copier->machine)
		hwloc_topology_destroy(copier->machine);
}
