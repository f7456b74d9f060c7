// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Local search. The rate itself is flat under nearly every edit, since many
 * limits are full at once. So each round aims at a rate above the best so far,
 * and anneals away the load that does not fit.
 */
#include <math.h>
#include <stdlib.h>

#include "methods.h"

static double P(const char *n, double d) { char *s = getenv(n); return s ? atof(s) : d; }
static double FIXED, LENGTH, HOT, COLD, GROW, STEPS, AIM, RESTART, BACK;

struct search {
	struct editor *editor;
	struct model *model;
	const struct search_goal *goal;
	struct forest *best, *now, *spare;
	double targets[ROUTE_JOBS_MAX], held[ROUTE_JOBS_MAX];
	double *loads, *blame; /* by limit */
	double flow; /* the load of a usual flow, in which costs are counted */
	u32 overloaded;
	u64 end;
};

static inline double overload(const struct search *search, u32 limit, double load)
{
	return load - search->model->capacities[limit] * (1 + 1e-10) -
	       search->flow * 1e-10;
}

static inline double penalty(const struct search *search, u32 limit, double load)
{
	double over = overload(search, limit, load);

	return over > 0 ? (1 + search->blame[limit]) *
				  (over + FIXED * search->flow) :
			  0;
}

static double cost_of_changes(const struct search *search)
{
	const struct editor *editor = search->editor;
	double cost = 0;

	for (u32 i = 0; i < editor->changed_count; i++) {
		u32 limit = editor->changed[i];
		double load = search->loads[limit];

		cost += penalty(search, limit, load + editor->changes[limit]) -
			penalty(search, limit, load) +
			LENGTH * editor->changes[limit];
	}
	return cost / search->flow;
}

static void keep_changes(struct search *search)
{
	struct editor *editor = search->editor;

	for (u32 i = 0; i < editor->changed_count; i++) {
		u32 limit = editor->changed[i];
		double *load = &search->loads[limit];

		search->overloaded -= overload(search, limit, *load) > 0;
		*load += editor->changes[limit];
		search->overloaded += overload(search, limit, *load) > 0;
	}
	editor_keep(editor);
}

static void start_round(struct search *search)
{
	struct model *model = search->model;
	double squares = 0, sum = 0;

	editor_open(search->editor, search->now, search->targets);
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		sum += search->editor->weights[tree];
		squares += pow(search->editor->weights[tree], 2);
	}
	search->flow = squares / sum;
	search->overloaded = 0;
	memset(search->loads, 0, model->limit_count * sizeof(double));
	keep_changes(search);
}

static double column_weight(const struct search *search, u32 tree)
{
	return search->targets[search->model->trees[tree].job] /
	       model_job_of(search->model, tree)->columns;
}

/* Returns the tree that takes some of @tree's columns, which may be itself. */
static u32 move_share(struct search *search, u32 tree)
{
	struct model *model = search->model;
	const struct model_job *job = model_job_of(model, tree);
	u32 other = job->first_tree + model_below(model, job->tree_count);
	int columns = ceil(pow(2 * search->now->columns[tree],
			       model_chance(model)) /
			   2);

	if (other != tree) {
		editor_give(search->editor, tree, -columns,
			    column_weight(search, tree));
		editor_give(search->editor, other, columns,
			    column_weight(search, tree));
	}
	return other;
}

static void note_share(struct search *search, u32 tree)
{
	search->editor->weights[tree] =
		column_weight(search, tree) * search->now->columns[tree];
}

/* A @temperature of zero takes only what overloads nothing. */
static void step(struct search *search, double temperature)
{
	struct editor *editor = search->editor;
	struct model *model = search->model;
	u32 tree = model_below(model, model->tree_count), other = tree;
	int excess = editor->excess;
	bool moved;
	double cost;

	model->work += 8;
	if (!search->now->columns[tree])
		return;
	if (search->goal->sharing && temperature &&
	    !model_below(model, 4 + model->trees[tree].senders)) {
		other = move_share(search, tree);
		moved = other != tree;
	} else {
		moved = move_at_random(editor, tree, search->goal->merging);
	}
	cost = moved ? cost_of_changes(search) + 2 * (editor->excess - excess) :
		       INFINITY;
	if (cost > 12 * temperature - 1e-9 ||
	    (cost > 0 && cost > -temperature * log(model_chance(model)))) {
		editor_undo(editor);
		return;
	}
	keep_changes(search);
	note_share(search, tree);
	note_share(search, other);
}

/* Limits that stay overloaded cost ever more, until others give way. */
static void assign_blame(struct search *search)
{
	for (u32 limit = 0; limit < search->model->limit_count; limit++)
		search->blame[limit] =
			overload(search, limit, search->loads[limit]) > 0 ?
				search->blame[limit] + GROW :
				search->blame[limit] * 0.9;
	search->model->work += search->model->limit_count;
}

/* Returns whether everything fits. */
static bool anneal(struct search *search, u64 work, double hot)
{
	struct model *model = search->model;

	start_round(search);
	memset(search->blame, 0, model->limit_count * sizeof(double));
	for (u32 stage = 0; stage < 32 && model->work < search->end; stage++) {
		double temperature = hot * pow(COLD / hot, stage / 31.0);
		u64 end = model->work + work / 32;

		while (model->work < end) {
			if (!search->overloaded && !search->editor->excess)
				return true;
			step(search, temperature);
		}
		assign_blame(search);
	}
	return false;
}

