/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The event loop and its clock. */
#ifndef INAD_LOOP_H
#define INAD_LOOP_H

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/queue.h>

#include "macros.h"

#include "inad/log/log.h"

#define INA_SECOND (1000 * INA_MS)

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

u64 now(void);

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

/* Zeroed memory. Exits if there is none. */
void *allocate(size_t bytes);

#endif /* INAD_LOOP_H */
