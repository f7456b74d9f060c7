// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "rings.h"
#include "search/baseline.h"
#include "search/search.h"

/* The most partial rings to consider for one host and ring, over all pairs of rails. */
#define EFFORT 400000
#define EFFORT_MIN 20000
/* One more ring is kept only if it multiplies the total rate by more than this. */
#define GAIN 1.02

/* A host's best ring for each pair of rails, beside its earlier rings. */
struct table {
	struct path_ring *rings;
	double *rates, *bounds;
	double baselines[PATH_BASELINES];
	/* The first member with the same problem, whose table is used. */
	u32 like;
};

double path_choose_rails(const double *const *rates, u32 count, u32 rails,
			 u32 *entries)
{
	u8(*from)[PATH_EACH_MAX] = must_alloc(count, sizeof(*from));
	double best = -1;

	for (u32 start = 0; start < rails; start++) {
		double reach[PATH_EACH_MAX], next[PATH_EACH_MAX];

		for (u32 rail = 0; rail < rails; rail++)
			reach[rail] = rail == start ? INFINITY : -1;
		for (u32 h = 0; h < count; h++) {
			for (u32 i = 0; i < rails * rails; i++) {
				u32 in = i / rails, out = i % rails;
				double gbps = fmin(reach[in], rates[h][i]);

				if (!in || gbps > next[out]) {
					next[out] = gbps;
					from[h][out] = in;
				}
			}
			memcpy(reach, next, rails * sizeof(*next));
		}
		if (reach[start] <= best)
			continue;
		best = reach[start];
		for (u32 h = count, rail = start; h--;)
			entries[h] = rail = from[h][rail];
	}
	free(from);
	return best;
}

/* The search starts from the better baseline, so it never does worse. */
static int solve(const struct path_problem *problem, struct path_budget *budget,
		 struct table *table, u32 pair, char error[PLAN_ERROR_BYTES])
{
	struct path_ring *best = &table->rings[pair], ring;
	int err;

	for (enum path_baseline which = 0; which < PATH_BASELINES; which++) {
		path_baseline(problem, which, &ring);
		err = path_measure(problem, budget, &ring, error);
		if (err == -ENODATA)
			plan_explain(
				error, 0,
				"the profile has not measured these rings; go on with --measure");
		if (err)
			return err;
		if (!which || ring.gbps > best->gbps)
			*best = ring;
		if (!pair)
			table->baselines[which] = ring.gbps;
	}
	err = path_search(problem, budget, best, &table->bounds[pair], error);
	table->rates[pair] = best->gbps;
	return err;
}

static int fill_table(const struct path_job *job,
		      const struct path_member *member, u32 rails,
		      struct table *table, char error[PLAN_ERROR_BYTES])
{
	struct path_hop background[PATH_RINGS_MAX * PATH_HOPS_MAX];
	const u16 *nics = member->host->of[PATH_NIC];
	u32 pairs = rails * rails;
	struct path_problem problem = {
		.host = member->host,
		.meter = member->meter,
		.gpus = member->gpus,
		.open = job->count > 1,
		.fold = true,
		.background = background,
		.effort = ina_max(EFFORT / pairs / (job->ring_count + 1),
				  EFFORT_MIN),
	};
	int err = 0;

	for (u32 r = 0; r < job->ring_count; r++)
		for (u32 i = 0; i < member->rings[r].count; i++)
			background[problem.background_count++] =
				member->rings[r].hops[i];
	table->rings = must_alloc(pairs, sizeof(*table->rings));
	table->rates = must_alloc(pairs, sizeof(double));
	table->bounds = must_alloc(pairs, sizeof(double));
	for (u32 pair = 0; !err && pair < pairs; pair++) {
		problem.nics[0] = job->rails ? nics[pair / rails] : PATH_NONE;
		problem.nics[1] = job->rails ? nics[pair % rails] : PATH_NONE;
		err = solve(&problem, job->budget, table, pair, error);
	}
	return err;
}

static bool alike(const struct path_job *job, const struct path_member *a,
		  const struct path_member *b)
{
	for (u32 r = 0; r < job->ring_count; r++)
		if (memcmp(a->rings[r].hops, b->rings[r].hops,
			   a->rings[r].count * sizeof(struct path_hop)))
			return false;
	return a->host == b->host && a->meter == b->meter && a->gpus == b->gpus;
}

