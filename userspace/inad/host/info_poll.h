/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Asks the flows' owners for fresh counters, and waits for the answers. */
#ifndef INA_INAD_HOST_INFO_POLL_H
#define INA_INAD_HOST_INFO_POLL_H

#include "flow.h"

/* A wait for fresh struct ina_info of all flows that @uid may see. */
struct info_poll {
	LIST_ENTRY(info_poll) link;
	struct ina_timer timer;
	u32 uid;
	u64 started_at; /* 0 unless it runs */
	void (*done)(struct info_poll *poll);
};

void info_polls_check(void);
void flow_set_info(struct flow *flow, const struct ina_info *info,
		   const struct ina_spread_info *spread);
void info_poll_stop(struct info_poll *poll);
void info_poll_start(struct info_poll *poll, u32 uid,
		  void (*done)(struct info_poll *poll));

#endif /* INA_INAD_HOST_INFO_POLL_H */
