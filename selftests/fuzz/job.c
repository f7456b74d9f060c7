// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/endpoint.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "job.h"

#define TOKEN 0x1122334455667788
#define SLOTS 2
#define MESSAGES_MAX 16
/* More than this at one moment, with no packet coming in, is a loop. */
#define OUTPUT_MAX 20000

struct fuzzed_job job;

static struct ina_memory *memories[JOB_HOSTS_MAX];
static struct ina_message messages[MESSAGES_MAX];
static u32 message_count, window, switch_sender;
static struct ina_switch sw;
static struct ina_switch_job table;
static struct ina_slot slots[SLOTS];
static struct ina_trace traces[2 * SLOTS];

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

/* No two ranks share a bit, and in a sum none can stand in for another. */
static u64 words_of(u32 rank, u32 message, u32 at)
{
	return (1ULL + (message + at) % 3) << 4 * rank;
}

static u64 combined(const struct ina_message *message, u32 index, u32 at,
		    u32 senders)
{
	u64 words = 0;

	if (message->op == INA_WORD_MIN || message->op == INA_WORD_MAX)
		return words_of(message->op == INA_WORD_MIN ? 0 : senders - 1,
				index, at);
	for (u32 rank = 0; rank < senders; rank++)
		words += words_of(rank, index, at);
	return words;
}

static u64 expected(u32 rank, u32 index, u32 at, u32 senders)
{
	const struct ina_message *message = &messages[index];
	u32 chosen = ina_kind_in_blocks(message->kind) ?
			     at * sizeof(u64) / (message->bytes / senders) :
			     message->root;

	if (ina_bare_contributions(ina_message_shape(message)))
		return words_of(chosen, index, at);
	if (message->kind == INA_KIND_ALLREDUCE || rank == chosen)
		return combined(message, index, at, senders);
	return words_of(rank, index, at);
}

static void take_results(u32 rank, struct ina_flow *flow)
{
	struct ina_message result;

	for (; ina_sender_result(flow, &result); flow->messages_taken++) {
		const u64 *ring = (u64 *)(memories[rank]->ring + result.offset);

		MUST(result.bytes == messages[flow->messages_taken].bytes);
		for (u32 i = 0; !job.forged && i < result.bytes / 8; i++)
			MUST(ring[i] == expected(rank, flow->messages_taken, i,
						 ina_sending_ranks(flow)));
	}
}

/* Two may be in flight, each in half of the ring. */
static bool post_next(u32 rank, struct ina_flow *flow)
{
	u32 index = flow->messages_posted;
	struct ina_message message;
	u64 *ring;

	if (flow->state != INA_STATE_OPEN || index == message_count ||
	    index - flow->messages_taken == 2)
		return false;
	message = messages[index];
	message.offset = index % 2 * JOB_RING_BYTES / 2;
	ring = (u64 *)(memories[rank]->ring + message.offset);
	for (u32 i = 0; i < message.bytes / 8; i++)
		ring[i] = words_of(rank, index, i);
	return !ina_host_post(&job.host[rank], &message, job.now);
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
		enqueue(rank, to.ip[3] >> 8, &packet, size);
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

void job_post(const struct ina_message *message)
{
	if (message_count < MESSAGES_MAX)
		messages[message_count++] = *message;
	for (u32 rank = 0; rank < job.hosts; rank++)
		job_run(rank);
}

void job_deliver(const struct datagram *datagram, bool ce)
{
	struct ina_addr from = job_addr(datagram->from);
	u32 to = datagram->to, size = datagram->size;
	struct ina_packet packet;

	memcpy(&packet, &datagram->packet, size);
	ASAN_POISON_MEMORY_REGION((u8 *)&packet + size, sizeof(packet) - size);
	switch_sender = datagram->from;
	if (to == JOB_SWITCH)
		ina_switch_input(&sw, &packet, size, ce, job.now);
	else
		ina_host_input(&job.host[to], &packet, size, &from, ce,
			       job.now);
	ASAN_UNPOISON_MEMORY_REGION(&packet, sizeof(packet));
	if (to != JOB_SWITCH)
		job_run(to);
}

static struct ina_switch_job *find(struct ina_switch *unused, u64 token)
{
	return token == TOKEN ? &table : NULL;
}

static void forward(struct ina_switch *unused, struct ina_switch_job *of,
		    int neighbour, const struct ina_packet *packet, u32 size)
{
	enqueue(JOB_SWITCH,
		neighbour == INA_SENDER ? switch_sender : (u32)neighbour,
		packet, size);
}

static void start_switch(void)
{
	memset(&sw, 0, sizeof(sw));
	memset(&table, 0, sizeof(table));
	memset(slots, 0, sizeof(slots));
	memset(traces, 0, sizeof(traces));
	sw.slot = slots;
	sw.trace = traces;
	sw.slots = SLOTS;
	sw.traces_per_slot = 2;
	sw.find = find;
	sw.send = forward;
	for (u32 rank = 0; rank < job.hosts; rank++)
		ina_switch_add_neighbour(
			&table, &(struct ina_ranks){ { 1ULL << rank } });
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
	host->hs.job.dedicated = how & 1 && job.size > 1;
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
	u32 how = take(input, 1);

	job.size = sizes[take(input, 1) % 8];
	job.hosts = ina_min(job.size, JOB_HOSTS_MAX);
	job.forged = false;
	job.now = 1000 * INA_MS;
	job.head = job.tail = 0;
	message_count = 0;
	window = 1 << how / 16;
	start_switch();
	for (u32 rank = 0; rank < job.hosts; rank++)
		connect_host(rank, how);
	for (u32 rank = 0; rank < job.hosts; rank++)
		job_run(rank);
}
