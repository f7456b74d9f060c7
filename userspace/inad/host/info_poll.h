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

/* Completes the polls that wait for no flow any more. */
void info_polls_check(void);

/**
 * flow_set_info() - store an owner's answer to a poll
 * @flow: an open flow
 * @info: its counters and state
 * @spread: how it shares its traffic among the endpoints
 */
void flow_set_info(struct flow *flow, const struct ina_info *info,
		   const struct ina_spread_info *spread);

/**
 * info_poll_stop() - cancel a poll
 * @poll: need not be running
 */
void info_poll_stop(struct info_poll *poll);

/**
 * info_poll_start() - ask all flows that a user may see for their counters
 * @poll: not running
 * @uid: the user; 0 sees all flows
 * @done: called from the event loop when all have answered, or after 250 ms
 */
void info_poll_start(struct info_poll *poll, u32 uid,
		     void (*done)(struct info_poll *poll));

#endif /* INA_INAD_HOST_INFO_POLL_H */
