// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Defragmentation, against trying every host for every job. */
#include <stdlib.h>

#include <plan/place/defrag/defrag.h>

#include "kselftest_harness.h"

#define HOSTS 4
#define JOBS 7

struct world {
	struct cluster *cluster;
	struct running_part parts[JOBS][2];
	struct running_job jobs[JOBS];
	struct running_jobs running;
	u32 load[HOSTS];
	u32 fewest[HOSTS + 1]; /* moves, by idle hosts wanted */
};

static bool add_load(struct world *world, u32 index, const u32 *to, int sign)
{
	const struct running_job *job = &world->jobs[index];
	bool fits = job->count == 1 || to[0] != to[1];

	for (u32 i = 0; i < job->count; i++) {
		world->load[to[i]] += sign * job->parts[i].gpus;
		fits &= world->load[to[i]] <= world->cluster->nodes[to[i]].gpus;
	}
	return fits;
}

static u32 idle_hosts(const struct world *world)
{
	u32 idle = 0;

	for (u32 i = 0; i < HOSTS; i++)
		idle += !world->load[i];
	return idle;
}

static void try_all(struct world *world, u32 index, u32 moves)
{
	const struct running_job *job = &world->jobs[index];

	if (index == world->running.count) {
		for (u32 idle = idle_hosts(world); idle; idle--)
			world->fewest[idle] =
				ina_min(world->fewest[idle], moves);
		return;
	}
	for (u32 i = 0; i < (job->count > 1 ? HOSTS * HOSTS : HOSTS); i++) {
		u32 to[2] = { i % HOSTS, i / HOSTS };
		bool moved = to[0] != job->parts[0].host ||
			     (job->count > 1 && to[1] != job->parts[1].host);

		if (add_load(world, index, to, 1) && !(moved && job->pinned))
			try_all(world, index + 1, moves + moved);
		add_load(world, index, to, -1);
	}
}

static void make_world(struct world *world)
{
	struct cluster *cluster = cluster_new();

	*world = (struct world){ .cluster = cluster,
				 .running.jobs = world->jobs };
	memset(world->fewest, 0xff, sizeof(world->fewest));
	for (u32 i = 0; i < HOSTS; i++) {
		cluster_add_node(cluster, (char[]){ 'a' + i, 0 }, false);
		cluster->nodes[i].gpus = lrand48() % 4 ? 8 : 4;
		cluster->nodes[i].free_gpus = cluster->nodes[i].gpus;
	}
	cluster_finish(cluster);
	for (u32 tries = 0; tries < JOBS + 1 && world->running.count < JOBS;
	     tries++) {
		struct running_part *parts = world->parts[world->running.count];
		u32 count = lrand48() % 6 ? 1 : 2, host = lrand48() % HOSTS;
		bool fits = true;

		for (u32 i = 0; i < count; i++) {
			parts[i].host = (host + i) % HOSTS;
			parts[i].gpus = 1 + lrand48() % 5;
			fits &= parts[i].gpus <=
				cluster->nodes[parts[i].host].free_gpus;
		}
		for (u32 i = 0; fits && i < count; i++)
			cluster->nodes[parts[i].host].free_gpus -=
				parts[i].gpus;
		if (fits)
			world->jobs[world->running.count++] =
				(struct running_job){ "job", parts, count,
						      lrand48() % 12 == 0 };
	}
}

/* The idle hosts after the plan, or -1 if it breaks a limit. */
static int carry_out(struct world *world, const struct defrag_plan *plan)
{
	bool fits = true;
	int idle;

	for (u32 i = 0, next = 0; i < world->running.count; i++) {
		const u32 stay[2] = { world->parts[i][0].host,
				      world->parts[i][1].host };
		bool moves = next < plan->count && plan->moves[next].job == i;

		fits &= add_load(world, i,
				 moves ? plan->moves[next++].to : stay, 1);
		fits &= !(moves && world->jobs[i].pinned);
	}
	idle = idle_hosts(world);
	memset(world->load, 0, sizeof(world->load));
	return fits ? idle : -1;
}

static bool makes_room(const struct world *world,
		       const struct defrag_plan *plan)
{
	for (u32 i = 0; i < plan->count; i++) {
		const struct running_job *job =
			&world->jobs[plan->moves[i].job];

		if (plan->freed_count == 1 && job->count == 1 &&
		    job->parts->host != *plan->freed)
			return true;
	}
	return false;
}

TEST(the_moves_are_the_fewest)
{
	u32 several = 0, made_room = 0, refused = 0;
	char error[PLAN_ERROR_BYTES];

	for (u32 seed = 0; seed < 1500; seed++) {
		struct world world;

		srand48(seed);
		make_world(&world);
		try_all(&world, 0, 0);
		for (u32 wanted = 1; wanted <= HOSTS; wanted++) {
			struct defrag_plan plan;
			int err = defrag(world.cluster, &world.running, wanted,
					 &plan, error);

			ASSERT_EQ(world.fewest[wanted], err ? ~0U : plan.count)
			TH_LOG("seed %u, %u hosts", seed, wanted);
			if (!err) {
				ASSERT_EQ(plan.count, plan.bound);
				ASSERT_EQ((int)plan.idle_after,
					  carry_out(&world, &plan));
				ASSERT_LE(wanted, plan.idle_after);
			}
			several += plan.count > 1;
			made_room += makes_room(&world, &plan);
			refused += !!err;
			defrag_free(&plan);
		}
		cluster_free(world.cluster);
	}
	EXPECT_LT(100, several);
	EXPECT_LT(5, made_room);
	EXPECT_LT(100, refused);
}

TEST_HARNESS_MAIN
