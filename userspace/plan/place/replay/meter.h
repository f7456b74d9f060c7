/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Adds up what a replay reports. */
#ifndef INA_PLAN_PLACE_REPLAY_METER_H
#define INA_PLAN_PLACE_REPLAY_METER_H

#include "result.h"

struct meter {
	struct replay_result *result;
	double gauges[REPLAY_GAUGES]; /* now */
	double busy_seconds;
	double *waits[2]; /* of all jobs, and of the large ones */
	u32 wait_count[2];
};

/* Advances to @seconds from the start, with the gauges constant since the last call. */
void meter_advance(struct meter *meter, double seconds);
void meter_add_wait(struct meter *meter, double seconds, bool large);
/* Turns sums into means, and frees the meter's memory. */
void meter_finish(struct meter *meter);

#endif /* INA_PLAN_PLACE_REPLAY_METER_H */
