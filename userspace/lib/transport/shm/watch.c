// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "fault.h"
#include "wake.h"
#include "watch.h"
#include "util/private_fd.h"
#include "util/text.h"

static void tick(struct ina_shm *shm)
{
	u64 ticks;

	if (read(shm->timer, &ticks, sizeof(ticks)) < 0)
		return;
	shm->ticking = false;
	ina_shm_wake(shm, shm->local_rank);
	ina_shm_notify_leader(shm);
}

static void read_link(struct ina_shm *shm, u32 local, struct pollfd *link)
{
	u32 present = INA_PRESENT;
	char byte;
	ssize_t got = read(link->fd, &byte, 1);

	if (got > 0) {
		ina_shm_check_flow(shm);
	} else if (!got || errno != EAGAIN) {
		link->fd = -1;
		atomic_compare_exchange_strong(
			&shm->header->rank[local].presence, &present, INA_DIED);
		ina_shm_wake_all(shm);
		ina_shm_sync_failure(shm);
	}
}

static void *watch(void *arg)
{
	struct ina_shm *shm = arg;
	struct pollfd fds[INA_RANKS_MAX];

	for (u32 local = 0; local < shm->local_size; local++)
		fds[local] = (struct pollfd){ shm->link[local], POLLIN, 0 };
	fds[shm->local_rank].fd = shm->timer;
	while (!shm->stop) {
		if (poll(fds, shm->local_size, -1) <= 0)
			continue;
		for (u32 local = 0; local < shm->local_size; local++) {
			if (fds[local].revents && local == shm->local_rank)
				tick(shm);
			else if (fds[local].revents)
				read_link(shm, local, &fds[local]);
		}
	}
	return NULL;
}

int ina_shm_watch(struct ina_shm *shm, char error[INA_ERROR_BYTES])
{
	int err;

	shm->timer = ina_fd_keep(
		timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
	err = errno;
	if (shm->timer >= 0)
		err = ina_thread_start(&shm->watcher, "ina-local",
				       &shm->config.affinity, watch, shm);
	if (err)
		return ina_explain(error, -err,
				   "cannot watch this host's other ranks: %s",
				   strerror(err));
	shm->watching = true;
	return 0;
}

void ina_shm_unwatch(struct ina_shm *shm)
{
	if (shm->watching) {
		shm->stop = true;
		ina_shm_set_timer(shm, 1);
		pthread_join(shm->watcher, NULL);
	}
	shm->watching = false;
	ina_fd_close(&shm->timer);
}
