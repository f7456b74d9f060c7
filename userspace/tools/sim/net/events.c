// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The event queue: a timing wheel for the near future, and a heap for the rest. */

#include <stdint.h>
#include <stdlib.h>

#include <util/must.h>

#include "events.h"

/* Below this many events the heap is quicker than the wheel, which is large. */
#define SMALL_HEAP 64

static bool earlier(const struct sim_later *a, const struct sim_later *b)
{
	return a->at != b->at ? a->at < b->at : a->order < b->order;
}

static void grow(struct sim_event_queue *queue)
{
	u32 old = queue->room;

	queue->room = 2 * old + 64;
	queue->event = must(
		reallocarray(queue->event, queue->room, sizeof(*queue->event)));
	queue->heap = must(
		reallocarray(queue->heap, queue->room, sizeof(*queue->heap)));
	for (u32 i = queue->room; i-- > old;) {
		queue->event[i] = (struct sim_event){ .next = queue->free };
		queue->free = i ?: queue->free;
	}
}

static void heap_push(struct sim_event_queue *queue, u64 at, u32 event)
{
	struct sim_later item = { at, queue->order++, event };
	struct sim_later *heap = queue->heap;
	size_t i = queue->in_heap++;

	for (; i && earlier(&item, &heap[(i - 1) / 2]); i = (i - 1) / 2)
		heap[i] = heap[(i - 1) / 2];
	heap[i] = item;
}

static u32 heap_pop(struct sim_event_queue *queue)
{
	struct sim_later *heap = queue->heap;
	struct sim_later first = heap[0], last = heap[--queue->in_heap];
	size_t i = 0;

	for (size_t child = 1; child < queue->in_heap; child = 2 * i + 1) {
		if (child + 1 < queue->in_heap &&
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

static void wheel_push(struct sim_event_queue *queue, u32 i, u32 event)
{
	if (queue->busy[i / 64] >> i % 64 & 1)
		queue->event[queue->wheel[i].last].next = event;
	else
		queue->wheel[i].first = event;
	queue->wheel[i].last = event;
	queue->busy[i / 64] |= 1ULL << i % 64;
	queue->busy_words[i / 4096] |= 1ULL << i / 64 % 64;
	queue->on_wheel++;
}

static u32 wheel_pop(struct sim_event_queue *queue, u32 i)
{
	u32 event = queue->wheel[i].first;

	queue->wheel[i].first = queue->event[event].next;
	if (!queue->wheel[i].first)
		queue->busy[i / 64] &= ~(1ULL << i % 64);
	if (!queue->busy[i / 64])
		queue->busy_words[i / 4096] &= ~(1ULL << i / 64 % 64);
	queue->on_wheel--;
	return event;
}

/* The time of the wheel's first event. */
static u64 wheel_next(const struct sim_event_queue *queue, u64 at)
{
	u64 bits = queue->busy[at % SIM_WHEEL / 64] >> at % 64;

	if (bits)
		return at + __builtin_ctzll(bits);
	if (!queue->on_wheel)
		return INA_NEVER;
	for (at = (at | 63) + 1;; at = (at | 4095) + 1) {
		bits = queue->busy_words[at % SIM_WHEEL / 4096] >> at / 64 % 64;
		if (bits)
			break;
	}
	at += 64 * __builtin_ctzll(bits);
	return at + __builtin_ctzll(queue->busy[at % SIM_WHEEL / 64]);
}

void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet)
{
	struct sim_event_queue *queue = &sim->queue;
	u32 event;

	if (!queue->free)
		grow(queue);
	event = queue->free;
	queue->free = queue->event[event].next;
	queue->event[event] = (struct sim_event){ handler, packet, node, 0 };
	at = ina_max(at, sim->now);
	if (at - sim->now < SIM_WHEEL &&
	    (queue->on_wheel || queue->in_heap >= SMALL_HEAP))
		wheel_push(queue, at % SIM_WHEEL, event);
	else
		heap_push(queue, at, event);
}

/*
 * A large network outgrows the cache. So prefetch the packets of the next 64 ns (a
 * @stretch), and the events of the 64 ns after that.
 */
static void fetch_ahead(const struct sim_event_queue *queue, u64 stretch)
{
	u32 next = (stretch + 1) % (SIM_WHEEL / 64);
	u32 after = (stretch + 2) % (SIM_WHEEL / 64);

	for (u32 i = 0; i < 64; i += 8)
		__builtin_prefetch(
			&queue->wheel[(64 * (after + 1) + i) % SIM_WHEEL]);
	for (u64 bits = queue->busy[after]; bits; bits &= bits - 1) {
		u32 i = 64 * after + __builtin_ctzll(bits);

		__builtin_prefetch(&queue->event[queue->wheel[i].first]);
	}
	for (u64 bits = queue->busy[next]; bits; bits &= bits - 1) {
		u32 i = queue->wheel[64 * next + __builtin_ctzll(bits)].first;

		for (; i; i = queue->event[i].next) {
			uintptr_t packet = (uintptr_t)queue->event[i].packet;

			__builtin_prefetch((void *)packet);
			__builtin_prefetch((void *)(packet + 64));
		}
	}
}

bool sim_step(struct sim *sim, u64 until)
{
	struct sim_event_queue *queue = &sim->queue;
	u64 soon = wheel_next(queue, sim->now);
	u64 later = queue->in_heap ? queue->heap[0].at : INA_NEVER;
	struct sim_event event;
	u32 index;

	if (ina_min(soon, later) > until)
		return false;
	if (soon <= later && soon / 64 != sim->now / 64)
		fetch_ahead(queue, soon / 64);
	sim->now = ina_min(soon, later);
	/* In a tie, the heap's was scheduled first. */
	index = later <= soon ? heap_pop(queue) :
				wheel_pop(queue, soon % SIM_WHEEL);
	event = queue->event[index];
	queue->event[index] = (struct sim_event){ .next = queue->free };
	queue->free = index;
	sim->events++;
	event.handler(sim, event.node, event.packet);
	return true;
}

void sim_event_queue_free(struct sim_event_queue *queue)
{
	for (u32 i = 0; i < queue->room; i++)
		free(queue->event[i].packet);
	free(queue->event);
	free(queue->heap);
	free(queue->wheel);
}
