// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Algorithms that send the whole message many times cannot be fastest for a large
 * one, so they are tried only for small ones.
 */
#include "algorithms.h"

#define LARGE .for_large = true
#define LIKELY .for_large = true, .for_quick = true

static const struct algorithm mpi_allreduce[] = {
	{ "ring", "4", LIKELY },
	{ "rabenseifner", "6", LIKELY },
	{ "segmented ring", "5", LARGE },
	{ "default", "0", LARGE },
	{ "recursive doubling", "3", LARGE },
	{ "nonoverlapping", .number = "2" },
	{ "linear", .number = "1" },
	{},
};

static const struct algorithm mpi_broadcast[] = {
	{ "pipeline", "3", LIKELY, .segmented = true },
	{ "split binary tree", "4", LIKELY, .segmented = true },
	{ "scatter and ring", "9", LARGE },
	{ "binary tree", "5", LARGE, .segmented = true },
	{ "default", "0", LARGE },
	{ "binomial tree", .number = "6" },
	{ "linear", .number = "1" },
	{},
};

static const struct algorithm mpi_reduce[] = {
	{ "pipeline", "3", LIKELY, .segmented = true },
	{ "rabenseifner", "7", LIKELY },
	{ "binary tree", "4", LARGE, .segmented = true },
	{ "default", "0", LARGE },
	{ "binomial tree", .number = "5" },
	{ "linear", .number = "1" },
	{},
};

static const struct algorithm gloo_allreduce[] = {
	{ "ring", LIKELY, .for_narrow = true },
	{ "bcube", LARGE, .for_narrow = true },
	{ "halving-doubling", LARGE },
	{ "ring-chunked", LARGE },
	{},
};

static const struct algorithm gloo_broadcast[] = {
	{ "binomial tree", LIKELY },
	{},
};

static const struct algorithm gloo_reduce[] = {
	{ "ring", LIKELY, .segmented = true },
	{},
};

const struct algorithm *algorithms_of(enum side side,
				      enum bench_collective collective)
{
	static const struct algorithm *const all[][BENCH_COLLECTIVES] = {
		[SIDE_MPI] = { mpi_allreduce, mpi_broadcast, mpi_reduce },
		[SIDE_GLOO] = { gloo_allreduce, gloo_broadcast, gloo_reduce },
	};

	return all[side][collective];
}
