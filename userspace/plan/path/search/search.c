// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Best first over partial rings, as in TCCL. A ring's rate only falls as hops
 * are added, so a partial ring's rate bounds all that grow from it. One is
 * measured only when it comes to the top, and has its parent's rate until then.
 *
 * Best first finds no whole ring until it finds the best. So on a large host the
 * search goes depth first for its first ring, and again in the second half of
 * its budget.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "bounds.h"
#include "search.h"

/*
 * With up to so many GPUs, all their orders are bounded, and depth first does
 * not help.
 */
#define FEW_GPUS 4

struct partial {
	struct path_hop hop; /* its last */
	u32 parent;
	u16 length;
	enum {
		GUESSED,
		BOUNDED,
		MEASURED
	} known : 16;
	double gbps;
};

struct search {
	const struct path_problem *problem;
	struct path_budget *budget;
	struct path_moves moves;
	struct path_bounds bounds;
	struct partial *all;
	u32 *heap;
	u32 count, open; /* the lengths of @all and @heap */
	u32 length; /* of a whole ring */
	bool few, deep;
	struct path_ring *best;
	double ceiling;
	char *error;
};

int path_measure(const struct path_problem *problem, struct path_budget *budget,
		 struct path_ring *ring, char error[PLAN_ERROR_BYTES])
{
	struct path_hop hops[PATH_RINGS_MAX * PATH_HOPS_MAX];
	u32 before = problem->background_count;
	int err;

	if (before)
		memcpy(hops, problem->background, before * sizeof(*hops));
	memcpy(hops + before, ring->hops, ring->count * sizeof(*hops));
	err = problem->meter->measure(problem->meter, hops,
				      before + ring->count, &ring->gbps, error);
	budget->measured += !err;
	return err;
}

static int measure(void *context, struct path_ring *ring)
{
	struct search *search = context;
	struct path_budget *budget = search->budget;

	if (plan_seconds() >= budget->deadline ||
	    (budget->progress &&
	     !budget->progress(budget, search->best->gbps, search->ceiling)))
		return -EINTR;
	return path_measure(search->problem, budget, ring, search->error);
}

static bool before(const struct search *search, u32 left, u32 right)
{
	const struct partial *a = &search->all[left], *b = &search->all[right];

	if (a->gbps != b->gbps && (!search->deep || a->length == b->length))
		return a->gbps > b->gbps;
	return a->length != b->length ? a->length > b->length : left < right;
}

static void sift_up(struct search *search, u32 at, u32 index)
{
	for (; at && before(search, index, search->heap[(at - 1) / 2]);
	     at = (at - 1) / 2)
		search->heap[at] = search->heap[(at - 1) / 2];
	search->heap[at] = index;
}

static void push(struct search *search, u32 index)
{
	sift_up(search, search->open++, index);
}

static void pop(struct search *search)
{
	u32 *heap = search->heap, last = heap[--search->open], at = 0;

	for (u32 child; (child = 2 * at + 1) < search->open; at = child) {
		child += child + 1 < search->open &&
			 before(search, heap[child + 1], heap[child]);
		if (!before(search, heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
}

static void set_order(struct search *search, bool deep)
{
	if (search->deep == deep)
		return;
	search->deep = deep;
	for (u32 i = 0; i < search->open; i++)
		sift_up(search, i, search->heap[i]);
}

static void trace(const struct search *search, u32 index,
		  struct path_ring *ring)
{
	ring->count = search->all[index].length;
	for (u32 i = ring->count; i--; index = search->all[index].parent)
		ring->hops[i] = search->all[index].hop;
}

static int extend(struct search *search, u32 index,
		  const struct path_ring *ring)
{
	const struct path_moves *moves = &search->moves;

	path_moves_after(&search->moves, ring);
	if (search->count + moves->count > search->problem->effort)
		return -E2BIG;
	pop(search);
	for (u32 i = 0; i < moves->count; i++) {
		search->all[search->count] = (struct partial){
			moves->hops[i], index, ring->count + 1,
			search->few ? GUESSED : BOUNDED, search->all[index].gbps
		};
		push(search, search->count++);
	}
	return 0;
}

/*
 * Bounds, measures or extends the partial ring at the top of the heap,
 * whichever is due. Returns 1 if that gave a whole ring, else 0 or an error.
 */
static int step(struct search *search)
{
	u32 index = search->heap[0];
	struct partial *top = &search->all[index];
	double gbps = top->gbps;
	struct path_ring ring = {};
	bool whole;
	int err;

	trace(search, index, &ring);
	if (top->known == MEASURED)
		return extend(search, index, &ring);
	if (top->known == GUESSED) {
		err = path_bound_by_orders(&search->bounds, &ring,
					   search->length, &gbps);
	} else {
		err = measure(search, &ring);
		gbps = ring.gbps;
	}
	if (err)
		return err;
	pop(search);
	top->gbps = ring.gbps = fmin(top->gbps, gbps);
	whole = ++top->known == MEASURED && ring.count == search->length;
	if (ring.gbps > search->best->gbps && whole)
		*search->best = ring;
	else if (ring.gbps > search->best->gbps)
		push(search, index);
	return whole;
}

static int explore(struct search *search, bool depth_first)
{
	double halfway = (plan_seconds() + search->budget->deadline) / 2;
	/*
	 * Stop going depth first if so many partial rings have not led to a
	 * whole one.
	 */
	u32 depth_first_until = search->problem->effort / 16;

	while (search->open && search->best->gbps < search->ceiling) {
		int result;

		set_order(search,
			  (depth_first && search->count < depth_first_until) ||
				  search->count > search->problem->effort / 2 ||
				  plan_seconds() > halfway);
		if (!search->deep)
			search->ceiling = search->all[search->heap[0]].gbps;
		if (search->all[search->heap[0]].gbps <= search->best->gbps) {
			pop(search);
			continue;
		}
		result = step(search);
		if (result < 0)
			return result;
		depth_first &= !result;
	}
	return 0;
}

int path_search(const struct path_problem *problem, struct path_budget *budget,
		struct path_ring *ring, double *bound,
		char error[PLAN_ERROR_BYTES])
{
	u32 gpus = __builtin_popcountll(problem->gpus);
	struct search search = {
		.problem = problem,
		.budget = budget,
		.all = must_alloc(problem->effort, sizeof(*search.all)),
		.heap = must_alloc(problem->effort, sizeof(*search.heap)),
		.count = 1,
		.open = 1,
		.length = gpus + problem->open,
		.bounds = { &search.moves, measure, .context = &search },
		.few = gpus <= FEW_GPUS,
		.best = ring,
		.ceiling = INFINITY,
		.error = error,
	};
	int err = 0;

	path_moves_open(&search.moves, problem);
	if (!search.few)
		err = path_bound_by_groups(&search.bounds, ring->gbps,
					   &search.ceiling);
	search.all[0] =
		(struct partial){ .known = MEASURED, .gbps = search.ceiling };
	err = err ?: explore(&search, !search.few);

	*bound = ring->gbps;
	for (u32 i = 0; i < search.open; i++)
		*bound = fmax(*bound, search.all[search.heap[i]].gbps);
	path_moves_close(&search.moves);
	free(search.bounds.singles);
	free(search.heap);
	free(search.all);
	budget->spent |= err == -EINTR || err == -ENODATA;
	return err == -EINTR || err == -ENODATA || err == -E2BIG ? 0 : err;
}
