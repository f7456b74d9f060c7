// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The search for rings, against exhaustive search. */
#include <math.h>
#include <util/macros.h>
#include <plan/path/rings.h>

#include <kselftest_harness.h>

#define TABLES 100
#define SETS_MAX 8192

static char error[PLAN_ERROR_BYTES];

/* Each letter of @layout is a part: N a NUMA node, ( ) a switch, g a GPU, n a NIC. */
static struct path_host *make_host(const char *layout)
{
	static const char link[] = "link_speed='16 GT/s' link_width='16'";
	struct path_host *host;
	u32 nodes = 0;
	size_t size;
	char *text;
	FILE *xml = open_memstream(&text, &size);

	fputs("<system version='1'>", xml);
	for (const char *c = layout; *c; c++) {
		if (*c == 'N')
			fprintf(xml, "%s<cpu numaid='%u'>",
				c > layout ? "</cpu>" : "", nodes++);
		else if (*c == ')')
			fputs("</pci>", xml);
		else
			fprintf(xml,
				"<pci busid='0:%02tx:0.0' class='%s' %s%s>",
				c - layout,
				*c == 'g' ? "0x030200" :
				*c == 'n' ? "0x020000" :
					    "0x060400",
				link, *c == '(' ? "" : "/");
	}
	fputs("</cpu></system>", xml);
	fclose(xml);
	host = path_host_parse(layout, text, error);
	free(text);
	return host;
}

static double uniform(unsigned int *seed)
{
	return rand_r(seed) / (double)RAND_MAX;
}

static struct path_model *varied_model(const struct path_host *host,
				       unsigned int seed)
{
	struct path_model *model = path_model_open(host);

	for (u32 i = 0; i < model->link_count; i++)
		model->capacity[i] *= 0.7 + 0.6 * uniform(&seed);
	return model;
}

static u64 hash_of(const struct path_hop *hop, u64 seed)
{
	u64 value = seed + ((u64)hop->from << 48 | (u64)hop->to << 32 |
			    hop->kind << 16 | hop->via);

	for (u32 round = 0; round < 2; round++)
		value = (value ^ value >> 31) * 0x9e3779b97f4a7c15ULL;
	return value ^ value >> 29;
}

/* Counts the distinct sets that reach @inner. Without one, it is an arbitrary table. */
struct counter {
	struct path_meter meter, *inner;
	u64 seed, sets[SETS_MAX];
	u32 count;
};

/* Each subset has a random limit, so adding a hop never raises the rate. */
static double arbitrary_rate(const struct path_hop *hops, u32 count, u64 seed)
{
	double gbps = INFINITY;

	for (u32 subset = 1; subset < 1U << count; subset++) {
		u64 sum = 0;

		for (u32 i = 0; i < count; i++)
			sum += subset >> i & 1 ? hash_of(&hops[i], seed) : 0;
		gbps = fmin(gbps, 1 + (double)(sum % 1000));
	}
	return gbps;
}

static int count_set(struct path_meter *meter, const struct path_hop *hops,
		     u32 count, double *gbps, char fault[PLAN_ERROR_BYTES])
{
	struct counter *counter = (struct counter *)meter;
	u64 sum = 0;
	u32 at = 0;

	if (!counter->inner) {
		*gbps = arbitrary_rate(hops, count, counter->seed);
		return 0;
	}
	for (u32 i = 0; i < count; i++)
		sum += hash_of(&hops[i], 0);
	while (at < counter->count && counter->sets[at] != sum)
		at++;
	if (at == counter->count && at < SETS_MAX)
		counter->sets[counter->count++] = sum;
	return counter->inner->measure(counter->inner, hops, count, gbps,
				       fault);
}

struct census {
	const struct path_host *host;
	struct path_meter *meter;
	struct path_hop hops[PATH_HOPS_MAX];
	u16 end;
	u32 rings;
	double best;
};

