// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A running job whose flows are overwritten under their owners, as whoever
 * shares a flow's memory can. No value may make the core leave that memory,
 * divide by zero, loop for ever, or send with another token.
 */
#include "job.h"
#include "messages.h"
#include "overwrite.h"
#include "owner.h"

#define STEPS_MAX 48
#define DELIVERIES_MAX 400
#define MESSAGES_MAX 8

/* As in the module: messages lie in the ring, and their words are not checked. */
static struct ina_message messages[MESSAGES_MAX];
static u32 message_count, posted[JOB_HOSTS_MAX], deliveries;

void messages_add(const struct posting *posting)
{
	if (message_count < MESSAGES_MAX)
		messages[message_count++] = posting->message;
}

void messages_take(u32 rank)
{
	struct ina_flow *flow = &job.host[rank].memory->flow;
	struct ina_message result;

	flow->messages_taken += ina_sender_result(flow, &result);
}

bool messages_post_next(u32 rank)
{
	struct ina_host *host = &job.host[rank];
	struct ina_message message = messages[posted[rank] % MESSAGES_MAX];

	if (posted[rank] == message_count || job.late >> rank & 1 ||
	    ina_host_state(host) != INA_STATE_OPEN)
		return false;
	message.offset = posted[rank]++ % 2 * (JOB_RING_BYTES - message.bytes) &
			 -INA_RING_ALIGN;
	memset(host->memory->ring + message.offset, 0x3c, message.bytes);
	return !ina_host_post(host, &message, NULL, job.now);
}

void messages_forget(void)
{
	message_count = 0;
	memset(posted, 0, sizeof(posted));
}

/* The lowest two bits of the input's byte lose so many datagrams first. */
static void deliver(struct input *input)
{
	u32 how = take(input, 1);

	job.head += ina_min(how % 4, job.tail - job.head);
	for (u32 i = how / 4;
	     i && job.head != job.tail && !overwrite_exhausted() &&
	     deliveries++ < DELIVERIES_MAX;
	     i--)
		job_deliver(&job.queue[job.head++ % JOB_QUEUE], false);
}

static void wait(struct input *input)
{
	job.now += INA_US << take(input, 1) % 23;
	job_run_all();
}

/* Rank 0 then measures the endpoints, and moves load among them. */
static void spread(struct input *input)
{
	const struct ina_addr endpoint = job_addr(JOB_SWITCH);
	const u32 capacity = 20 * take(input, 1);

	for (u32 rank = 0; rank < job.hosts; rank++)
		if (job.host[rank].memory)
			ina_host_spread(&job.host[rank], &endpoint, &capacity,
					1);
	job_run_all();
}

/* There is no XDP here, so every test of a fast path fails. */
static void offer_fast_path(struct input *input)
{
	u32 rank = job_take_host(input);

	if (job.host[rank].memory)
		ina_fast_start(&job.host[rank].memory->flow);
	job_run(rank);
}

static void print_port(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	snprintf(text, INA_ADDR_TEXT, "%u", addr->port);
}

static void inspect(struct input *input)
{
	struct ina_spread_info shares;
	char text[INA_ERROR_BYTES];
	struct ina_info info;

	for (u32 rank = 0; rank < job.hosts; rank++) {
		ina_host_info(&job.host[rank], &info);
		ina_host_spread_info(&job.host[rank], &shares);
		ina_host_explain(&job.host[rank], print_port, text);
		MUST(info.endpoints <= INA_ENDPOINTS_MAX);
		MUST_EXPLAIN(text);
	}
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 'x', overwrite_begin },
		{ 'd', deliver },
		{ 't', wait },
		{ 'i', inspect },
		{ 'e', spread },
		{ 'f', offer_fast_path },
		{ 'p', owner_post },
		{ 'w', owner_route },
		{ 's', owner_share },
		{ 'c', owner_close },
		{ 'b', owner_size_blocks },
		{ 'g', owner_plan_groups },
		{ 'h', owner_hold_back },
		{},
	};
	bool quick;

	deliveries = 0;
	job_start(input);
	for (u32 i = 0; i < STEPS_MAX && !overwrite_exhausted(); i++)
		take_steps(input, steps, 1);
	quick = !overwrite_exhausted();
	inspect(input);
	overwrite_end();
	job_end();
	return quick;
}
