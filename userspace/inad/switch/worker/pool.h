/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A worker's memory for packets that wait in slots. A large batch stays in the
 * buffer that it was received in. Other packets are copied, each to a cell, and so
 * are all packets when buffers run short. Pages are touched only when needed.
 */
#ifndef INA_INAD_SWITCH_WORKER_POOL_H
#define INA_INAD_SWITCH_WORKER_POOL_H

#include <core/switch/worker.h>
#include <util/net/batch.h>

struct pool_entry {
	struct ina_held held;
	struct buffer *buffer; /* that its packet lies in; NULL for its cell */
};

struct buffer {
	struct buffer *next; /* among the free ones */
	u32 users;
	u32 entries;
	u8 *data; /* INA_BATCH_BUFFER bytes */
	/* Contiguous for the cache, since a block's slots complete in order. */
	struct pool_entry entry[INA_BATCH_DATAGRAMS];
};

struct pool {
	struct buffer *free_buffers;
	u32 spare_buffers;
	/* The buffer whose packets may be held without a copy, or NULL. */
	struct buffer *in_place;
	struct ina_packet *cell;
	struct pool_entry *entry; /* one for each cell */
	u32 touched; /* entries that have ever been used */
	struct ina_held *free_entries;
	struct ina_held *released; /* may still be waiting to be sent */
};

/* Returns how many packets it can hold. Exits without memory. */
u32 pool_init(struct pool *pool, size_t bytes);
/* Call only while @pool->spare_buffers is not 0. The buffer has one reference. */
struct buffer *pool_get_buffer(struct pool *pool);
void pool_put_buffer(struct pool *pool, struct buffer *buffer);

struct ina_held *pool_hold(struct pool *pool, const struct ina_packet *packet,
			   u32 size);
void pool_release(struct pool *pool, struct ina_held *held);
/* Reuses what has been released, and returns how many packets that was. */
u32 pool_collect(struct pool *pool);

/* Zeroed whole pages from the heap. Exits without memory. */
void *allocate_pages(size_t bytes);
/* Zeroed pages that cost nothing until they are touched. Exits if refused. */
void *reserve_pages(size_t bytes);
/* As reserve_pages(), with huge pages, for memory that is accessed at random. */
void *reserve_huge_pages(size_t bytes);

#endif /* INA_INAD_SWITCH_WORKER_POOL_H */
