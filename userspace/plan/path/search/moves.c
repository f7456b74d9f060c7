// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "moves.h"

static u64 mix(u64 value)
{
	value = (value ^ value >> 31) * 0x9e3779b97f4a7c15ULL;
	return (value ^ value >> 29) * 0xbf58476d1ce4e5b9ULL;
}

static u64 own_signature(const struct path_part *part, bool chosen)
{
	u64 signature = mix(1 + 2 * part->kind + chosen);

	for (const char *c = part->id; *c; c++)
		signature = mix(signature + *c);
	return mix(signature + (u64)fmin(part->gbps * 10, 1e9));
}

/*
 * Finds identical sibling subtrees by their hashes. NUMA nodes count as
 * symmetric only if there are two: among more, distances differ in ways that
 * the topology does not show.
 */
static void find_symmetries(struct path_moves *moves)
{
	const struct path_host *host = moves->problem->host;
	const struct path_part *parts = host->parts;
	u64 *signature = must_alloc(host->part_count, sizeof(*signature));

	for (u32 i = host->part_count; i--;) {
		signature[i] = mix(signature[i] +
				   own_signature(&parts[i], moves->chosen[i]));
		if (parts[i].depth)
			signature[parts[i].parent] += signature[i];
	}
	for (u32 i = 0; i < host->part_count; i++) {
		bool folds = moves->problem->fold &&
			     (parts[i].depth || host->count[PATH_NUMA] == 2);

		moves->symmetric[i] = PATH_NONE;
		for (u32 j = 0; folds && j < i; j++)
			if (parts[j].parent == parts[i].parent &&
			    signature[j] == signature[i])
				moves->symmetric[i] = j;
	}
	free(signature);
}

void path_moves_open(struct path_moves *moves,
		     const struct path_problem *problem)
{
	const struct path_host *host = problem->host;

	*moves = (struct path_moves){
		.problem = problem,
		.chosen = must_alloc(host->part_count, sizeof(bool)),
		.used = must_alloc(host->part_count, sizeof(bool)),
		.symmetric = must_alloc(host->part_count, sizeof(u16)),
	};
	for (u32 i = 0; i < host->count[PATH_GPU]; i++)
		moves->chosen[host->of[PATH_GPU][i]] = problem->gpus >> i & 1;
	find_symmetries(moves);
}

void path_moves_close(struct path_moves *moves)
{
	free(moves->chosen);
	free(moves->used);
	free(moves->symmetric);
	free(moves->hops);
}

/*
 * Marks @part and its ancestors. Returns the lowest that was marked before, for
 * unmark().
 */
static u16 mark_used(struct path_moves *moves, u16 part)
{
	for (; part != PATH_NONE && !moves->used[part];
	     part = moves->problem->host->parts[part].parent)
		moves->used[part] = true;
	return part;
}

static void unmark(struct path_moves *moves, u16 part, u16 until)
{
	for (; part != until; part = moves->problem->host->parts[part].parent)
		moves->used[part] = false;
}

static void mark_hops(struct path_moves *moves, const struct path_hop *hops,
		      u32 count)
{
	for (u32 i = 0; i < count; i++) {
		mark_used(moves, hops[i].from);
		mark_used(moves, hops[i].to);
		if (hops[i].kind == PATH_BOUNCE)
			mark_used(moves, hops[i].via);
	}
}

static void begin_listing(struct path_moves *moves)
{
	const struct path_problem *problem = moves->problem;

	moves->count = 0;
	memset(moves->used, 0, problem->host->part_count);
	mark_hops(moves, problem->background, problem->background_count);
	for (u32 end = 0; problem->open && end < 2; end++)
		mark_used(moves, problem->nics[end]);
}

/*
 * Whether @part lies in an unused subtree that has an earlier, identical,
 * unused sibling.
 */
static bool is_redundant(const struct path_moves *moves, u16 part)
{
	for (; part != PATH_NONE && !moves->used[part];
	     part = moves->problem->host->parts[part].parent)
		for (u16 symmetric = moves->symmetric[part];
		     symmetric != PATH_NONE;
		     symmetric = moves->symmetric[symmetric])
			if (!moves->used[symmetric])
				return true;
	return false;
}

static void add(struct path_moves *moves, u16 from, u16 to, u16 kind, u16 via)
{
	*plan_append(moves->hops, moves->count) =
		(struct path_hop){ from, to, kind, via };
}

