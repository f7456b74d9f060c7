// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The placement, against an exhaustive search that shares no code with it. */
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/generate.h>
#include <plan/place/place.h>

#include "kselftest_harness.h"

#define HOSTS_MAX 6
#define RANKS_MAX 8
#define PHASES_MAX 8
#define CUTS (HOSTS_MAX + 2) /* each host, then two racks */
#define KEYS 4 /* idle hosts, hosts, traffic between hosts, and racks */

struct oracle {
	const struct cluster *cluster;
	struct place_job job;
	double spare[CUTS];
	u32 rack[HOSTS_MAX], room[HOSTS_MAX], ranks[RANKS_MAX];
	double out[PHASES_MAX][CUTS], in[PHASES_MAX][CUTS];
	double key[KEYS], best[KEYS];
};

static u32 roll(u32 sides)
{
	return lrand48() % sides;
}

static void flow(struct oracle *o, u32 phase, u32 from, u32 to, double share)
{
	u32 a = o->ranks[from], b = o->ranks[to];

	for (u32 tier = 0; tier < 2 && a != b; tier++) {
		o->out[phase][a] += share;
		o->in[phase][b] += share;
		o->key[2 + tier] += share / 2;
		if (!tier) {
			a = HOSTS_MAX + o->rack[a];
			b = HOSTS_MAX + o->rack[b];
		}
	}
}

static void halve_and_double(struct oracle *o)
{
	u32 n = o->job.gpus, size = 1, members[RANKS_MAX], count = 0, phase = 2;

	while (2 * size <= n)
		size *= 2;
	for (u32 rank = 0; rank < n; rank++) {
		if (rank >= 2 * (n - size) || rank % 2) {
			members[count++] = rank;
			continue;
		}
		flow(o, 0, rank, rank + 1, 1);
		flow(o, 1, rank + 1, rank, 1);
	}
	for (u32 way = 0; way < 2; way++)
		for (u32 parts = 2; parts <= size; parts *= 2, phase++)
			for (u32 i = 0; i < size; i++)
				flow(o, phase, members[i],
				     members[i ^ size / parts], 1.0 / parts);
}

/* Fills in o->key, and says whether the network carries o->ranks. */
static bool judge(struct oracle *o)
{
	u32 n = o->job.gpus, used = 0;

	memset(o->out, 0, sizeof(o->out));
	memset(o->in, 0, sizeof(o->in));
	memset(o->key, 0, sizeof(o->key));
	for (u32 i = 0; i < n; i++) {
		const struct cluster_node *node =
			&o->cluster->nodes[o->ranks[i]];

		if (!(used >> o->ranks[i] & 1)) {
			o->key[0] += node->free_gpus == node->gpus;
			o->key[1]++;
		}
		used |= 1 << o->ranks[i];
		if (o->job.collective == PLACE_RING)
			flow(o, 0, i, (i + 1) % n, 2.0 * (n - 1) / n);
		if (o->job.collective == PLACE_PARAMETER_SERVER) {
			flow(o, 0, i, 0, 1);
			flow(o, 1, 0, i, 1);
		}
	}
	if (o->job.collective == PLACE_HALVING_DOUBLING)
		halve_and_double(o);
	for (u32 p = 0; o->job.gbps && p < PHASES_MAX; p++)
		for (u32 c = 0; c < CUTS; c++)
			if (fmax(o->out[p][c], o->in[p][c]) * o->job.gbps >
			    o->spare[c] + 1e-9)
				return false;
	return true;
}

static int compare_keys(const double *a, const double *b)
{
	for (u32 i = 0; i < KEYS; i++)
		if (fabs(a[i] - b[i]) > 1e-9)
			return a[i] < b[i] ? -1 : 1;
	return 0;
}

static void try_all(struct oracle *o, u32 rank)
{
	if (rank == o->job.gpus) {
		if (judge(o) && compare_keys(o->key, o->best) < 0)
			memcpy(o->best, o->key, sizeof(o->key));
		return;
	}
	for (u32 host = 0; host < o->cluster->hosts; host++) {
		if (!o->room[host])
			continue;
		o->room[host]--;
		o->ranks[rank] = host;
		try_all(o, rank + 1);
		o->room[host]++;
	}
}

static struct cluster *random_case(struct oracle *o)
{
	struct cluster *cluster = cluster_new();
	u32 hosts = 2 + roll(HOSTS_MAX - 1);

