// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a job costs between collectives. */
#include <sys/resource.h>
#include <unistd.h>

#include "alone.h"

#define QUIESCE_SECONDS 1
#define IDLE_SECONDS 10

static int64_t cpu_us(const struct rusage *usage)
{
	return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
	       usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
}

json_t *measure_idle(void)
{
	struct bench_peer peer = alone_join();
	struct rusage before, after;
	json_int_t cpu, wake_ups;

	alone_sum(&peer, MIB, 1, alone_buffer(MIB), alone_buffer(MIB));
	sleep(QUIESCE_SECONDS);
	getrusage(RUSAGE_SELF, &before);
	sleep(IDLE_SECONDS);
	getrusage(RUSAGE_SELF, &after);
	cpu = alone_max(&peer, cpu_us(&after) - cpu_us(&before));
	wake_ups = alone_max(&peer, after.ru_nvcsw - before.ru_nvcsw);
	ina_destroy(peer.library);
	return json_pack("{si sI sI}", "seconds", IDLE_SECONDS, "cpu_us", cpu,
			 "wake_ups", wake_ups);
}
