/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An event loop over descriptors and timers. A program has one, and only one thread
 * may use it. A handler may free any watch or timer.
 */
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

/* Watches that share one turn of the loop. Closing a descriptor removes its watch. */
struct ina_watch_group {
	struct ina_watch watch;
};

struct ina_timer {
	LIST_ENTRY(ina_timer) link;
	u64 at;
	bool armed;
	void (*fire)(struct ina_timer *timer);
};

/**
 * ina_watch_for() - wait for events on a descriptor, or exit
 * @watch: with @fd and @ready set
 * @events: for epoll; they replace any before
 */
void ina_watch_for(struct ina_watch *watch, u32 events);

/**
 * ina_watch_close() - stop watching a descriptor, and close it
 * @watch: its @fd becomes -1, and may be that already
 */
void ina_watch_close(struct ina_watch *watch);

/**
 * ina_group_open() - add an empty group to the loop
 * @group: close it with ina_watch_close() on its @watch
 *
 * Return: 0, or -1 and errno.
 */
int ina_group_open(struct ina_watch_group *group);

/**
 * ina_group_watch() - as ina_watch_for(), within a group
 * @group: NULL for the loop itself
 * @watch: with @fd and @ready set
 * @events: for epoll; they replace any before
 */
void ina_group_watch(struct ina_watch_group *group, struct ina_watch *watch,
		     u32 events);

/**
 * ina_group_unwatch() - stop watching a descriptor without closing it
 * @group: NULL for the loop itself
 * @watch: in that group
 *
 * Needed before closing a descriptor of which a copy exists, since epoll would keep
 * it.
 */
void ina_group_unwatch(struct ina_watch_group *group, struct ina_watch *watch);

/**
 * ina_timer_by() - make a timer fire once, no later than a given time
 * @timer: with @fire set; an earlier time that it has stays
 * @at: by ina_now_ns(); INA_NEVER does nothing
 */
void ina_timer_by(struct ina_timer *timer, u64 at);

/**
 * ina_timer_stop() - disarm a timer
 * @timer: need not be armed
 */
void ina_timer_stop(struct ina_timer *timer);

/**
 * ina_loop_open() - create the loop, or exit
 */
void ina_loop_open(void);

/**
 * ina_loop_turn() - fire the timers that are due, then wait for one event and handle
 * it
 */
void ina_loop_turn(void);

#endif /* INA_UTIL_LOOP_H */