static void note_first_ring(struct path_job *job, const struct table *tables,
			    u32 rails)
{
	const double **bounds = must_alloc(job->count, sizeof(*bounds));
	u32 *entries = must_alloc(job->count, sizeof(*entries));

	job->single_gbps = job->ring_gbps;
	for (u32 b = 0; b < PATH_BASELINES; b++)
		job->baseline_gbps[b] = INFINITY;
	for (u32 h = 0; h < job->count; h++) {
		const struct table *table = &tables[tables[h].like];

		bounds[h] = table->bounds;
		for (u32 b = 0; b < PATH_BASELINES; b++)
			job->baseline_gbps[b] = fmin(job->baseline_gbps[b],
						     table->baselines[b]);
	}
	job->single_bound =
		path_choose_rails(bounds, job->count, rails, entries);
	free(entries);
	free(bounds);
}

/* Keeps the ring if all together then carry more, or if it is the first. */
static bool join_hosts(struct path_job *job, const struct table *tables,
		       u32 rails)
{
	const double **rates = must_alloc(job->count, sizeof(*rates));
	u32 *entries = must_alloc(job->count, sizeof(*entries));
	u32 ring = job->ring_count;
	double gbps;
	bool keep;

	for (u32 h = 0; h < job->count; h++)
		rates[h] = tables[tables[h].like].rates;
	gbps = path_choose_rails(rates, job->count, rails, entries);
	keep = !ring || gbps * (ring + 1) > GAIN * job->ring_gbps * ring;
	for (u32 h = job->count; keep && h--;) {
		job->members[h].rings[ring] =
			tables[tables[h].like]
				.rings[entries[h] * rails +
				       entries[(h + 1) % job->count]];
		if (job->members[h].rings[ring].gbps == gbps)
			job->slowest = h;
	}
	if (keep)
		job->ring_gbps = gbps;
	if (!ring)
		note_first_ring(job, tables, rails);
	job->ring_count += keep;
	free(entries);
	free(rates);
	return keep;
}

/* Returns 1 if it has added one. */
static int add_ring(struct path_job *job, u32 rails,
		    char error[PLAN_ERROR_BYTES])
{
	struct table *tables = must_alloc(job->count, sizeof(*tables));
	int result = 0;

	for (u32 h = 0; !result && h < job->count; h++) {
		while (tables[h].like < h &&
		       !alike(job, &job->members[tables[h].like],
			      &job->members[h]))
			tables[h].like++;
		if (tables[h].like == h)
			result = fill_table(job, &job->members[h], rails,
					    &tables[h], error);
	}
	result = result ?: join_hosts(job, tables, rails);
	for (u32 h = 0; h < job->count; h++) {
		free(tables[h].rings);
		free(tables[h].rates);
		free(tables[h].bounds);
	}
	free(tables);
	return result;
}

/* In the model, every ring takes a share of every GPU's link. */
static double bound_total(const struct path_job *job, u32 rings)
{
	double bound = rings * job->single_bound;

	for (u32 h = 0; h < job->count; h++) {
		const struct path_member *member = &job->members[h];
		const struct path_host *host = member->host;

		for (u32 i = 0; i < host->count[PATH_GPU]; i++)
			if (path_is_model(member->meter) &&
			    member->gpus >> i & 1)
				bound = fmin(
					bound,
					host->parts[host->of[PATH_GPU][i]].gbps);
	}
	return bound;
}

int path_plan(struct path_job *job, char error[PLAN_ERROR_BYTES])
{
	u32 nics = PATH_EACH_MAX, most;
	int result = 1;

	for (u32 h = 0; job->count > 1 && h < job->count; h++) {
		nics = ina_min(nics, job->members[h].host->count[PATH_NIC]);
		if (!nics)
			return plan_explain(
				error, -EINVAL,
				"host %u has no NIC, so no ring can leave it",
				h + 1);
	}
	job->ring_count = 0;
	job->rails &= job->count > 1;
	if (job->count == 1 && __builtin_popcountll(job->members->gpus) == 1)
		return 0;
	most = ina_min(job->most_rings	      ?:
			       job->count > 1 ? nics :
						1,
		       PATH_RINGS_MAX);
	while (result > 0 && job->ring_count < most &&
	       !(job->ring_count && job->budget->spent))
		result = add_ring(job, job->rails ? nics : 1, error);
	job->bound = bound_total(job, most);
	if (result == -ENODATA && job->ring_count)
		job->budget->spent = true;
	else if (result < 0)
		return result;
	return 0;
}
