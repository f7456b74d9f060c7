// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Packets into a switch endpoint with two jobs, few slots and little room. */
#include "endpoint.h"
#include "sums.h"

#define JOBS ENDPOINT_TENANTS
#define TOKEN 0x1122334455667700
#define STEPS_MAX 200

static struct ina_served_job jobs[JOBS];
static struct groups groups[JOBS];
static struct ina_layout layouts[JOBS];
static struct ina_packet last;
static u32 last_len, sent;
/* From one pair of ranks to the next: 2, or 64 to reach each word of a set. */
static u32 stride;
static u64 now;

struct ina_served_job *endpoint_find(u64 token)
{
	return token - TOKEN < JOBS ? &jobs[token - TOKEN] : NULL;
}

static union granule granule_of(const struct ina_hdr *hdr)
{
	return sums_granule(&groups[hdr->token % JOBS], hdr);
}

void endpoint_sent(struct ina_served_job *job, int neighbour,
		   const struct ina_packet *packet, u32 size)
{
	u32 len = size - sizeof(packet->hdr);
	union granule granule = granule_of(&packet->hdr);

	sent++;
	MUST(job == endpoint_find(packet->hdr.token));
	MUST(neighbour == INA_SENDER ? len <= last_len :
				       (u32)neighbour < job->tables.neighbours);
	if (packet->hdr.type == INA_PKT_CONTRIBUTION && !len)
		MUST(!granule.word[0]);
	if (packet->hdr.type == INA_PKT_LAYOUT)
		MUST(!memcmp(packet->payload, &layouts[job - jobs], len));
	else
		for (u32 i = 0; i < len / sizeof(u64); i++)
			MUST(packet->payload[i] == granule.word[i % INA_QUADS]);
}

static void feed(struct ina_packet *packet, u32 size, bool ce)
{
	sent = 0;
	endpoint_input(packet, size, ce, now);
}

/* A switch without room first flushes old slots, so a probe has it do that. */
static void feed_in_vain(struct ina_packet *packet, u32 size)
{
	static struct endpoint_tables before;
	struct ina_packet first = { .hdr.type = INA_PKT_PROBE };

	feed(&first, ina_packet_set_check(&first, 0), false);
	memcpy(&before, &endpoint_tables, sizeof(before));
	feed(packet, size, false);
	MUST(!sent && unchanged(&before, &endpoint_tables, sizeof(before)));
}

static void feed_last(bool ce)
{
	union granule granule = granule_of(&last.hdr);
	struct ina_packet packet;

	if (last.hdr.type == INA_PKT_CONTRIBUTION && !last_len &&
	    granule.word[0])
		last_len = INA_GRANULE;
	packet.hdr = last.hdr;
	for (u32 i = 0; i < last_len / sizeof(u64); i++)
		packet.payload[i] = granule.word[i % INA_QUADS];
	if (endpoint_find(packet.hdr.token))
		feed(&packet, ina_packet_set_check(&packet, last_len), ce);
	else
		feed_in_vain(&packet, ina_packet_set_check(&packet, last_len));
}

static u8 rank_of(u32 bit)
{
	return bit / 2 * stride + bit % 2;
}

static struct ina_ranks take_ranks(struct input *input)
{
	struct ina_ranks ranks = {};

	for (u32 bits = take(input, 1); bits; bits &= bits - 1)
		ina_ranks_add(&ranks, rank_of(__builtin_ctz(bits)));
	return ranks;
}

static u8 take_rank(struct input *input)
{
	return rank_of(take(input, 1) % 8);
}

static void make_packet(struct input *input)
{
	u32 how = take(input, 1);

	last.hdr = (struct ina_hdr){ .type = INA_PKT_CONTRIBUTION + how % 8,
				     .token = TOKEN + how / 8 % JOBS };
	if (how & 64)
		last.hdr.desc = INA_DESC(0, INA_WORD_SUM, 4) | INA_DESC_FLOAT;
	last.hdr.flags = take(input, 1);
	last.hdr.seq = take(input, 1);
	last.hdr.reducer = take_rank(input);
	last.hdr.rank = take_rank(input);
	last.hdr.ranks = take_ranks(input);
	last_len = how / 16 % 4 * INA_GRANULE;
	feed_last(how & 128);
}

