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

struct watch {
	int fd;
	void (*ready)(struct watch *watch);
};

/* Watches that together get one turn of the loop. Closing takes one out. */
struct group {
	struct watch watch;
};

struct timer {
	LIST_ENTRY(timer) link;
	u64 at;
	bool armed;
	void (*fire)(struct timer *timer);
};

/* Sets the events that @watch waits for, in place of any before. */
void watch_for(struct watch *watch, u32 events);
void watch_close(struct watch *watch);

/* 0, or -1 and errno. */
int group_open(struct group *group);
/* As watch_for(), which it is with a NULL @group. */
void group_watch(struct group *group, struct watch *watch, u32 events);
/* For a descriptor of which others have a copy, so that closing is not enough. */
void group_unwatch(struct group *group, struct watch *watch);

/* Makes @timer fire once, at @at or at an earlier time that it already has. */
void timer_by(struct timer *timer, u64 at);
void timer_stop(struct timer *timer);

void loop_open(void);
/* Fires the timers that are due, then waits for and handles one event. */
void loop_turn(void);

#endif /* INA_UTIL_LOOP_H */
