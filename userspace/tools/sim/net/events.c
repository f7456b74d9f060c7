// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Time and chance. */

#include <stdint.h>
#include <stdlib.h>

#include <util/must.h>

#include "events.h"

/* A heap of so few events is quicker than the wheel, which is large. */
#define SMALL_HEAP 64

static bool earlier(const struct sim_later *a, const struct sim_later *b)
{
	return a->at != b->at ? a->at < b->at : a->order < b->order;
}

static void grow(struct sim_agenda *agenda)
{
	u32 old = agenda->room;

	agenda->room = 2 * old + 64;
	agenda->event =
		must(reallocarray(agenda->event, agenda->room, sizeof(*agenda->event)));
	agenda->heap =
		must(reallocarray(agenda->heap, agenda->room, sizeof(*agenda->heap)));
	for (u32 i = agenda->room; i-- > old;) {
		agenda->event[i] = (struct sim_event){ .next = agenda->free };
		agenda->free = i ?: agenda->free;
	}
}

static void heap_push(struct sim_agenda *agenda, u64 at, u32 event)
{
	struct sim_later item = { at, agenda->order++, event };
	struct sim_later *heap = agenda->heap;
	size_t i = agenda->in_heap++;

	for (; i && earlier(&item, &heap[(i - 1) / 2]); i = (i - 1) / 2)
		heap[i] = heap[(i - 1) / 2];
	heap[i] = item;
}

static u32 heap_pop(struct sim_agenda *agenda)
{
	struct sim_later *heap = agenda->heap;
	struct sim_later first = heap[0], last = heap[--agenda->in_heap];
	size_t i = 0;

	for (size_t child = 1; child < agenda->in_heap; child = 2 * i + 1) {
		if (child + 1 < agenda->in_heap &&
		    earlier(&heap[child + 1], &heap[child]))
			child++;
		if (!earlier(&heap[child], &last))
			break;
		heap[i] = heap[child];
		i = child;
	}
	heap[i] = last;
	return first.event;
}

static void wheel_push(struct sim_agenda *agenda, u32 i, u32 event)
{
	if (agenda->busy[i / 64] >> i % 64 & 1)
		agenda->event[agenda->wheel[i].last].next = event;
	else
		agenda->wheel[i].first = event;
	agenda->wheel[i].last = event;
	agenda->busy[i / 64] |= 1ULL << i % 64;
	agenda->busy_words[i / 4096] |= 1ULL << i / 64 % 64;
	agenda->on_wheel++;
}

static u32 wheel_pop(struct sim_agenda *agenda, u32 i)
{
	u32 event = agenda->wheel[i].first;

	agenda->wheel[i].first = agenda->event[event].next;
	if (!agenda->wheel[i].first)
		agenda->busy[i / 64] &= ~(1ULL << i % 64);
	if (!agenda->busy[i / 64])
		agenda->busy_words[i / 4096] &= ~(1ULL << i / 64 % 64);
	agenda->on_wheel--;
	return event;
}

/* The time of the wheel's first event. */
static u64 wheel_next(const struct sim_agenda *agenda, u64 at)
{
	u64 bits = agenda->busy[at % SIM_WHEEL / 64] >> at % 64;

	if (bits)
		return at + __builtin_ctzll(bits);
	if (!agenda->on_wheel)
		return INA_NEVER;
	for (at = (at | 63) + 1;; at = (at | 4095) + 1) {
		bits = agenda->busy_words[at % SIM_WHEEL / 4096] >>
		       at / 64 % 64;
		if (bits)
			break;
	}
	at += 64 * __builtin_ctzll(bits);
	return at + __builtin_ctzll(agenda->busy[at % SIM_WHEEL / 64]);
}

void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet)
{
	struct sim_agenda *agenda = &sim->agenda;
	u32 event;

	if (!agenda->free)
		grow(agenda);
	event = agenda->free;
	agenda->free = agenda->event[event].next;
	agenda->event[event] = (struct sim_event){ handler, packet, node, 0 };
	at = ina_max(at, sim->now);
	if (at - sim->now < SIM_WHEEL &&
	    (agenda->on_wheel || agenda->in_heap >= SMALL_HEAP))
		wheel_push(agenda, at % SIM_WHEEL, event);
	else
		heap_push(agenda, at, event);
}

/*
 * A large network outgrows the cache. So the events of the stretch after next
 * are fetched ahead of time, and the packets of the next one.
 */
static void fetch_ahead(const struct sim_agenda *agenda, u64 stretch)
{
	u32 next = (stretch + 1) % (SIM_WHEEL / 64);
	u32 after = (stretch + 2) % (SIM_WHEEL / 64);

	for (u32 i = 0; i < 64; i += 8)
		__builtin_prefetch(
			&agenda->wheel[(64 * (after + 1) + i) % SIM_WHEEL]);
	for (u64 bits = agenda->busy[after]; bits; bits &= bits - 1) {
		u32 i = 64 * after + __builtin_ctzll(bits);

		__builtin_prefetch(&agenda->event[agenda->wheel[i].first]);
	}
	for (u64 bits = agenda->busy[next]; bits; bits &= bits - 1) {
		u32 i = agenda->wheel[64 * next + __builtin_ctzll(bits)].first;

		for (; i; i = agenda->event[i].next) {
			uintptr_t packet = (uintptr_t)agenda->event[i].packet;

			__builtin_prefetch((void *)packet);
			__builtin_prefetch((void *)(packet + 64));
		}
	}
}

bool sim_step(struct sim *sim, u64 until)
{
	struct sim_agenda *agenda = &sim->agenda;
	u64 soon = wheel_next(agenda, sim->now);
	u64 later = agenda->in_heap ? agenda->heap[0].at : INA_NEVER;
	struct sim_event event;
	u32 index;

	if (ina_min(soon, later) > until)
		return false;
	if (soon <= later && soon / 64 != sim->now / 64)
		fetch_ahead(agenda, soon / 64);
	sim->now = ina_min(soon, later);
	/* In a tie, the heap's was scheduled first. */
	index = later <= soon ? heap_pop(agenda) :
				wheel_pop(agenda, soon % SIM_WHEEL);
	event = agenda->event[index];
	agenda->event[index] = (struct sim_event){ .next = agenda->free };
	agenda->free = index;
	sim->events++;
	event.handler(sim, event.node, event.packet);
	return true;
}

void sim_agenda_free(struct sim_agenda *agenda)
{
	for (u32 i = 0; i < agenda->room; i++)
		free(agenda->event[i].packet);
	free(agenda->event);
	free(agenda->heap);
	free(agenda->wheel);
}
