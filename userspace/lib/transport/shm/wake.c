// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "wake.h"

#define TICK_MS 100

void ina_shm_wake(struct ina_shm *shm, u32 local)
{
	struct ina_shm_rank *state = &shm->header->rank[local];

	state->wakeups++;
	if (state->asleep)
		syscall(SYS_futex, &state->wakeups, FUTEX_WAKE, 1, NULL, NULL,
			0);
}

void ina_shm_wake_all(struct ina_shm *shm)
{
	for (u32 local = 0; local < shm->local_size; local++)
		ina_shm_wake(shm, local);
}

void ina_shm_set_timer(struct ina_shm *shm, long ns)
{
	struct itimerspec when = { .it_value.tv_nsec = ns };

	timerfd_settime(shm->timer, 0, &when, NULL);
}

int ina_shm_sleep(struct ina_shm *shm, u32 wakeups)
{
	struct ina_shm_rank *state = &shm->header->rank[shm->local_rank];
	long err;

	if (!atomic_exchange(&shm->ticking, true))
		ina_shm_set_timer(shm, ina_min(TICK_MS * INA_MS,
					       shm->timeout_ms * INA_MS / 8));
	state->asleep = true;
	err = syscall(SYS_futex, &state->wakeups, FUTEX_WAIT, wakeups, NULL,
		      NULL, 0);
	state->asleep = false;
	return err && errno == EINTR ? -EINTR : 0;
}