static bool offer(struct search *search, struct forest *forest)
{
	editor_rate(search->editor, forest);
	if (!forest->fits || !forest_beats(search->model, forest, search->best))
		return false;
	forest_copy(search->model, search->best, forest);
	return true;
}

/* Offers the forest, in its own shares and in the best for its trees. */
static bool harvest(struct search *search)
{
	bool better = offer(search, search->now);

	if (!search->goal->sharing)
		return better;
	forest_copy(search->model, search->spare, search->now);
	if (!shares_optimise(search->editor, search->spare, search->held) ||
	    !offer(search, search->spare))
		return better;
	forest_copy(search->model, search->now, search->spare);
	return true;
}

static bool at_bound(const struct search *search)
{
	return forest_slowest(search->model, search->best) >=
	       search->goal->bound * (1 - 1e-7);
}

/*
 * Max-min: slower jobs than the chosen one keep their rates, and the faster
 * ones need only keep up with it. The slowest are chosen until @late.
 */
static void aim(struct search *search, double gain, bool late)
{
	struct model *model = search->model;
	const double *rates = search->best->rates;
	u32 chosen = model_below(model, model->job_count);
	double slowest = forest_slowest(model, search->best);
	double level = late ? rates[chosen] : slowest;
	bool alone = late && model_below(model, 2);
	double target = level ? level * (1 + gain) : search->goal->bound / 64;

	if (level == slowest && !late)
		target = fmin(target, search->goal->bound);
	for (u32 job = 0; job < model->job_count; job++) {
		bool held = job != chosen || !late;

		held &= rates[job] < level * (alone ? 1 + 1e-9 : 1 - 1e-9);
		search->held[job] = held ? rates[job] * (1 - 1e-9) : 0;
		search->targets[job] = held ? rates[job] : target;
	}
}

static void restart(struct search *search)
{
	struct model *model = search->model;
	double *rates = plan_alloc(model->tree_count, sizeof(*rates));

	if (search->goal->relaxation)
		inart_round(search->editor, search->goal->relaxation,
			    search->now);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		rates[tree] = -log(model_chance(model));
	if (search->goal->sharing && model_below(model, 2))
		shares_round(model, rates, search->now);
	free(rates);
}

/* Takes out the detours and merges that gain nothing. */
static void tidy(struct search *search, u64 work)
{
	struct model *model = search->model;
	u64 end = model->work + work;

	if (!forest_slowest(model, search->best))
		return;
	forest_copy(model, search->now, search->best);
	memcpy(search->targets, search->best->rates, sizeof(search->targets));
	start_round(search);
	for (u32 limit = 0; limit < model->limit_max; limit++)
		search->blame[limit] = 1e6;
	while (model->work < end)
		step(search, 0);
	editor_rate(search->editor, search->now);
	if (search->now->fits && !forest_beats(model, search->best, search->now))
		forest_copy(model, search->best, search->now);
}

static void run_rounds(struct search *search, u64 round)
{
	struct model *model = search->model;
	double gain = 0.1;
	u32 failures = 0;

	while (model->work < search->end) {
		bool late = model->job_count > 1 &&
			    (at_bound(search) ||
			     search->end - model->work < search->goal->work / 2);
		bool fitted;

		if (at_bound(search) && !late)
			break;
		aim(search, gain, late);
		fitted = anneal(search, round, HOT * pow(0.25, model_chance(model)));
		failures = harvest(search) ? 0 : failures + 1;
		if (getenv("DBG")) fprintf(stderr, "gain %.4f fit %d over %u now %.4f best %.4f left %lld\n", gain, fitted, search->overloaded, search->now->rates[0] * model->unit, search->best->rates[0]*model->unit, (long long)(search->end - model->work));
		if (fitted)
			gain = fmin(2 * gain, 1);
		else if (failures)
			gain = AIM * pow(0.02, model_chance(model));
		if (failures && failures % (u32)RESTART == 0)
			restart(search);
		else if (failures && model_chance(model) < BACK)
			forest_copy(model, search->now, search->best);
	}
}

void search(struct editor *editor, struct forest *best,
	    const struct search_goal *goal)
{
	struct model *model = editor->model;
	struct search search = {
		.editor = editor,
		.model = model,
		.goal = goal,
		.best = best,
		.now = forest_new(model),
		.spare = forest_new(model),
		.loads = plan_alloc(model->limit_max, sizeof(double)),
		.blame = plan_alloc(model->limit_max, sizeof(double)),
		.end = model->work + goal->work,
	};
	u64 round;

	FIXED = P("FIXED", .2); LENGTH = P("LENGTH", .01); HOT = P("HOT", .2); COLD = P("COLD", .02); GROW = P("GROW", .2); STEPS = P("STEPS", 5000); AIM = P("AIM", .15); RESTART = P("RESTART", 8); BACK = P("BACK", .3);
	round = ina_min(STEPS * model->flow_count, goal->work / 12) + 320;
	forest_copy(model, search.now, best);
	harvest(&search);
	run_rounds(&search, round);
	tidy(&search, round);
	forest_free(search.now);
	forest_free(search.spare);
	free(search.loads);
	free(search.blame);
}
