// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "job.h"
#include "messages.h"
#include "owner.h"

void owner_post(struct input *input)
{
	u32 how = take(input, 1), words = take(input, 1);
	struct posting posting = {
		.message = { .kind = how % 8 % 5,
			     .op = how / 8 % 4,
			     .width = 2 << how / 32 % 3,
			     .type = words % 4 % 3,
			     .bytes = take(input, 1) % 86 * 192 },
		.following = words / 32 * 1000,
	};
	struct ina_message *message = &posting.message;

	if (message->type && message->op == INA_WORD_OR)
		message->op = INA_WORD_MEAN;
	if (message->type == INA_WORD_BFLOAT)
		message->width = 2;
	if (!ina_kind_in_blocks(message->kind)) {
		posting.place = words / 4 % 4 % 3;
		/* Its last fragment then needs padding. */
		message->bytes += words & 16 ? 8 : 0;
	}
	if (ina_kind_rooted(message->kind))
		message->root = job_take_host(input);
	messages_add(&posting);
	job_run_all();
}

static void take_table(struct input *input, u8 *table, u32 end)
{
	u32 pattern = take(input, 1);

	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		table[i] = (pattern >> i % 4 * 2 & 3) % end;
}

/* Each of the two endpoints is the one switch. */
void owner_route(struct input *input)
{
	const struct ina_addr endpoints[] = { job_addr(JOB_SWITCH),
					      job_addr(JOB_SWITCH) };
	u32 how = take(input, 1);
	u8 ways[INA_COLUMNS_MAX];

	take_table(input, ways, 3);
	for (u32 rank = 0; rank < job.hosts; rank++) {
		struct ina_host *host = &job.host[rank];

		if (!host->memory || how >> rank & 1)
			continue;
		ina_host_route(host, endpoints, how / 32 % 3, ways, how & 8);
		if (how & 16)
			ina_route_set_back(&host->memory->flow, ways);
		job_run(rank);
	}
}

void owner_share(struct input *input)
{
	u8 reducers[INA_COLUMNS_MAX];

	take_table(input, reducers, job.hosts);
	if (job.host->memory)
		ina_host_share(job.host, reducers);
	job_run(0);
}

/* Rank 0 announces these, as it does when it has measured another rate. */
void owner_size_blocks(struct input *input)
{
	u32 how = take(input, 1);

	if (!job.host->memory || job.dedicated)
		return;
	job.host->memory->flow.shares.wanted_blocks =
		(struct ina_blocks){ 1 + how % 16, how / 128, how / 64 % 2 };
	job.host->tick_due = true;
	job_run(0);
}

/* A plan with the job's own groups comes or goes, at some of the hosts. */
void owner_plan_groups(struct input *input)
{
	u32 how = take(input, 1);

	for (u32 rank = 0; rank < job.hosts; rank++) {
		struct ina_host *host = &job.host[rank];

		if (!host->has_layout)
			continue;
		ina_host_group(host, how >> rank & 1 ? &host->layout : NULL);
		job_run(rank);
	}
}

void owner_close(struct input *input)
{
	u32 rank = job_take_host(input);

	job.closed = true;
	ina_host_close(&job.host[rank], job.now);
	job_run(rank);
}

void owner_hold_back(struct input *input)
{
	job.late = take(input, 1);
	job_run_all();
}