/* NOLINTNEXTLINE(misc-no-recursion) */
static void try_all(struct census *census, u16 from, u32 left, u32 length)
{
	const struct path_host *host = census->host;
	double gbps;

	if (length && from == census->end) {
		census->meter->measure(census->meter, census->hops, length,
				       &gbps, error);
		census->best = fmax(census->best, gbps);
		census->rings++;
		return;
	}
	for (u32 i = 0; i < (left ? host->count[PATH_GPU] : 1); i++) {
		u16 to = left ? host->of[PATH_GPU][i] : census->end;
		bool nic = host->parts[from].kind == PATH_NIC ||
			   host->parts[to].kind == PATH_NIC;

		for (u32 k = 0; (!left || left >> i & 1) &&
				k < PATH_BOUNCE + host->count[PATH_NUMA];
		     k++) {
			census->hops[length] = (struct path_hop){
				from, to, ina_min(k, PATH_BOUNCE),
				k < PATH_BOUNCE ?
					0 :
					host->of[PATH_NUMA][k - PATH_BOUNCE]
			};
			if (!nic || k != PATH_READ)
				try_all(census, to, left & ~(1U << i),
					length + 1);
		}
	}
}

static struct census exhaust(const struct path_problem *problem)
{
	const struct path_host *host = problem->host;
	struct census census = {
		host, problem->meter,
		.end = host->of[PATH_GPU][__builtin_ctzll(problem->gpus)]
	};
	u32 nics = host->count[PATH_NIC];

	if (!problem->open)
		try_all(&census, census.end,
			problem->gpus & (problem->gpus - 1), 0);
	for (u32 i = 0; problem->open && i < nics * nics; i++) {
		census.end = host->of[PATH_NIC][i % nics];
		try_all(&census, host->of[PATH_NIC][i / nics], problem->gpus,
			0);
	}
	return census;
}

struct outcome {
	double gbps, bound;
	u64 measured;
};

/* Its rate is measured anew, and is 0 unless the ring is a whole one. */
static struct outcome search(const struct path_problem *problem)
{
	struct path_budget budget = { .deadline = INFINITY };
	const struct path_host *host = problem->host;
	struct outcome outcome = {};
	struct path_ring ring;
	u64 visited = 0;

	path_baseline(problem, PATH_BUS_ORDER, &ring);
	path_measure(problem, &budget, &ring, error);
	path_search(problem, &budget, &ring, &outcome.bound, error);
	outcome.measured = budget.measured;
	for (u32 i = 0; i < ring.count; i++) {
		for (u32 g = 0; g < host->count[PATH_GPU]; g++)
			visited ^=
				(u64)(ring.hops[i].to == host->of[PATH_GPU][g])
				<< g;
		if ((i || !problem->open) &&
		    ring.hops[i].from != ring.hops[(i ?: ring.count) - 1].to)
			return outcome;
	}
	if (visited == problem->gpus)
		problem->meter->measure(problem->meter, ring.hops, ring.count,
					&outcome.gbps, error);
	return outcome;
}

static struct path_problem problem_of(const struct path_host *host,
				      struct path_meter *meter)
{
	return (struct path_problem){ host, meter,
				      (1ULL << host->count[PATH_GPU]) - 1,
				      .nics = { PATH_NONE, PATH_NONE },
				      .effort = 100000 };
}

TEST(varied_buses_need_few_measurements)
{
	struct path_host *host = make_host("NgNgNgNg");
	static struct counter counter = { .meter = { "count",
						     .measure = count_set } };
	u32 total = 0, worst = 0;

	for (u32 seed = 1; seed <= TABLES; seed++) {
		struct path_model *model = varied_model(host, seed);
		struct path_problem problem = problem_of(host, &model->meter);
		struct census census = exhaust(&problem);
		struct outcome outcome;

		counter.inner = &model->meter;
		counter.count = 0;
		problem.meter = &counter.meter;
		outcome = search(&problem);
		ASSERT_EQ(7776, census.rings);
		ASSERT_TRUE(outcome.gbps == census.best &&
			    outcome.bound == census.best);
		total += counter.count;
		worst = ina_max(worst, counter.count);
		model->meter.close(&model->meter);
	}
	TH_LOG("distinct sets: mean %.1f, worst %u", (double)total / TABLES,
	       worst);
	EXPECT_LE(total, 200 * TABLES);
	path_host_free(host);
}

