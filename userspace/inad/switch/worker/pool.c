// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include <util/loop.h>

#include "pool.h"

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

void *allocate_pages(size_t bytes)
{
	size_t page = sysconf(_SC_PAGESIZE);
	void *pages = aligned_alloc(page, bytes + -bytes % page);

	if (!pages)
		errx(1, "out of memory");
	return memset(pages, 0, bytes);
}

void *reserve_pages(size_t bytes)
{
	void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (pages == MAP_FAILED)
		err(1,
		    "cannot map %zu MiB for the switch; lower worker_memory_mib",
		    bytes >> 20);
	return pages;
}

void *reserve_huge_pages(size_t bytes)
{
	u8 *pages = reserve_pages(bytes + 2 * HUGE_PAGE_BYTES);

	pages += -(size_t)pages % HUGE_PAGE_BYTES;
	madvise(pages, bytes + -bytes % HUGE_PAGE_BYTES, MADV_HUGEPAGE);
	return pages;
}

u32 pool_init(struct pool *pool, size_t bytes)
{
	u32 buffers = bytes / 2 / (INA_BATCH_BUFFER + sizeof(struct buffer));
	u32 entries = bytes / 2 / (sizeof(*pool->entry) + sizeof(*pool->cell));
	struct buffer *buffer = reserve_pages(buffers * sizeof(*buffer));
	u8 *data = reserve_huge_pages((size_t)buffers * INA_BATCH_BUFFER);

	for (u32 i = buffers; i--;) {
		buffer[i].data = data + (size_t)i * INA_BATCH_BUFFER;
		buffer[i].users = 1;
		pool_put_buffer(pool, &buffer[i]);
	}
	pool->entry = reserve_pages(entries * sizeof(*pool->entry));
	pool->cell = reserve_pages(entries * sizeof(*pool->cell));
	return entries;
}

struct buffer *pool_get_buffer(struct pool *pool)
{
	struct buffer *buffer = pool->free_buffers;

	pool->free_buffers = buffer->next;
	pool->spare_buffers--;
	buffer->users = 1;
	buffer->entries = 0;
	return buffer;
}

/* The last one freed is the first reused, being the likeliest in the cache. */
void pool_put_buffer(struct pool *pool, struct buffer *buffer)
{
	if (--buffer->users)
		return;
	buffer->next = pool->free_buffers;
	pool->free_buffers = buffer;
	pool->spare_buffers++;
}

static bool can_stay(const struct buffer *buffer, const void *packet)
{
	return buffer && buffer->entries < INA_BATCH_DATAGRAMS &&
	       (size_t)packet - (size_t)buffer->data < INA_BATCH_BUFFER;
}

struct ina_held *pool_hold(struct pool *pool, const struct ina_packet *packet,
			   u32 size)
{
	struct buffer *buffer = pool->in_place;
	struct pool_entry *entry;

	if (can_stay(buffer, packet)) {
		entry = &buffer->entry[buffer->entries++];
		entry->buffer = buffer;
		entry->held.packet = (struct ina_packet *)packet;
		buffer->users++;
		return &entry->held;
	}
	if (pool->free_entries) {
		entry = container_of(pool->free_entries, struct pool_entry,
				     held);
		pool->free_entries = entry->held.next;
	} else {
		entry = &pool->entry[pool->touched++];
	}
	entry->held.packet =
		memcpy(&pool->cell[entry - pool->entry], packet, size);
	return &entry->held;
}

void pool_release(struct pool *pool, struct ina_held *held)
{
	held->next = pool->released;
	pool->released = held;
}

u32 pool_collect(struct pool *pool)
{
	u32 count = 0;

	for (; pool->released; count++) {
		struct pool_entry *entry =
			container_of(pool->released, struct pool_entry, held);

		pool->released = entry->held.next;
		if (entry->buffer) {
			pool_put_buffer(pool, entry->buffer);
			continue;
		}
		entry->held.next = pool->free_entries;
		pool->free_entries = &entry->held;
	}
	return count;
}
