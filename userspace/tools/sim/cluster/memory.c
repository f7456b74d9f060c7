// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The memory of hosts' flows, kept from one run to the next. */

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "memory.h"

#define STAGGER 4096
#define MAPPED_BYTES (sizeof(struct ina_memory) + STAGGER)

/* Page faults would cost a short run more than all its packets. */
static __thread struct ina_memory *spare_memory[INA_RANKS_MAX];
static __thread u32 spare_memories;

struct ina_memory *sim_memory_get(u32 node)
{
	u8 *pages;

	if (spare_memories)
		return spare_memory[--spare_memories];
	/* Mapped, so that only what a run touches costs anything. */
	pages = mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (pages == MAP_FAILED) {
		perror("the simulator cannot map a flow");
		exit(1);
	}
	/* At one offset, all flows would compete for the same cache lines. */
	return (void *)(pages + node * 64 % STAGGER);
}

static void clear_queue(struct ina_queue *queue)
{
	memset(queue, 0,
	       offsetof(struct ina_queue, item) +
		       ina_min(queue->tail, INA_QUEUE_MAX) *
			       sizeof(*queue->item));
}

static void clear_between(void *from, void *to)
{
	memset(from, 0, to - from);
}

/* The core reads nothing in the store or the ring before it is written. */
void sim_memory_put(struct ina_memory *memory)
{
	struct ina_flow *flow = &memory->flow;

	if (spare_memories == INA_RANKS_MAX) {
		munmap((u8 *)memory - (uintptr_t)memory % STAGGER,
		       MAPPED_BYTES);
		return;
	}
	/* Most of the queues and the entries is still zeros. */
	clear_queue(&flow->repairs);
	clear_queue(&flow->replies);
	clear_between(&flow->replies + 1,
		      flow->entry + 2 * flow->params.window);
	clear_between(flow->entry + INA_ENTRIES_MAX, flow + 1);
	clear_between(flow, &flow->repairs);
	spare_memory[spare_memories++] = memory;
}
