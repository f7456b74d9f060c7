// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include "descriptors.h"
#include "exchange.h"
#include "util/text.h"

#define ERRNO_MAX 4095

struct entry {
	s32 err;
	u16 rank, size;
	u8 body[INA_EXCHANGE_BYTES];
};

static size_t entry_bytes(size_t bytes)
{
	return offsetof(struct entry, body) + (bytes + 7) / 8 * 8;
}

const void *ina_exchanged(const struct ina_exchange *ex, u32 rank, size_t bytes)
{
	return (u8 *)ex->all + rank * entry_bytes(bytes) +
	       offsetof(struct entry, body);
}

static int gather_by_flow(struct ina_exchange *ex, const void *mine,
			  size_t bytes)
{
	struct ina_message message = { .bytes = ex->size * bytes,
				       .op = INA_WORD_OR,
				       .width = sizeof(u64),
				       .flags = INA_MESSAGE_IN_RING };
	struct ina_owner *flow = ex->flow;
	struct ina_fault fault;
	int err;

	memset(flow->ring, 0, message.bytes);
	memcpy(flow->ring + ex->rank * bytes, mine, bytes);
	err = flow->ops->post(flow, &message) ?: flow->ops->wait(flow);
	if (err == -EINTR)
		return ina_explain(
			ex->error, err,
			"a signal ended the wait for the other ranks");
	if (err)
		flow->ops->fault(flow, &fault, ex->error);
	else
		memcpy(ex->all, flow->ring, message.bytes);
	return err;
}

static int gather(struct ina_exchange *ex, int own, const void *mine,
		  size_t bytes)
{
	struct entry entry = { .err = own, .rank = ex->rank, .size = ex->size };
	int err;

	if (mine)
		memcpy(entry.body, mine, bytes);
	if (!ex->gather)
		return gather_by_flow(ex, &entry, entry_bytes(bytes));
	err = ex->gather(ex->arg, &entry, ex->all, entry_bytes(bytes));
	if (!err || own)
		return err;
	err = err < 0 ? err : -EIO;
	return ina_explain(ex->error, err,
			   "the exchange with the other ranks failed: %s",
			   strerror(-err));
}

static const struct entry *entry_of(struct ina_exchange *ex, u32 rank,
				    size_t bytes)
{
	return (const struct entry *)((u8 *)ex->all +
				      rank * entry_bytes(bytes));
}

/*
 * Takes an extra step to fetch the text of @rank's error, which is too long to
 * send every time.
 */
static int learn_reason(struct ina_exchange *ex, int own, u32 rank, int err)
{
	int lost = gather(ex, own, ex->error, sizeof(ex->error));

	if (own || lost)
		return own ?: lost;
	return ina_explain(ex->error, err, "rank %u could not join: %.*s", rank,
			   INA_ERROR_BYTES - 1,
			   entry_of(ex, rank, sizeof(ex->error))->body);
}

static int check_entries(struct ina_exchange *ex, int own, size_t bytes)
{
	for (u32 rank = 0; rank < ex->size; rank++) {
		int err = entry_of(ex, rank, bytes)->err;

		if (err < 0)
			return learn_reason(ex, own, rank,
					    err < -ERRNO_MAX ? -EPROTO : err);
	}
	for (u32 rank = 0; rank < ex->size; rank++) {
		const struct entry *entry = entry_of(ex, rank, bytes);

		if (entry->rank != rank || entry->size != ex->size)
			return ina_explain(
				ex->error, -EINVAL,
				"the exchange gave rank %u of %u in the place of rank %u of %u; check each rank's number and size",
				entry->rank, entry->size, rank, ex->size);
	}
	return 0;
}

int ina_exchange(struct ina_exchange *ex, int err, const void *mine,
		 size_t bytes)
{
	int all;

	if (ex->ended)
		return err;
	ina_descriptors_explain(err, ex->error);
	all = gather(ex, err, err ? NULL : mine, bytes) ?:
		      check_entries(ex, err, bytes);
	ex->ended = err || all;
	return err ?: all;
}
