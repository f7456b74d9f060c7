// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "loop.h"

/* Any user can cause lines, so there is a limit to them. */
#define LOG_LINES 300
#define LOG_PERIOD (10 * SECOND)

static LIST_HEAD(, timer) timers;
static int epoll_fd;

u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

void watch_for(struct watch *watch, u32 events)
{
	struct epoll_event event = { .events = events, .data.ptr = watch };

	if (epoll_ctl(epoll_fd, EPOLL_CTL_MOD, watch->fd, &event) &&
	    epoll_ctl(epoll_fd, EPOLL_CTL_ADD, watch->fd, &event))
		err(1, "cannot wait for a socket");
}

void watch_close(struct watch *watch)
{
	if (watch->fd < 0)
		return;
	epoll_ctl(epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	close(watch->fd);
	watch->fd = -1;
}

void timer_by(struct timer *timer, u64 at)
{
	if (at == INA_NEVER || (timer->armed && timer->at <= at))
		return;
	if (!timer->armed)
		LIST_INSERT_HEAD(&timers, timer, link);
	timer->armed = true;
	timer->at = at;
}

void timer_stop(struct timer *timer)
{
	if (timer->armed)
		LIST_REMOVE(timer, link);
	timer->armed = false;
}

static struct timer *first_timer(void)
{
	struct timer *timer, *first = NULL;

	LIST_FOREACH(timer, &timers, link)
		if (!first || timer->at < first->at)
			first = timer;
	return first;
}

void loop_open(void)
{
	epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_fd < 0)
		err(1, "cannot make an event loop");
}

/* One event at a time, so that a handler may free any other watch. */
void loop_turn(void)
{
	struct epoll_event event;
	struct timer *timer;
	struct watch *watch;
	u64 start = now();
	int wait_ms = -1;

	while ((timer = first_timer()) && timer->at <= start) {
		timer_stop(timer);
		timer->fire(timer);
	}
	if (timer) {
		u64 left = timer->at - ina_min(timer->at, now());

		wait_ms = (left + INA_MS - 1) / INA_MS;
	}
	if (epoll_wait(epoll_fd, &event, 1, wait_ms) != 1)
		return;
	watch = event.data.ptr;
	watch->ready(watch);
}

void say(const char *format, ...)
{
	static u64 period_end;
	static u32 lines;
	char line[1024];
	va_list args;

	if (now() > period_end) {
		period_end = now() + LOG_PERIOD;
		lines = 0;
	}
	if (++lines == LOG_LINES)
		fputs("inad: too many messages; dropping some\n", stderr);
	if (lines >= LOG_LINES)
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fprintf(stderr, "inad: %s\n", line);
}

void *allocate(size_t bytes)
{
	void *memory = calloc(1, bytes);

	if (!memory)
		errx(1, "out of memory");
	return memory;
}
