// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "endpoint.h"
#include "job.h"
#include "messages.h"

#define TOKEN 0x1122334455667788
#define SLOTS 2
#define HELD_MAX 4
/* More than this at one moment, with no packet coming in, is a loop. */
#define OUTPUT_MAX 20000
/*
 * An overwritten flow may have output for ever, so each turn of its owner is
 * bounded.
 */
#define OUTPUT_BUDGET 16

struct fuzzed_job job;

static struct ina_memory *memories[JOB_HOSTS_MAX];
static u32 window, switch_sender;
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

/* Each buffer that is in use belongs to one entry. */
static void check_stage(struct ina_flow *flow)
{
	u32 staged = 0;

	MUST(flow->stage.used <= flow->stage.size);
	for (u32 i = 0; i < 2 * flow->params.window; i++)
		staged += ina_entry(flow, i)->staged;
	MUST(staged == flow->stage.used);
}

static void check_flow(const struct ina_flow *flow)
{
	MUST(flow->next - flow->una <= flow->posted - flow->una);
	MUST(flow->next - flow->una <= flow->params.window);
	MUST(flow->on_link <= flow->next - flow->una);
	MUST(flow->may_slot <= flow->next - flow->una);
	MUST(flow->messages_done <= flow->messages_posted);
	MUST(ina_queue_len(&flow->replies) <= INA_QUEUE_MAX);
}

static void start_flow(u32 rank)
{
	struct ina_host *host = &job.host[rank];
	struct ina_memory *memory = memories[rank];

	MUST(ina_params_valid(&host->hs.params, job.size));
	memset(&memory->flow, 0, sizeof(memory->flow));
	/* A small window brings the reuse of entries within reach. */
	host->hs.params.window = ina_min(host->hs.params.window, window);
	ina_host_start(host, memory, JOB_RING_BYTES, job.now);
	if (job.partner >= 0)
		ina_host_label(host,
			       &(struct ina_labels){
				       { rank == 2 || (int)rank == job.partner ?
						 1 :
						 2 } });
}

static void send_all(u32 rank)
{
	struct ina_host *host = &job.host[rank];
	struct ina_packet packet;
	struct ina_addr to;

	for (u32 count = 0;; count++) {
		u32 most = ina_host_output_max(host);
		u32 size, copies = 0;

		ASAN_POISON_MEMORY_REGION((u8 *)&packet + most,
					  sizeof(packet) - most);
		size = ina_host_output(host, &packet, &to, job.now);
		ASAN_UNPOISON_MEMORY_REGION(&packet, sizeof(packet));
		if (!size || (job.overwritten && count == OUTPUT_BUDGET))
			return;
		MUST(size <= most && count < OUTPUT_MAX);
		MUST(packet.hdr.token == host->hs.params.token ||
		     ina_is_handshake(packet.hdr.type) ||
		     packet.hdr.type == INA_PKT_VERSION);
		do
			enqueue(rank, to.ip[3] >> 8, &packet, size);
		while (host->batches && ++copies < INA_RANKS_MAX &&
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
	messages_take(rank);
	while (messages_post_next(rank))
		send_all(rank);
	if (!job.overwritten)
		check_flow(&host->memory->flow);
}

void job_run_all(void)
{
	for (u32 rank = 0; rank < job.hosts; rank++)
		job_run(rank);
}

void job_end(void)
{
	for (u32 rank = 0; rank < job.hosts; rank++)
		if (job.host[rank].memory && !job.overwritten)
			check_stage(&job.host[rank].memory->flow);
	messages_forget();
}

u32 job_take_host(struct input *input)
{
	return take(input, 1) % job.hosts;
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
			&served.tables,
			&(struct ina_ranks){ { 1ULL << rank } });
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
	tune.timeout_ms = JOB_TIMEOUT_MS;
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
	job.partner = (int)(ranks / 8 % 4 % 3) - 1;
	job.hosts = ina_min(job.size, JOB_HOSTS_MAX);
	job.forged = false;
	job.closed = false;
	job.overwritten = false;
	job.late = 0;
	job.now = JOB_START;
	job.head = job.tail = 0;
	window = 1 << how / 16;
	job_start_switch();
	for (u32 rank = 0; rank < job.hosts; rank++)
		connect_host(rank, how);
	for (u32 rank = 0; rank < job.hosts; rank++) {
		job.host[rank].batches = ranks & 32;
		job_run(rank);
	}
}