	*o = (struct oracle){ .cluster = cluster, .best = { INFINITY } };
	o->job.gpus = 1 + roll(hosts > 4 ? RANKS_MAX - 2 : RANKS_MAX);
	o->job.collective = roll(2) ? PLACE_HALVING_DOUBLING : 1 + roll(2);
	o->job.gbps = roll(2) * 10;
	o->job.cpus = roll(3);
	for (u32 i = 0; i < hosts + 3; i++)
		cluster_add_node(cluster, (char[]){ 'a' + i, 0 }, i >= hosts);
	for (u32 i = 0; i < hosts; i++) {
		struct cluster_node *node = &cluster->nodes[i];

		node->gpus = 2 + roll(4);
		node->free_gpus = node->gpus - roll(node->gpus);
		node->cpus = node->free_cpus = 2 + roll(8);
		node->drained = !roll(10);
		o->room[i] = node->drained ? 0 :
					     fmin(node->free_gpus,
						  node->cpus / o->job.cpus);
		o->rack[i] = roll(2);
		o->spare[i] = 4 + roll(30);
		cluster_add_link(cluster, i, hosts + o->rack[i], o->spare[i]);
	}
	for (u32 i = 0; i < 2; i++) {
		o->spare[HOSTS_MAX + i] = 4 + roll(40);
		cluster_add_link(cluster, hosts + i, hosts + 2,
				 o->spare[HOSTS_MAX + i]);
	}
	cluster_finish(cluster);
	return cluster;
}

/* Whether the answer keeps every limit, and costs what it says. */
static bool is_true(struct oracle *o, const struct placement *placement)
{
	const struct place_cost *cost = &placement->cost;
	const double said[KEYS] = { cost->idle_opened, cost->hosts,
				    cost->traffic[0], cost->traffic[1] };
	u32 taken[HOSTS_MAX] = {};

	for (u32 i = 0; i < o->job.gpus; i++) {
		o->ranks[i] = placement->ranks[i];
		if (++taken[o->ranks[i]] > o->room[o->ranks[i]])
			return false;
	}
	for (u32 i = 0; i < cost->hosts; i++)
		if (placement->parts[i].gpus != taken[placement->parts[i].host])
			return false;
	return judge(o) && !compare_keys(o->key, said) &&
	       placement->bound.idle_opened <= cost->idle_opened &&
	       placement->bound.hosts <= cost->hosts &&
	       placement->bound.traffic <= cost->traffic[0] + 1e-9;
}

TEST(titan_equals_exhaustive_search_and_every_policy_is_true)
{
	u32 spread = 0, bound_by_bandwidth = 0, refused = 0;
	char error[PLAN_ERROR_BYTES];

	for (u32 seed = 0; seed < 3000; seed++) {
		struct cluster *cluster;
		struct placer *placer;
		struct oracle o;

		srand48(seed);
		cluster = random_case(&o);
		placer = placer_new(cluster, false);
		try_all(&o, 0);
		for (u32 policy = 0; policy < PLACE_POLICIES; policy++) {
			struct placement placement;
			int err = place(placer, policy, &o.job, &placement,
					error);

			if (policy <= PLACE_TITAN || !o.job.gbps)
				ASSERT_EQ(isinf(o.best[0]) ? -ENOSPC : 0, err)
			TH_LOG("seed %u, policy %u", seed, policy);
			refused += policy == PLACE_TITAN && err;
			if (err)
				continue;
			ASSERT_TRUE(is_true(&o, &placement))
			TH_LOG("seed %u, policy %u", seed, policy);
			if (policy == PLACE_TITAN) {
				ASSERT_EQ(0, compare_keys(o.key, o.best))
				TH_LOG("seed %u", seed);
				spread += o.key[1] > 1;
				bound_by_bandwidth += placement.bandwidth_bound;
			}
			placement_free(&placement);
		}
		placer_free(placer);
		cluster_free(cluster);
	}
	EXPECT_LT(500, spread);
	EXPECT_LT(50, bound_by_bandwidth);
	EXPECT_LT(100, refused);
}

static struct cluster *racks_of(u32 racks, u32 hosts,
				struct cluster_parts parts)
{
	char error[PLAN_ERROR_BYTES];

	return cluster_leaf_spine(racks, 1, hosts, &parts, error);
}