/* Lists each kind of hop from @from, which is marked as used, to @to. */
static void add_kinds(struct path_moves *moves, u16 from, u16 to)
{
	const struct path_host *host = moves->problem->host;
	u16 near = host->parts[from].root, until;

	if (is_redundant(moves, to))
		return;
	until = mark_used(moves, to);
	add(moves, from, to, PATH_WRITE, 0);
	add(moves, from, to, PATH_BOUNCE, near);
	if (host->parts[from].kind == PATH_GPU &&
	    host->parts[to].kind == PATH_GPU)
		add(moves, from, to, PATH_READ, 0);
	for (u32 i = 0; i < host->count[PATH_NUMA]; i++) {
		u16 via = host->of[PATH_NUMA][i];

		if (via != near && !is_redundant(moves, via))
			add(moves, from, to, PATH_BOUNCE, via);
	}
	unmark(moves, to, until);
}

struct ends {
	u16 parts[2 * PATH_EACH_MAX];
	u32 count;
};

static void add_nics(struct ends *ends, const struct path_problem *problem,
		     u32 end)
{
	for (u32 i = 0; problem->open && i < problem->host->count[PATH_NIC];
	     i++) {
		u16 nic = problem->host->of[PATH_NIC][i];

		if (problem->nics[end] == PATH_NONE ||
		    problem->nics[end] == nic)
			ends->parts[ends->count++] = nic;
	}
}

static void sort_by_distance(struct ends *ends, const struct path_host *host,
			     u16 from)
{
	u32 keys[2 * PATH_EACH_MAX];

	for (u32 i = 0; i < ends->count; i++) {
		u32 key = path_distance(host, from, ends->parts[i]) << 16 |
			  ends->parts[i],
		    at = i;

		for (; at && keys[at - 1] > key; at--)
			keys[at] = keys[at - 1];
		keys[at] = key;
	}
	for (u32 i = 0; i < ends->count; i++)
		ends->parts[i] = keys[i] & 0xffff;
}

static void add_pairs(struct path_moves *moves, const struct ends *sources,
		      struct ends *targets)
{
	const struct path_part *parts = moves->problem->host->parts;

	for (u32 s = 0; s < sources->count; s++) {
		u16 from = sources->parts[s], until;

		if (is_redundant(moves, from))
			continue;
		until = mark_used(moves, from);
		sort_by_distance(targets, moves->problem->host, from);
		for (u32 t = 0; t < targets->count; t++)
			if (parts[from].kind == PATH_GPU ||
			    parts[targets->parts[t]].kind == PATH_GPU)
				add_kinds(moves, from, targets->parts[t]);
		unmark(moves, from, until);
	}
}

static bool visits(const struct path_ring *ring, u16 part)
{
	for (u32 i = 0; i < ring->count; i++)
		if (ring->hops[i].to == part)
			return true;
	return false;
}

void path_moves_after(struct path_moves *moves, const struct path_ring *ring)
{
	const struct path_problem *problem = moves->problem;
	const u16 *gpus = problem->host->of[PATH_GPU];
	u16 start = problem->open ? PATH_NONE :
				    gpus[__builtin_ctzll(problem->gpus)];
	struct ends sources = {}, targets = {};

	begin_listing(moves);
	mark_used(moves, start);
	mark_hops(moves, ring->hops, ring->count);
	if (ring->count || !problem->open)
		sources.parts[sources.count++] =
			ring->count ? ring->hops[ring->count - 1].to : start;
	else
		add_nics(&sources, problem, 0);
	for (u32 i = 0; i < problem->host->count[PATH_GPU]; i++)
		if (moves->chosen[gpus[i]] && gpus[i] != start &&
		    !visits(ring, gpus[i]))
			targets.parts[targets.count++] = gpus[i];
	if (!targets.count && problem->open)
		add_nics(&targets, problem, 1);
	else if (!targets.count)
		targets.parts[targets.count++] = start;
	add_pairs(moves, &sources, &targets);
}

void path_moves_across(struct path_moves *moves, u16 part, bool inward)
{
	const struct path_host *host = moves->problem->host;
	struct ends sides[2] = {}; /* outside, inside */

	begin_listing(moves);
	if (is_redundant(moves, part))
		return;
	mark_used(moves, part);
	for (u32 i = 0; i < host->count[PATH_GPU]; i++) {
		u16 gpu = host->of[PATH_GPU][i];
		struct ends *side =
			&sides[path_common_ancestor(host, gpu, part) == part];

		if (moves->chosen[gpu])
			side->parts[side->count++] = gpu;
	}
	add_nics(&sides[0], moves->problem, !inward);
	add_pairs(moves, &sides[!inward], &sides[inward]);
}
