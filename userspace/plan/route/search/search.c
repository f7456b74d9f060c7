// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Nearly no single edit changes the rate, since many limits are full at once.
 * So each round sets a target above the best rate so far, and anneals away the
 * load that does not fit.
 */
#include <math.h>
#include <stdlib.h>

#include <plan/route/forest/rate.h>
#include <plan/route/forest/shares.h>
#include <plan/route/inart/inart.h>

#include "anneal.h"
#include "search.h"

#define ROUNDS_LEAST 12
#define ROUND_WORK_PER_FLOW 5000
#define GAIN_MAX 0.15 /* the most that a round aims to gain after a failure */
#define FAILURES_TO_RESTART 8
#define CHANCE_TO_RETURN 0.3

static bool offer(struct search *search, struct forest *forest)
{
	editor_rate(search->editor, forest);
	if (!forest->fits || !forest_beats(search->model, forest, search->best))
		return false;
	forest_copy(search->model, search->best, forest);
	return true;
}

/*
 * Keeps the current forest if it beats the best, in its own shares or in
 * optimised ones.
 */
static bool keep_if_better(struct search *search)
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
 * Sets each job's target for max-min fairness. Jobs slower than the chosen one
 * keep their rates, and faster ones need only match it. The slowest are chosen
 * until @late.
 */
static void set_targets(struct search *search, double gain, bool late)
{
	struct model *model = search->model;
	const double *rates = search->best->rates;
	u32 chosen = model_random_below(model, model->job_count);
	double slowest = forest_slowest(model, search->best);
	double level = late ? rates[chosen] : slowest;
	bool alone = late && model_random_below(model, 2);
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
	double *rates = must_alloc(model->tree_count, sizeof(*rates));

	if (search->goal->relaxation)
		inart_round(search->editor, search->goal->relaxation,
			    search->now);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		rates[tree] = -log(model_random(model));
	if (search->goal->sharing && model_random_below(model, 2))
		shares_round(model, rates, search->now);
	free(rates);
}

/* Takes out the detours and merges that gain nothing. */
static void simplify(struct search *search, u64 work)
{
	struct model *model = search->model;

	if (!forest_slowest(model, search->best))
		return;
	forest_copy(model, search->now, search->best);
	memcpy(search->targets, search->best->rates, sizeof(search->targets));
	descend(search, work);
	editor_rate(search->editor, search->now);
	if (search->now->fits &&
	    !forest_beats(model, search->best, search->now))
		forest_copy(model, search->best, search->now);
}

static void run_rounds(struct search *search, u64 round)
{
	struct model *model = search->model;
	double gain = 0.1;
	u32 failures = 0;

	while (model->work < search->end) {
		bool late =
			model->job_count > 1 &&
			(at_bound(search) ||
			 search->end - model->work < search->goal->work / 2);
		bool fitted;

		if (at_bound(search) && !late)
			break;
		set_targets(search, gain, late);
		fitted = anneal(search, round);
		failures = keep_if_better(search) ? 0 : failures + 1;
		if (fitted)
			gain = fmin(2 * gain, 1);
		else if (failures)
			gain = GAIN_MAX * pow(0.02, model_random(model));
		if (failures && failures % FAILURES_TO_RESTART == 0)
			restart(search);
		else if (failures && model_random(model) < CHANCE_TO_RETURN)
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
		.loads = must_alloc(model->limit_max, sizeof(double)),
		.history = must_alloc(model->limit_max, sizeof(double)),
		.end = model->work + goal->work,
	};
	u64 round = ina_min((u64)ROUND_WORK_PER_FLOW * model->flow_count,
			    goal->work / ROUNDS_LEAST);

	forest_copy(model, search.now, best);
	keep_if_better(&search);
	run_rounds(&search, round);
	simplify(&search, round);
	forest_free(search.now);
	forest_free(search.spare);
	free(search.loads);
	free(search.history);
}