TEST(titan_opens_as_many_idle_hosts_as_the_formula_says)
{
	struct cluster *cluster =
		racks_of(8, 8, (struct cluster_parts){ .gpus = 8 });
	char error[PLAN_ERROR_BYTES];

	srand48(1);
	for (u32 run = 0; run < 400; run++) {
		struct place_job job = { .collective =
						 run % PLACE_COLLECTIVES };
		u32 all = 0, gaps = 0, idle = roll(20), opened;
		struct placement placement;
		struct placer *placer;

		for (u32 i = 0; i < cluster->hosts; i++) {
			u32 gpus = ina_min(roll(8 + idle), 8);

			cluster->nodes[i].free_gpus = gpus;
			all += gpus;
			gaps += gpus % 8;
		}
		job.gpus = 1 + roll(all);
		opened = ceil(fmax(0, (double)job.gpus - gaps) / 8);
		placer = placer_new(cluster, false);
		ASSERT_EQ(0,
			  place(placer, PLACE_TITAN, &job, &placement, error));
		ASSERT_EQ(opened, placement.cost.idle_opened);
		ASSERT_EQ(opened, placement.bound.idle_opened);
		placement_free(&placement);
		placer_free(placer);
	}
	cluster_free(cluster);
}

/* Places and takes a job. Its cost has no hosts if it did not fit. */
static struct place_cost start(struct placer *placer, enum place_policy policy,
			       struct place_job job, u32 *first_host)
{
	char error[PLAN_ERROR_BYTES];
	struct placement placement;

	if (!place(placer, policy, &job, &placement, error)) {
		placer_take(placer, &job, &placement);
		*first_host = placement.parts->host;
	}
	placement_free(&placement);
	return placement.cost;
}

TEST(running_jobs_use_up_endpoints_and_uplinks)
{
	struct cluster *cluster = racks_of(
		3, 8, (struct cluster_parts){ .gpus = 8, .uplink_gbps = 15 });
	struct place_job job = { .gpus = 32,
				 .collective = PLACE_INA,
				 .gbps = 10 };
	struct placer *placer;
	u32 host;

	cluster->nodes[cluster_find(cluster, "leaf2")].aggregate_gbps = 20;
	cluster->nodes[cluster_find(cluster, "leaf3")].aggregate_gbps = 40;
	placer = placer_new(cluster, false);
	/* Four hosts send 1 each if merged, and else 1.5. */
	EXPECT_TRUE(start(placer, PLACE_DEFAULT, job, &host).traffic[0] == 2);
	EXPECT_EQ(2, host / 8);
	EXPECT_TRUE(start(placer, PLACE_DEFAULT, job, &host).traffic[0] == 2.5);
	EXPECT_EQ(1, host / 8);
	EXPECT_TRUE(start(placer, PLACE_DEFAULT, job, &host).traffic[0] == 3);

	/* Each rack has four hosts left, and this takes 10 of two uplinks. */
	job = (struct place_job){ .gpus = 40,
				  .collective = PLACE_RING,
				  .gbps = 5 };
	EXPECT_EQ(5, start(placer, PLACE_DEFAULT, job, &host).hosts);
	EXPECT_EQ(0, start(placer, PLACE_DEFAULT, job, &host).hosts);
	job.gbps = 2;
	EXPECT_EQ(5, start(placer, PLACE_DEFAULT, job, &host).hosts);
	placer_free(placer);
	cluster_free(cluster);
}

TEST(the_baselines_differ_as_published)
{
	struct cluster *cluster =
		racks_of(1, 3, (struct cluster_parts){ .gpus = 8 });
	const u32 wanted[] = {
		[PLACE_BEST_FIT] = 0, [PLACE_BUDDY] = 1, [PLACE_FGD] = 1
	};

	for (u32 policy = PLACE_BEST_FIT; policy < PLACE_POLICIES; policy++) {
		struct placer *placer;
		u32 host;

		/* The second has a lone GPU beside a cell of four. */
		cluster->nodes[0].free_gpus = 4;
		cluster->nodes[1].free_gpus = 5;
		cluster->nodes[2].free_gpus = 4;
		cluster->nodes[2].gpu_type = cluster->nodes[2].gpu_type ?:
						     plan_strdup("x");
		placer = placer_new(cluster, false);
		placer_expect(placer, &(struct place_job){ .gpus = 4 }, 1, 0);
		start(placer, policy,
		      (struct place_job){ .gpus = 4, .gpu_types = "x" }, &host);
		start(placer, policy, (struct place_job){ .gpus = 1 }, &host);
		EXPECT_EQ(wanted[policy], host);
		placer_free(placer);
	}
	cluster_free(cluster);
}

