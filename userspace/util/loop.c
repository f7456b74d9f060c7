// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <unistd.h>

#include "loop.h"

static LIST_HEAD(, ina_timer) timers;
static int epoll_fd;

void ina_group_watch(struct ina_watch_group *group, struct ina_watch *watch,
		     u32 events)
{
	struct epoll_event event = { .events = events, .data.ptr = watch };
	int set = group ? group->watch.fd : epoll_fd;

	if (epoll_ctl(set, EPOLL_CTL_MOD, watch->fd, &event) &&
	    epoll_ctl(set, EPOLL_CTL_ADD, watch->fd, &event))
		err(1, "cannot wait for a socket");
}

void ina_group_unwatch(struct ina_watch_group *group, struct ina_watch *watch)
{
	epoll_ctl(group ? group->watch.fd : epoll_fd, EPOLL_CTL_DEL, watch->fd,
		  NULL);
}

void ina_watch_for(struct ina_watch *watch, u32 events)
{
	ina_group_watch(NULL, watch, events);
}

/* One event at a time, so that a handler may free any other watch. */
static void handle_event(int set, int wait_ms)
{
	struct epoll_event event;
	struct ina_watch *watch;

	if (epoll_wait(set, &event, 1, wait_ms) != 1)
		return;
	watch = event.data.ptr;
	watch->ready(watch);
}

static void take_turn(struct ina_watch *group)
{
	handle_event(group->fd, 0);
}

int ina_group_open(struct ina_watch_group *group)
{
	group->watch =
		(struct ina_watch){ epoll_create1(EPOLL_CLOEXEC), take_turn };
	if (group->watch.fd < 0)
		return -1;
	ina_watch_for(&group->watch, EPOLLIN);
	return 0;
}

void ina_watch_close(struct ina_watch *watch)
{
	if (watch->fd < 0)
		return;
	epoll_ctl(epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	close(watch->fd);
	watch->fd = -1;
}

void ina_timer_by(struct ina_timer *timer, u64 at)
{
	if (at == INA_NEVER || (timer->armed && timer->at <= at))
		return;
	if (!timer->armed)
		LIST_INSERT_HEAD(&timers, timer, link);
	timer->armed = true;
	timer->at = at;
}

void ina_timer_stop(struct ina_timer *timer)
{
	if (timer->armed)
		LIST_REMOVE(timer, link);
	timer->armed = false;
}

static struct ina_timer *first_timer(void)
{
	struct ina_timer *timer, *first = NULL;

	LIST_FOREACH(timer, &timers, link)
		if (!first || timer->at < first->at)
			first = timer;
	return first;
}

void ina_loop_open(void)
{
	epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_fd < 0)
		err(1, "cannot make an event loop");
}

void ina_loop_turn(void)
{
	struct ina_timer *timer;
	u64 start = ina_now_ns();
	int wait_ms = -1;

	while ((timer = first_timer()) && timer->at <= start) {
		ina_timer_stop(timer);
		timer->fire(timer);
	}
	if (timer) {
		u64 left = timer->at - ina_min(timer->at, ina_now_ns());

		wait_ms = (left + INA_MS - 1) / INA_MS;
	}
	handle_event(epoll_fd, wait_ms);
}
