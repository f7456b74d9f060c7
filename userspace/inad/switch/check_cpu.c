// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <inad/log/log.h>
#include <inad/xdp/xdp.h>
#include <util/loop.h>
#include <util/must.h>

#include "check_cpu.h"

/* A CPU that has had no frame for so long no longer counts. */
#define IDLE (10 * INA_SECOND)
#define QUEUE_FRAMES 1024

struct cpu {
	u64 frames, busy_at;
	bool prepared;
};

static u32 last;

/* Adds a CPU to the cpumap. It is never removed, since checks may be in flight to it. */
static void prepare(struct cpu *cpus, u32 number)
{
	const struct bpf_cpumap_val entry = { .qsize = QUEUE_FRAMES,
					      .bpf_prog.fd = xdp.reflect };
	int error;

	if (cpus[number].prepared)
		return;
	error = bpf_map_update_elem(xdp.cpus, &number, &entry, BPF_ANY);
	if (error)
		log_warn("cannot check XDP on CPU %u: %s", number,
			 strerror(-error));
	cpus[number].prepared = !error;
}

void check_cpu_update(void)
{
	int count = libbpf_num_possible_cpus();
	static struct cpu *cpus;
	static u64 *frames;
	u64 time = ina_now_ns();
	u32 key = 0;

	if (count < 1)
		return;
	if (!cpus) {
		cpus = must_alloc(1, count * sizeof(*cpus));
		frames = must_alloc(1, count * sizeof(*frames));
	}
	bpf_map_lookup_elem(xdp.frames, &key, frames);
	last = 0;
	for (int i = 0; i < count; i++) {
		if (frames[i] != cpus[i].frames)
			cpus[i].busy_at = time;
		cpus[i].frames = frames[i];
		if (cpus[i].busy_at && time - cpus[i].busy_at < IDLE)
			last = i;
	}
	prepare(cpus, 0);
	prepare(cpus, last);
}

u32 check_cpu_last(void)
{
	return last;
}