#define LEDGER_HOSTS 3
#define LEDGER_GPUS 5

static const char ledger_hosts[] =
	"{\"version\": 1, \"hosts\": [{\"names\": \"h[1-3]\", \"cpus\": 12, \"gpu_types\": ["
	"{\"gpu_type\": \"a\", \"gpus\": 2}, {\"gpu_type\": \"b\", \"gpus\": 3}]}]}";

/* What is in use, kept apart from the placer's own count. */
struct ledger {
	int milli[LEDGER_HOSTS][LEDGER_GPUS], cpus[LEDGER_HOSTS];
};

static bool is_of_type(const struct place_job *job, u32 gpu)
{
	return !job->gpu_types || *job->gpu_types == "aabbb"[gpu];
}

static bool ledger_has_room(const struct ledger *ledger,
			    const struct place_job *job)
{
	u32 ranks = 0;

	for (u32 h = 0; h < LEDGER_HOSTS; h++) {
		u32 room = !job->gpus;

		for (u32 g = 0; g < LEDGER_GPUS; g++)
			room += is_of_type(job, g) &&
				ledger->milli[h][g] + (job->milli ?: 1000) <=
					1000;
		ranks += fmin(room, (12 - ledger->cpus[h]) / job->cpus);
	}
	return ranks >= (job->gpus ?: 1);
}

/* Whether the job has all its GPUs, of its type, and nothing is overbooked. */
static bool ledger_add(struct ledger *ledger, const struct place_job *job,
		       const struct placement *placement, int sign)
{
	bool good = true;
	u32 gpus = 0;

	for (u32 i = 0; i < placement->cost.hosts; i++) {
		const struct place_part *part = &placement->parts[i];

		ledger->cpus[part->host] +=
			sign * job->cpus * (part->gpus ?: 1);
		good &= ledger->cpus[part->host] <= 12;
		for (u32 j = 0; j < part->gpus; j++, gpus++) {
			u32 gpu = part->taken[j].index;

			ledger->milli[part->host][gpu] +=
				sign * (int)(job->milli ?: 1000);
			good &= is_of_type(job, gpu) &&
				ledger->milli[part->host][gpu] <= 1000;
		}
	}
	return good && gpus == job->gpus;
}

TEST(shares_and_types_are_never_overbooked_nor_refused_with_room)
{
	char error[PLAN_ERROR_BYTES];
	struct cluster *cluster =
		cluster_read(&(struct cluster_source){ "hosts", ledger_hosts },
			     1, NULL, error);

	for (u32 policy = 0; policy < PLACE_POLICIES; policy++) {
		struct placer *placer = placer_new(cluster, false);
		struct placement placed[16] = {};
		struct place_job jobs[16] = {};
		struct ledger ledger = {};
		u32 refused = 0;

		srand48(policy);
		placer_expect(placer,
			      &(struct place_job){ .gpus = 1, .milli = 400 }, 1,
			      0);
		for (u32 step = 0; step < 2000; step++) {
			u32 at = roll(16);
			struct place_job *job = &jobs[at];
			bool room;

			ledger_add(&ledger, job, &placed[at], -1);
			placer_release(placer, job, &placed[at]);
			placement_free(&placed[at]);
			*job = (struct place_job){ .gpus = roll(2) ?: roll(5),
						   .cpus = 1 + roll(3) };
			job->milli = job->gpus == 1 ? 100 * roll(10) : 0;
			job->gpu_types =
				(const char *[]){ NULL, "a", "b" }[roll(3)];
			room = ledger_has_room(&ledger, job);
			ASSERT_EQ(room ? 0 : -ENOSPC, place(placer, policy, job,
							    &placed[at], error))
			TH_LOG("policy %u, step %u", policy, step);
			refused += !room;
			ASSERT_TRUE(!room ||
				    ledger_add(&ledger, job, &placed[at], 1));
			placer_take(placer, job, &placed[at]);
		}
		EXPECT_LT(100, refused);
		for (u32 i = 0; i < 16; i++) {
			placer_release(placer, &jobs[i], &placed[i]);
			placement_free(&placed[i]);
		}
		EXPECT_TRUE(placer_usage(placer).gpus_given == 0);
		placer_free(placer);
	}
	cluster_free(cluster);
}

TEST_HARNESS_MAIN
