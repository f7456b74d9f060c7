// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "meter.h"

/* Halves the series' resolution, when the run outgrows REPLAY_POINTS steps. */
static void double_step(struct replay_result *result)
{
	for (u32 g = 0; g < REPLAY_GAUGES; g++) {
		double *sums = result->series[g];

		for (size_t i = 0; i < REPLAY_POINTS; i++)
			sums[i] = i < REPLAY_POINTS / 2 ?
					  sums[2 * i] + sums[2 * i + 1] :
					  0;
	}
	result->step *= 2;
}

void meter_advance(struct meter *meter, double seconds)
{
	struct replay_result *result = meter->result;
	double from = result->seconds;

	if (seconds <= from)
		return;
	result->step = result->step ?: 1;
	while (seconds > result->step * REPLAY_POINTS)
		double_step(result);
	for (u32 i = from / result->step; i * result->step < seconds; i++) {
		double length = fmin(seconds, (i + 1) * result->step) -
				fmax(from, i * result->step);

		for (u32 g = 0; g < REPLAY_GAUGES; g++)
			result->series[g][i] += length * meter->gauges[g];
	}
	if (meter->gauges[REPLAY_HOSTS])
		meter->busy_seconds += seconds - from;
	result->peak_gpus = fmax(result->peak_gpus, meter->gauges[REPLAY_GPUS]);
	result->peak_hosts =
		fmax(result->peak_hosts, meter->gauges[REPLAY_HOSTS]);
	result->seconds = seconds;
}

void meter_add_wait(struct meter *meter, double seconds, bool large)
{
	double *mean = &meter->gauges[REPLAY_LARGE_WAIT];

	for (u32 i = 0; i <= large; i++)
		*plan_append(meter->waits[i], meter->wait_count[i]) = seconds;
	if (large)
		*mean += (seconds - *mean) / meter->wait_count[1];
}

static struct replay_waits sum_up(double *seconds, u32 count)
{
	struct replay_waits waits = { .jobs = count };

	if (!count)
		return waits;
	qsort(seconds, count, sizeof(*seconds), plan_ascending);
	for (u32 i = 0; i < count; i++)
		waits.mean += seconds[i] / count;
	waits.p95 = seconds[(count * 95ULL + 99) / 100 - 1];
	waits.most = seconds[count - 1];
	free(seconds);
	return waits;
}

void meter_finish(struct meter *meter)
{
	struct replay_result *result = meter->result;

	result->waits = sum_up(meter->waits[0], meter->wait_count[0]);
	result->large_waits = sum_up(meter->waits[1], meter->wait_count[1]);
	result->traffic_per_job /= result->waits.jobs ?: 1;
	result->points = result->step ? ceil(result->seconds / result->step) :
					0;
	for (u32 g = 0; g < REPLAY_GAUGES; g++) {
		double whole = g == REPLAY_FRAGMENTATION ? meter->busy_seconds :
							   result->seconds;

		for (u32 i = 0; i < result->points; i++) {
			result->mean[g] += result->series[g][i] / (whole ?: 1);
			result->series[g][i] /=
				fmin(result->step,
				     result->seconds - i * result->step);
		}
	}
}
