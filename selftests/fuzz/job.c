// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "endpoint.h"
#include "job.h"
#include "words.h"

#define TOKEN 0x1122334455667788
#define SLOTS 2
#define HELD_MAX 4
#define MESSAGES_MAX 16
/* More than this at one moment, with no packet coming in, is a loop. */
#define OUTPUT_MAX 20000

struct fuzzed_job job;

static struct ina_memory *memories[JOB_HOSTS_MAX];
static struct posting messages[MESSAGES_MAX];
/* A caller's memory. A buffer begins one byte in, and ends where that does. */
static struct {
	u8 *send, *recv;
	size_t following; /* the bytes that are yet to complete before it goes */
} callers[JOB_HOSTS_MAX][MESSAGES_MAX];
static u32 message_count, window, switch_sender;
static int partner;
static struct ina_served_job served;

struct ina_addr job_addr(u32 node)
{
	return (struct ina_addr){ { 0, 0, 0xffff0000, node << 8 | 10 },
				  .port = 1 };
}

static void enqueue(u32 from, u32 to, const struct ina_packet *packet, u32 size)
{
	struct datagram *datagram = &job.queue[job.tail % JOB_QUEUE];

	MUST(size <= sizeof(*packet));
	if (job.tail - job.head == JOB_QUEUE ||
	    (to >= job.hosts && to != JOB_SWITCH))
		return;
	job.tail++;
	datagram->from = from;
	datagram->to = to;
	datagram->size = size;
	memcpy(&datagram->packet, packet, size);
}