/* The job's layout, a damaged one, or a request for it. */
static void feed_layout(struct input *input)
{
	u32 how = take(input, 1), job = how % JOBS;
	struct ina_packet packet = { .hdr = { .type = INA_PKT_LAYOUT,
					      .token = TOKEN + job,
					      .desc = groups[job].ranks },
				     .layout = layouts[job] };

	take_patch(input, &packet.layout, SUMS_RANKS_MAX);
	if (ina_layout_valid(&packet.layout, groups[job].ranks))
		packet.layout = layouts[job];
	feed(&packet,
	     ina_packet_set_check(&packet, how & 2 ? 0 : sizeof(packet.layout)),
	     false);
}

static void change_ranks(struct input *input)
{
	last.hdr.ranks = take_ranks(input);
	feed_last(false);
}

static void change_header(struct input *input)
{
	take_patch(input, &last.hdr, sizeof(last.hdr));
	feed_last(false);
}

static void change_length(struct input *input)
{
	last_len = take(input, 1) % (INA_PAYLOAD_MAX / INA_GRANULE + 1) *
		   INA_GRANULE;
	feed_last(false);
}

static void feed_damaged(struct input *input)
{
	struct ina_packet packet = { .hdr = last.hdr };
	u32 size = ina_packet_set_check(&packet, last_len);

	take_patch(input, &packet, size);
	size = (size + take(input, 2)) % (sizeof(packet) + 1);
	if (!ina_packet_intact(&packet, size))
		feed_in_vain(&packet, size);
}

static void pass_time(struct input *input)
{
	now += 1ULL << take(input, 1) % 32;
}

static void add_plan(struct ina_served_job *job, struct input *input)
{
	job->tables.planned = true;
	job->tables.unserved = take_ranks(input);
	for (u32 i = 0; i < 4; i++) {
		u8 reducer = take_rank(input);
		struct ina_branch *branch = &job->tables.branch[reducer];

		branch->merged = take_ranks(input);
		branch->copies.word[0] = take(input, 1);
		job->planned[reducer] =
			sums_is_group(&groups[job - jobs], &branch->merged) ?
				&layouts[job - jobs] :
				NULL;
	}
}

/* As inad does when leases come and go, it keeps the slots and the layout. */
static void make_job(struct input *input)
{
	u32 how = take(input, 1);
	struct ina_served_job *served = &jobs[how % JOBS];
	struct ina_switch_job *job = &served->tables;

	memset(job, 0, sizeof(*job));
	memset(served->planned, 0, sizeof(served->planned));
	job->tenant = how % JOBS;
	job->plain = how >> 1 & 1;
	job->own_slots = how >> 2 & 1;
	job->ps_per_byte = how & 8 ? 80000000 : 0;
	job->tenancy.quota = how >> 4 & 3;
	job->tenancy.weight = take(input, 1);
	job->tenancy.priority_max = take(input, 1);
	job->dedicated = take_ranks(input);
	for (u32 i = take(input, 1) % 9; i; i--) {
		struct ina_ranks ranks = take_ranks(input);

		ina_switch_add_neighbour(job, &ranks);
	}
	if (how & 64)
		add_plan(served, input);
	served->ranks = groups[how % JOBS].ranks;
	served->parent = how >> 6 == 2 ? job->neighbours : 0;
	ina_served_refresh(served);
}

/* Each rank is in up to two groups. Ranks that lie apart send no floats. */
static void take_groups(struct input *input, u32 job)
{
	struct groups *made = &groups[job];
	u32 ranks = 2 + take(input, 1) % (SUMS_RANKS_MAX - 1);
	u32 labels = take(input, 4);

	*made = (struct groups){ .ranks = stride == 2 ? ranks : 0 };
	for (u32 rank = 0; rank < made->ranks; rank++, labels >>= 4)
		made->labels[rank] =
			(struct ina_labels){ { labels & 3, labels >> 2 & 3 } };
	ina_layout_make(&layouts[job], made->labels, made->ranks);
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 'p', make_packet },
		{ 'r', change_ranks },
		{ 'h', change_header },
		{ 'l', change_length },
		{ 'd', feed_damaged },
		{ 't', pass_time },
		{ 'j', make_job },
		{ 'y', feed_layout },
		{},
	};
	u32 how = take(input, 1);

	memset(jobs, 0, sizeof(jobs));
	memset(&last.hdr, 0, sizeof(last.hdr));
	stride = how & 4 ? 64 : 2;
	endpoint_start(1 + how % ENDPOINT_SLOTS_MAX, how / 8);
	for (u32 job = 0; job < JOBS; job++)
		take_groups(input, job);
	last_len = 0;
	now = INA_MS;
	take_steps(input, steps, STEPS_MAX);
	return true;
}
