/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An event loop over descriptors and timers, for one thread of a program. */
#ifndef INA_UTIL_LOOP_H
#define INA_UTIL_LOOP_H

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/queue.h>

#include <core/types.h>

#include "clock.h"
#include "macros.h"

/* Like LIST_FOREACH, but @item may be freed. Items are chained by "link". */
#define list_for_each_entry_safe(item, next, head)                         \
	for ((item) = LIST_FIRST(head);                                    \
	     (item) && ((next) = LIST_NEXT(item, link), true); (item) = (next))

struct ina_watch {
	int fd;
	void (*ready)(struct ina_watch *watch);
};

/* Watches that together get one turn of the loop. Closing takes one out. */
struct ina_watch_group {
	struct ina_watch watch;
};

struct ina_timer {
	LIST_ENTRY(ina_timer) link;
	u64 at;
	bool armed;
	void (*fire)(struct ina_timer *timer);
};

/* Sets the events that @watch waits for, in place of any before. */
void ina_watch_for(struct ina_watch *watch, u32 events);
void ina_watch_close(struct ina_watch *watch);

/* 0, or -1 and errno. */
int ina_group_open(struct ina_watch_group *group);
/* As ina_watch_for(), which it is with a NULL @group. */
void ina_group_watch(struct ina_watch_group *group, struct ina_watch *watch, u32 events);
/* For a descriptor of which others have a copy, so that closing is not enough. */
void ina_group_unwatch(struct ina_watch_group *group, struct ina_watch *watch);

/* Makes @timer fire once, at @at or at an earlier time that it already has. */
void ina_timer_by(struct ina_timer *timer, u64 at);
void ina_timer_stop(struct ina_timer *timer);

void ina_loop_open(void);
/* Fires the timers that are due, then waits for and handles one event. */
void ina_loop_turn(void);

#endif /* INA_UTIL_LOOP_H */
