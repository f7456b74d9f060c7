// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Sleeping and waking. A rank sleeps on its bell with no time limit, because a
 * signal handler ends a timed sleep even under SA_RESTART. A thread rings that
 * bell at each tick, and when a link shows that a rank's process has ended.
 * Only a rank that sleeps asks for a tick, so an idle job has none.
 */
#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "internal.h"
#include "util/private_fd.h"
#include "util/text.h"

#define TICK_MS 100

void ina_local_wake(struct ina_local *local, u32 at)
{
	struct ina_seat *seat = &local->board->seat[at];

	seat->bell++;
	if (seat->asleep)
		syscall(SYS_futex, &seat->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void ina_local_wake_all(struct ina_local *local)
{
	for (u32 seat = 0; seat < local->seats; seat++)
		ina_local_wake(local, seat);
}

static void set_timer(struct ina_local *local, long ns)
{
	struct itimerspec when = { .it_value.tv_nsec = ns };

	timerfd_settime(local->timer, 0, &when, NULL);
}

int ina_local_sleep(struct ina_local *local, u32 bell)
{
	struct ina_seat *seat = &local->board->seat[local->seat];
	long err;

	if (!atomic_exchange(&local->ticking, true))
		set_timer(local, ina_min(TICK_MS * INA_MS,
					 local->timeout_ms * INA_MS / 8));
	seat->asleep = true;
	err = syscall(SYS_futex, &seat->bell, FUTEX_WAIT, bell, NULL, NULL, 0);
	seat->asleep = false;
	return err && errno == EINTR ? -EINTR : 0;
}

static void look_after_flow(struct ina_local *local)
{
	if (local->in_flow)
		local->board->pulse++;
	ina_local_pass_fault(local);
}

void ina_local_nudge(struct ina_local *local)
{
	if (ina_local_leads(local))
		look_after_flow(local);
	else
		send(local->link[local->seats - 1], "", 1, MSG_NOSIGNAL);
}

static void tick(struct ina_local *local)
{
	u64 ticks;

	if (read(local->timer, &ticks, sizeof(ticks)) < 0)
		return;
	local->ticking = false;
	ina_local_wake(local, local->seat);
	ina_local_nudge(local);
}

static void read_link(struct ina_local *local, u32 seat, struct pollfd *link)
{
	u32 present = INA_PRESENT;
	char nudge;
	ssize_t got = read(link->fd, &nudge, 1);

	if (got > 0) {
		look_after_flow(local);
	} else if (!got || errno != EAGAIN) {
		link->fd = -1;
		atomic_compare_exchange_strong(
			&local->board->seat[seat].presence, &present, INA_DIED);
		ina_local_wake_all(local);
		ina_local_pass_fault(local);
	}
}

static void *watch(void *arg)
{
	struct ina_local *local = arg;
	struct pollfd fds[INA_RANKS_MAX];

	for (u32 seat = 0; seat < local->seats; seat++)
		fds[seat] = (struct pollfd){ local->link[seat], POLLIN, 0 };
	fds[local->seat].fd = local->timer;
	while (!local->stop) {
		if (poll(fds, local->seats, -1) <= 0)
			continue;
		for (u32 seat = 0; seat < local->seats; seat++) {
			if (fds[seat].revents && seat == local->seat)
				tick(local);
			else if (fds[seat].revents)
				read_link(local, seat, &fds[seat]);
		}
	}
	return NULL;
}

int ina_local_watch(struct ina_local *local, char error[INA_ERROR_BYTES])
{
	int err;

	local->timer = ina_fd_keep(
		timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
	err = errno;
	if (local->timer >= 0)
		err = ina_thread_start(&local->watcher, "ina-local",
				       &local->config.affinity, watch, local);
	if (err)
		return ina_explain(error, -err,
				   "cannot watch this host's other ranks: %s",
				   strerror(err));
	local->watching = true;
	return 0;
}

void ina_local_unwatch(struct ina_local *local)
{
	if (local->watching) {
		local->stop = true;
		set_timer(local, 1);
		pthread_join(local->watcher, NULL);
	}
	local->watching = false;
	ina_fd_close(&local->timer);
}