static struct words words_of(const struct ina_flow *flow, u32 number)
{
	return (struct words){ messages[number].message, number,
			       ina_sending_ranks(flow), partner };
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

static void take_results(u32 rank, struct ina_flow *flow)
{
	struct ina_message result;

	for (; ina_sender_result(flow, &result); flow->messages_taken++) {
		const struct words words = words_of(flow, flow->messages_taken);
		const u8 *recv = callers[rank][words.number].recv;

		recv = recv ? recv + 1 : memories[rank]->ring + result.offset;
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
static bool post_next(u32 rank, struct ina_flow *flow)
{
	u32 number = flow->messages_posted;
	struct words words;

	if (flow->state != INA_STATE_OPEN || number == message_count ||
	    number - flow->messages_taken == 2)
		return false;
	words = words_of(flow, number);
	if (messages[number].place != PLACE_RING)
		return !post_buffers(rank, &words);
	words.message.offset = number % 2 * JOB_RING_BYTES / 2;
	fill(memories[rank]->ring + words.message.offset, &words, rank);
	return !ina_host_post(&job.host[rank], &words.message, NULL, job.now);
}

/* Each buffer that is in use belongs to one entry. */
static void check_stage(struct ina_flow *flow)
{
	u32 staged = 0;

	MUST(flow->stage.used <= flow->stage.size);
	for (u32 i = 0; i < 2 * flow->terms.window; i++)
		staged += ina_entry(flow, i)->staged;
	MUST(staged == flow->stage.used);
}

static void check_flow(const struct ina_flow *flow)
{
	MUST(flow->next - flow->una <= flow->posted - flow->una);
	MUST(flow->next - flow->una <= flow->terms.window);
	MUST(flow->on_link <= flow->next - flow->una);
	MUST(flow->may_slot <= flow->next - flow->una);
	MUST(flow->messages_done <= flow->messages_posted);
	MUST(ina_queue_len(&flow->replies) <= INA_QUEUE_MAX);
}

static void start_flow(u32 rank)
{
	struct ina_host *host = &job.host[rank];
	struct ina_memory *memory = memories[rank];

	MUST(ina_terms_valid(&host->hs.terms, job.size));
	memset(&memory->flow, 0, sizeof(memory->flow));
	/* A small window brings the reuse of entries within reach. */
	host->hs.terms.window = ina_min(host->hs.terms.window, window);
	ina_host_start(host, memory, JOB_RING_BYTES, job.now);
	if (partner >= 0)
		ina_host_label(host,
			       &(struct ina_labels){
				       { rank == 2 || (int)rank == partner ? 1 : 2 } });
}

static void send_all(u32 rank)
{
	struct ina_host *host = &job.host[rank];
	struct ina_packet packet;
	struct ina_addr to;

	for (u32 count = 0;; count++) {
		u32 most = ina_host_output_max(host);
		u32 size = ina_host_output(host, &packet, &to, job.now);

		if (!size)
			return;
		MUST(size <= most && count < OUTPUT_MAX);
		do
			enqueue(rank, to.ip[3] >> 8, &packet, size);
		while (host->batches &&
		       ina_host_output_again(host, &packet, &to));
	}
}

void job_run(u32 rank)
{
	struct ina_host *host = &job.host[rank];

	send_all(rank);
	if (!host->hs.agreed)
		return;
	if (!host->memory) {
		start_flow(rank);
		send_all(rank);
	}
	take_results(rank, &host->memory->flow);
	while (post_next(rank, &host->memory->flow))
		send_all(rank);
	check_flow(&host->memory->flow);
}

void job_end(void)
{
	for (u32 rank = 0; rank < job.hosts; rank++) {
		if (job.host[rank].memory)
			check_stage(&job.host[rank].memory->flow);
		for (u32 number = 0; number < message_count; number++)
			free_buffers(rank, number);
	}
}

void job_post(const struct posting *posting)
{
	if (message_count < MESSAGES_MAX)
		messages[message_count++] = *posting;
	for (u32 rank = 0; rank < job.hosts; rank++)
		job_run(rank);
}

void job_deliver(const struct datagram *datagram, bool ce)
{
	struct ina_addr from = job_addr(datagram->from);
	u32 to = datagram->to, size = datagram->size;
	struct ina_packet packet;

	memcpy(&packet, &datagram->packet, size);
	if (to == JOB_SWITCH) {
		switch_sender = datagram->from;
		endpoint_input(&packet, size, ce, job.now);
		return;
	}
	ASAN_POISON_MEMORY_REGION((u8 *)&packet + size, sizeof(packet) - size);
	ina_host_input(&job.host[to], &packet, size, &from, ce, job.now);
	ASAN_UNPOISON_MEMORY_REGION(&packet, sizeof(packet));
	job_run(to);
}

struct ina_served_job *endpoint_find(u64 token)
{
	return token == TOKEN ? &served : NULL;
}

void endpoint_sent(struct ina_served_job *of, int neighbour,
		   const struct ina_packet *packet, u32 size)
{
	enqueue(JOB_SWITCH,
		neighbour == INA_SENDER ? switch_sender : (u32)neighbour,
		packet, size);
}

void job_start_switch(void)
{
	endpoint_start(SLOTS, HELD_MAX);
	memset(&served, 0, sizeof(served));
	for (u32 rank = 0; rank < job.hosts; rank++)
		ina_switch_add_neighbour(
			&served.tables, &(struct ina_ranks){ { 1ULL << rank } });
	served.ranks = job.size - job.dedicated;
	if (job.dedicated)
		ina_ranks_add(&served.tables.dedicated, served.ranks);
	ina_served_refresh(&served);
}

static void connect_host(u32 rank, u32 how)
{
	struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	struct ina_host *host = &job.host[rank];

	if (!memories[rank]) {
		struct ina_memory *memory = calloc(1, sizeof(*memory));

		ASAN_POISON_MEMORY_REGION(memory->gap, sizeof(memory->gap));
		ASAN_POISON_MEMORY_REGION(memory->ring + JOB_RING_BYTES,
					  sizeof(memory->ring) -
						  JOB_RING_BYTES);
		memories[rank] = memory;
	}
	memset(host, 0, sizeof(*host));
	host->hs.job.size = job.size;
	host->hs.job.dedicated = job.dedicated;
	host->hs.job.root = job_addr(0);
	memset(host->hs.job.key, 'k', INA_KEY_BYTES);
	host->hs.rank = rank;
	host->hs.payload = how & 2 ? INA_PAYLOAD_MAX : INA_PAYLOAD_MIN;
	host->hs.nonce = ina_scramble(rank + 1);
	host->hs.token = TOKEN;
	host->hs.first_seq = how & 4 ? -4 : 16;
	tune.timeout_ms = 3000;
	tune.window_min = how & 8 ? 1 : tune.window_min;
	tune.window_init = how & 8 ? 2 : tune.window_init;
	ina_host_connect(host, &tune, job.now);
}

void job_start(struct input *input)
{
	static const u32 sizes[] = { 1, 2, 3, 3, 2, 4, 17, INA_RANKS_MAX };
	u32 how = take(input, 1), ranks = take(input, 1);

	job.size = sizes[ranks % 8];
	job.dedicated = how & 1 && job.size > 1;
	partner = (int)(ranks / 8 % 4 % 3) - 1;
	job.hosts = ina_min(job.size, JOB_HOSTS_MAX);
	job.forged = false;
	job.now = 1000 * INA_MS;
	job.head = job.tail = 0;
	message_count = 0;
	window = 1 << how / 16;
	job_start_switch();
	for (u32 rank = 0; rank < job.hosts; rank++)
		connect_host(rank, how);
	for (u32 rank = 0; rank < job.hosts; rank++) {
		job.host[rank].batches = ranks & 32;
		job_run(rank);
	}
}
