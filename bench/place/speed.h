/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_BENCH_PLACE_SPEED_H
#define INA_BENCH_PLACE_SPEED_H

/* Prints how long placements and replays take. */
void speed(void);

#endif /* INA_BENCH_PLACE_SPEED_H */
