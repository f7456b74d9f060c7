// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/floats/floats.h>
#include <core/transfer/message.h>

#include "words.h"

/*
 * Among integers no two ranks share a bit, and in a sum none can stand in for
 * another. Floats of any type are finite, and near enough for order to matter.
 */
u64 words_sent(const struct words *words, u32 rank, u32 at)
{
	u64 random = ina_scramble(1 + rank + 4 * (words->number + 64ULL * at));

	if (words->message.type)
		return (random & 0x83ff83ff83ff83ff) | 0x3c003c003c003c00;
	return (1ULL + (words->number + at) % 3) << 4 * rank;
}

static u64 integers(const struct words *words, u32 at)
{
	u32 op = words->message.op;
	u64 sum = 0;

	if (op == INA_WORD_MIN || op == INA_WORD_MAX)
		return words_sent(
			words, op == INA_WORD_MIN ? 0 : words->senders - 1, at);
	for (u32 rank = 0; rank < words->senders; rank++)
		sum += words_sent(words, rank, at);
	return sum;
}

/* The arithmetic is the product's; the order is worked out here. */
static u64 floats(const struct words *words, u32 at)
{
	u64 own[3] = {}, sum;
	const void *member[] = { &own[0], &own[1], &own[2] };
	struct ina_float_group all = { .member = member,
				       .members = words->senders,
				       .divisor = words->senders,
				       .type = words->message.type,
				       .width = words->message.width,
				       .op = words->message.op };
	u8 shift[2] = {};

	for (u32 rank = 0; rank < words->senders; rank++)
		own[rank] = words_sent(words, rank, at);
	if (words->senders == 3 && words->partner >= 0) {
		const void *two[] = { &own[words->partner], &own[2] };
		struct ina_float_group pair = all;

		pair.member = two;
		pair.members = pair.divisor = all.members = 2;
		ina_floats_combine(&own[words->partner], &pair, sizeof(sum));
		shift[words->partner] = 1;
		all.shift = shift;
	}
	ina_floats_combine(&sum, &all, sizeof(sum));
	return sum;
}

u64 words_expected(const struct words *words, u32 rank, u32 at)
{
	const struct ina_message *message = &words->message;
	u32 chosen =
		ina_kind_in_blocks(message->kind) ?
			at * sizeof(u64) / (message->bytes / words->senders) :
			message->root;

	if (ina_contributions_header_only(ina_message_desc(message)))
		return words_sent(words, chosen, at);
	if (message->kind != INA_KIND_ALLREDUCE && rank != chosen)
		return words_sent(words, rank, at);
	return message->type ? floats(words, at) : integers(words, at);
}