TEST(arbitrary_monotone_tables)
{
	static const char *const layouts[] = { "NgNgNgNg", "N(gg)(ggg)",
					       "N(gn)gN(gn)" };
	static struct counter table = { .meter = { "table",
						   .measure = count_set } };

	for (table.seed = 0; table.seed < 30; table.seed++) {
		struct path_host *host = make_host(layouts[table.seed % 3]);
		struct path_problem problem = problem_of(host, &table.meter);

		problem.open = host->count[PATH_NIC];
		ASSERT_TRUE(search(&problem).gbps == exhaust(&problem).best);
		path_host_free(host);
	}
}

TEST(folding_keeps_the_optimum)
{
	static const char *const layouts[] = { "Nggggg",	 "NgggNgg",
					       "N(gg)(gg)N(gn)", "NggnNggn",
					       "N(gn)(gn)(gn)",	 "NgggNggg" };
	u64 folded = 0, plain = 0;

	for (u32 i = 0; i < 2 * ARRAY_SIZE(layouts); i++) {
		struct path_host *host = make_host(layouts[i / 2]);
		struct path_model *model = path_model_open(host);
		struct path_problem problem = problem_of(host, &model->meter);
		struct outcome outcome;

		problem.gpus &= i % 2 || i == 10 ? ~2ULL : ~0ULL;
		problem.open = host->count[PATH_NIC] > 1;
		plain += search(&problem).measured;
		problem.fold = true;
		outcome = search(&problem);
		folded += outcome.measured;
		ASSERT_TRUE(outcome.gbps == exhaust(&problem).best);
		model->meter.close(&model->meter);
		path_host_free(host);
	}
	EXPECT_LT(folded, plain);
}

TEST(a_search_cut_short_has_a_true_bound)
{
	struct path_host *host = make_host("N(gg)gN(gg)");
	u32 short_of_best = 0;

	for (u32 seed = 1; seed <= 10; seed++) {
		struct path_model *model = varied_model(host, seed);
		struct path_problem problem = problem_of(host, &model->meter);
		double best = exhaust(&problem).best;

		for (problem.effort = 1; problem.effort < 100000;
		     problem.effort *= 3) {
			struct outcome outcome = search(&problem);

			ASSERT_TRUE(outcome.gbps > 0 && outcome.gbps <= best &&
				    best <= outcome.bound);
			short_of_best += outcome.gbps < best;
		}
		model->meter.close(&model->meter);
	}
	EXPECT_GT(short_of_best, 0);
	path_host_free(host);
}

TEST(rails_give_the_best_slowest_host)
{
	unsigned int seed = 1;

	for (u32 round = 0; round < 200; round++) {
		double tables[4][9], best = 0, found, slowest = INFINITY;
		const double *rates[] = { tables[0], tables[1], tables[2],
					  tables[3] };
		u32 entries[4];

		for (u32 i = 0; i < 4 * 9; i++)
			tables[i / 9][i % 9] = uniform(&seed);
		for (u32 choice = 0; choice < 81; choice++) {
			u32 rail[] = { choice % 3, choice / 3 % 3,
				       choice / 9 % 3, choice / 27 };
			double gbps = INFINITY;

			for (u32 h = 0; h < 4; h++)
				gbps = fmin(gbps, tables[h][rail[h] * 3 +
							    rail[(h + 1) % 4]]);
			best = fmax(best, gbps);
		}
		found = path_choose_rails(rates, 4, 3, entries);
		for (u32 h = 0; h < 4; h++)
			slowest =
				fmin(slowest, tables[h][entries[h] * 3 +
							entries[(h + 1) % 4]]);
		ASSERT_TRUE(found == best && slowest == best);
	}
}

TEST_HARNESS_MAIN
