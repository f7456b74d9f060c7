/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The figures of ina top. Rates come from the counters at the two ends of an
 * interval. A flow shows only which ranks it is waiting for right now, so
 * stragglers are found by counting those over all the interval's polls.
 */
#ifndef INA_TOOLS_OPERATE_LOCAL_METER_H
#define INA_TOOLS_OPERATE_LOCAL_METER_H

#include <jansson.h>

#include <core/types.h>

/* Starts zeroed. */
struct meter {
	json_t *first, *last; /* jobs_report() at the interval's ends */
	json_t *waits; /* the flows that were waiting, from every poll */
	u64 first_at, last_at; /* by ina_now_ns() */
	u32 polls; /* since @first */
};

/**
 * meter_poll() - read the state of this host's flows
 * @meter: its first poll begins the first interval
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EIO.
 */
int meter_poll(struct meter *meter, char error[INA_ERROR_BYTES]);

/**
 * meter_read() - end the interval at the last poll, and begin the next there
 * @meter: polled at least once since the interval began
 *
 * Return: one sample of ina top.
 */
json_t *meter_read(struct meter *meter);

/**
 * meter_end() - free the stored polls
 * @meter: not to be used again
 */
void meter_end(struct meter *meter);

#endif /* INA_TOOLS_OPERATE_LOCAL_METER_H */
