/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Each job's counters on this host, which outlast its flows. */
#ifndef INA_INAD_HOST_TOTALS_H
#define INA_INAD_HOST_TOTALS_H

#include <linux/ina.h>

/* The most jobs for which the counters of ended flows are kept. */
#define TOTALS_KEPT 256

struct flow;

struct total {
	u32 job, uid;
	struct ina_counters counters;
};

/* Keeps the counters of @flow, which has just left the list of flows. */
void totals_keep(const struct flow *flow);

/**
 * totals_list() - sum each job's running and ended flows
 * @count: gets the number of jobs
 *
 * Return: an array, which the caller frees.
 */
struct total *totals_list(u32 *count);

#endif /* INA_INAD_HOST_TOTALS_H */
