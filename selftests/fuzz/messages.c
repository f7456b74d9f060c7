// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "job.h"
#include "messages.h"
#include "words.h"

#define MESSAGES_MAX 16

static struct posting messages[MESSAGES_MAX];
/* A caller's memory. A buffer begins one byte in, and ends where that does. */
static struct {
	u8 *send, *recv;
	size_t following; /* the bytes that are yet to complete before it goes */
} callers[JOB_HOSTS_MAX][MESSAGES_MAX];
static u32 message_count;

static struct words words_of(const struct ina_flow *flow, u32 number)
{
	return (struct words){ messages[number].message, number,
			       ina_sending_ranks(flow), job.partner };
}

static void free_buffers(u32 rank, u32 number)
{
	if (callers[rank][number].send != callers[rank][number].recv)
		free(callers[rank][number].send);
	free(callers[rank][number].recv);
	memset(&callers[rank][number], 0, sizeof(callers[rank][number]));
}

/* Buffers go as early as their caller may take them, for ASan to guard. */
static void free_after(u32 rank, u32 completed)
{
	for (u32 number = 0; number <= completed; number++) {
		size_t *following = &callers[rank][number].following;

		if (number < completed)
			*following -= ina_min(
				*following, messages[completed].message.bytes);
		if (!*following)
			free_buffers(rank, number);
	}
}

void messages_take(u32 rank)
{
	struct ina_flow *flow = &job.host[rank].memory->flow;
	struct ina_message result;

	for (; ina_sender_result(flow, &result); flow->messages_taken++) {
		const struct words words = words_of(flow, flow->messages_taken);
		const u8 *recv = callers[rank][words.number].recv;

		recv = recv ? recv + 1 :
			      job.host[rank].memory->ring + result.offset;
		MUST(result.bytes == words.message.bytes);
		for (u32 i = 0; !job.forged && i < result.bytes / 8; i++) {
			u64 expected = words_expected(&words, rank, i);

			MUST(!memcmp(recv + 8 * i, &expected, 8));
		}
		free_after(rank, words.number);
	}
}

static void fill(u8 *to, const struct words *words, u32 rank)
{
	for (u32 i = 0; i < words->message.bytes / 8; i++)
		memcpy(to + 8 * i, &(u64){ words_sent(words, rank, i) }, 8);
}

static int post_buffers(u32 rank, const struct words *words)
{
	const struct posting *posting = &messages[words->number];
	typeof(**callers) *caller = &callers[rank][words->number];
	u32 bytes = 1 + words->message.bytes;

	free_buffers(rank, words->number);
	caller->recv = malloc(bytes);
	caller->send = posting->place == PLACE_APART ? malloc(bytes) :
						       caller->recv;
	caller->following = posting->following;
	fill(caller->recv + 1, words, rank);
	fill(caller->send + 1, words, rank);
	return ina_host_post(&job.host[rank], &words->message,
			     &(struct ina_buffers){ caller->send + 1,
						    caller->recv + 1,
						    caller->following },
			     job.now);
}

/* Two may be in flight, each in half of the ring or in its caller's buffers. */
bool messages_post_next(u32 rank)
{
	struct ina_flow *flow = &job.host[rank].memory->flow;
	u32 number = flow->messages_posted;
	struct words words;

	if (flow->state != INA_STATE_OPEN || number == message_count ||
	    number - flow->messages_taken == 2 || job.late >> rank & 1)
		return false;
	words = words_of(flow, number);
	if (messages[number].place != PLACE_RING)
		return !post_buffers(rank, &words);
	words.message.offset = number % 2 * JOB_RING_BYTES / 2;
	fill(job.host[rank].memory->ring + words.message.offset, &words, rank);
	return !ina_host_post(&job.host[rank], &words.message, NULL, job.now);
}

void messages_add(const struct posting *posting)
{
	if (message_count < MESSAGES_MAX)
		messages[message_count++] = *posting;
}

void messages_forget(void)
{
	for (u32 rank = 0; rank < job.hosts; rank++)
		for (u32 number = 0; number < message_count; number++)
			free_buffers(rank, number);
	message_count = 0;
}
