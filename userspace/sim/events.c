// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Time and chance. */

#include <stdlib.h>

#include "world.h"

static void *must(void *memory)
{
	if (!memory) {
		fputs("the simulator is out of memory\n", stderr);
		exit(1);
	}
	return memory;
}

void *sim_alloc(size_t count, size_t size)
{
	return must(calloc(count, size));
}

u64 sim_mix(u64 x)
{
	return ina_stir(ina_stir(ina_stir(x, 0x2545f4914f6cdd1d), x), 1);
}

u64 sim_random(struct sim *sim, u64 below)
{
	sim->random += 0x9e3779b97f4a7c15;
	return below ? sim_mix(sim->random) % below : 0;
}

bool sim_chance(struct sim *sim, double chance)
{
	return chance > 0 && sim_random(sim, 1 << 30) < chance * (1 << 30);
}

static bool earlier(const struct sim_event *a, const struct sim_event *b)
{
	return a->at != b->at ? a->at < b->at : a->order < b->order;
}

void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet)
{
	struct sim_event event = { ina_max(at, sim->now), sim->order++, handler,
				   node, packet };
	size_t i = sim->events++;

	if (sim->events > sim->room) {
		sim->room = 2 * sim->events;
		sim->heap =
			must(reallocarray(sim->heap, sim->room, sizeof(event)));
	}
	for (; i && earlier(&event, &sim->heap[(i - 1) / 2]); i = (i - 1) / 2)
		sim->heap[i] = sim->heap[(i - 1) / 2];
	sim->heap[i] = event;
}

static struct sim_event pop(struct sim *sim)
{
	struct sim_event *heap = sim->heap;
	struct sim_event first = heap[0], last = heap[--sim->events];
	size_t i = 0;

	for (size_t child = 1; child < sim->events; child = 2 * i + 1) {
		if (child + 1 < sim->events &&
		    earlier(&heap[child + 1], &heap[child]))
			child++;
		if (!earlier(&heap[child], &last))
			break;
		heap[i] = heap[child];
		i = child;
	}
	heap[i] = last;
	return first;
}

bool sim_step(struct sim *sim, u64 until)
{
	struct sim_event event;

	if (!sim->events || sim->heap[0].at > until)
		return false;
	event = pop(sim);
	sim->now = event.at;
	event.handler(sim, event.node, event.packet);
	return true;
}
