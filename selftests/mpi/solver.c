// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An MPI program that solves many linear systems at once by conjugate gradients,
 * with one MPI_Allreduce() for the dot products of all. Their right-hand sides
 * differ in scale by up to 2^120. Rank 0 prints, for each system, its steps and
 * the largest relative error of its solution.
 *
 * The matrices are diagonal, so the ranks exchange nothing else.
 */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

#define SYSTEMS 64
#define ROWS 50 /* on each rank */
#define STEPS_MOST 200
#define TOLERANCE 1e-12

static double matrix[SYSTEMS][ROWS], truth[SYSTEMS][ROWS], x[SYSTEMS][ROWS];
static double residual[SYSTEMS][ROWS], direction[SYSTEMS][ROWS];
static double product[SYSTEMS][ROWS];

static void set_up(int rank)
{
	for (int s = 0; s < SYSTEMS; s++)
		for (int i = 0; i < ROWS; i++) {
			int row = rank * ROWS + i;

			matrix[s][i] = 5 + 4 * sin(row * 1.7 + s);
			truth[s][i] = ldexp(2 + cos(row), s % 7 * 20 - 60);
			residual[s][i] = matrix[s][i] * truth[s][i];
			direction[s][i] = residual[s][i];
		}
}

static void dot(double *result, double a[][ROWS], double b[][ROWS])
{
	for (int s = 0; s < SYSTEMS; s++) {
		result[s] = 0;
		for (int i = 0; i < ROWS; i++)
			result[s] += a[s][i] * b[s][i];
	}
	MPI_Allreduce(MPI_IN_PLACE, result, SYSTEMS, MPI_DOUBLE, MPI_SUM,
		      MPI_COMM_WORLD);
}

/* Moves the @active systems on. @norm is each residual's square. */
static void step(const bool *active, double *norm)
{
	double curvature[SYSTEMS], next[SYSTEMS];

	for (int s = 0; s < SYSTEMS; s++)
		for (int i = 0; i < ROWS; i++)
			product[s][i] = matrix[s][i] * direction[s][i];
	dot(curvature, direction, product);
	for (int s = 0; s < SYSTEMS; s++)
		for (int i = 0; active[s] && i < ROWS; i++) {
			double length = norm[s] / curvature[s];

			x[s][i] += length * direction[s][i];
			residual[s][i] -= length * product[s][i];
		}
	dot(next, residual, residual);
	for (int s = 0; s < SYSTEMS; s++) {
		for (int i = 0; active[s] && i < ROWS; i++)
			direction[s][i] = residual[s][i] +
					  next[s] / norm[s] * direction[s][i];
		norm[s] = next[s];
	}
}

static void solve(int *steps)
{
	double first[SYSTEMS], norm[SYSTEMS];
	bool active[SYSTEMS], any = true;

	dot(first, residual, residual);
	dot(norm, residual, residual);
	for (int round = 0; any && round < STEPS_MOST; round++) {
		any = false;
		for (int s = 0; s < SYSTEMS; s++) {
			active[s] = norm[s] > TOLERANCE * TOLERANCE * first[s];
			steps[s] += active[s];
			any |= active[s];
		}
		step(active, norm);
	}
}

int main(int argc, char **argv)
{
	double error[SYSTEMS] = {}, worst[SYSTEMS];
	int steps[SYSTEMS] = {}, rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	set_up(rank);
	solve(steps);
	for (int s = 0; s < SYSTEMS; s++)
		for (int i = 0; i < ROWS; i++) {
			double off = fabs(x[s][i] / truth[s][i] - 1);

			error[s] = fmax(error[s], isfinite(off) ? off : 1);
		}
	MPI_Reduce(error, worst, SYSTEMS, MPI_DOUBLE, MPI_MAX, 0,
		   MPI_COMM_WORLD);
	for (int s = 0; !rank && s < SYSTEMS; s++)
		printf("%d %.2e\n", steps[s], worst[s]);
	return MPI_Finalize();
}
