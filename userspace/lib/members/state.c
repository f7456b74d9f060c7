// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/timerfd.h>

#include "state.h"
#include "util/net/address.h"

pthread_mutex_t ina_monitor_lock = PTHREAD_MUTEX_INITIALIZER;

/* A child has none of the threads, and ignores its parent's monitors by @pid. */
static void reset_lock(void)
{
	pthread_mutex_init(&ina_monitor_lock, NULL);
}

__attribute__((constructor)) static void guard_fork(void)
{
	pthread_atfork(NULL, NULL, reset_lock);
}

void ina_monitor_set_timer(struct ina_monitor *monitor, long ns)
{
	struct itimerspec when = { .it_value.tv_nsec = ns };

	timerfd_settime(monitor->timer, 0, &when, NULL);
}

void ina_monitor_wake(struct ina_monitor *monitor)
{
	if (!monitor->ticking && !atomic_exchange(&monitor->ticking, true))
		ina_monitor_set_timer(monitor, INA_PROBE_TICK_MS * INA_MS);
}

void ina_monitor_send(struct ina_monitor *monitor, const void *data,
		      size_t size, const struct ina_addr *to)
{
	union ina_sockaddr name;
	socklen_t length = ina_addr_to_socket(to, &name);

	/* The first try may only report the ICMP error of an earlier datagram. */
	for (int i = 0; i < 2; i++)
		if (sendto(monitor->udp, data, size, MSG_DONTWAIT, &name.any,
			   length) >= 0)
			return;
}
