/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_LIB_REQUEST_H
#define INA_LIB_REQUEST_H

#include <ina/ina.h>
#include <stdbool.h>

/**
 * ina_start_polling() - ina_start() for a caller that has other things to poll
 * @comm: the job
 * @collective: what to begin
 * @idle: called between polls, with no lock held; false ends the polling
 * @arg: for @idle
 * @request: for ina_wait(); not NULL
 *
 * A small collective with none before it is worked on by the calling thread,
 * which saves two wake-ups. That thread never sleeps here, so no signal ends the
 * job. What is left when @idle returns false goes on as after ina_start().
 *
 * Context: Takes libina's lock. No other thread may destroy @comm meanwhile.
 * Return: As ina_start().
 */
int ina_start_polling(struct ina_comm *comm,
		      const struct ina_collective *collective,
		      bool (*idle)(void *arg), void *arg,
		      struct ina_request **request);

#endif /* INA_LIB_REQUEST_H */
