// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Packets into a switch endpoint with two jobs and few slots. A contribution's
 * words follow from the ranks that it names, so whatever leaves shows whether a
 * rank was counted twice, left out, or taken from another fragment or job.
 */
#include <core/endpoint.h>
#include <sanitizer/asan_interface.h>

#include "fuzz.h"

#define JOBS 2
#define SLOTS_MAX 4
#define TRACES_PER_SLOT 2
#define TOKEN 0x1122334455667700
#define STEPS_MAX 200

static struct ina_switch sw;
static struct ina_switch_job jobs[JOBS];
static struct memory {
	struct ina_slot slot[SLOTS_MAX];
	struct ina_trace trace[SLOTS_MAX * TRACES_PER_SLOT];
} memory;
static struct ina_packet last;
static u32 last_len, sent;
static u64 now;

/* All 16-bit parts are alike and no sum carries, so the width does not matter. */
static u64 words_of(const struct ina_hdr *hdr)
{
	u32 op = INA_SHAPE_OP(hdr->shape);
	u64 word = op == INA_WORD_MIN ? 127 : 0;
	struct ina_ranks left = hdr->ranks;

	while (!ina_ranks_empty(&left)) {
		u64 own = 1 + (ina_ranks_pop(&left) * 37 + hdr->seq * 11ULL +
			       hdr->token % 251 + hdr->tag % 251) %
				      127;

		word = op == INA_WORD_SUM ? word + own :
		       op == INA_WORD_MIN ? ina_min(word, own) :
		       op == INA_WORD_MAX ? ina_max(word, own) :
					    word | own;
	}
	return word * 0x0001000100010001;
}

static struct ina_switch_job *find(struct ina_switch *unused, u64 token)
{
	return token - TOKEN < JOBS ? &jobs[token - TOKEN] : NULL;
}

static void check_sent(struct ina_switch *unused, struct ina_switch_job *job,
		       int neighbour, const struct ina_packet *packet, u32 size)
{
	u32 len = size - sizeof(packet->hdr);
	u64 words = words_of(&packet->hdr);

	sent++;
	MUST(ina_packet_intact(packet, size) && len <= last_len);
	MUST(job == find(&sw, packet->hdr.token));
	MUST(neighbour == INA_SENDER || (u32)neighbour < job->neighbours);
	if (packet->hdr.type == INA_PKT_CONTRIBUTION)
		for (u32 i = 0; i < len / sizeof(u64); i++)
			MUST(packet->payload[i] == words);
}

static void check_tenants(void)
{
	u32 held[JOBS] = {};

	for (u32 i = 0; i < sw.slots; i++)
		if (memory.slot[i].hdr.type)
			held[memory.slot[i].hdr.token - TOKEN]++;
	for (u32 i = 0; i < JOBS; i++)
		MUST(sw.tenants.of[i].held == held[i]);
}

static void feed(struct ina_packet *packet, u32 size, bool ce)
{
	ASAN_POISON_MEMORY_REGION((u8 *)packet + size, sizeof(*packet) - size);
	sent = 0;
	ina_switch_input(&sw, packet, size, ce, now);
	ASAN_UNPOISON_MEMORY_REGION(packet, sizeof(*packet));
	check_tenants();
}

static void feed_in_vain(struct ina_packet *packet, u32 size)
{
	static struct memory before;

	before = memory;
	feed(packet, size, false);
	MUST(!sent && !memcmp(&before, &memory, sizeof(before)));
}

static void feed_last(bool ce)
{
	u64 words = words_of(&last.hdr);
	struct ina_packet packet;

	packet.hdr = last.hdr;
	for (u32 i = 0; i < last_len / sizeof(u64); i++)
		packet.payload[i] = words;
	if (find(&sw, packet.hdr.token))
		feed(&packet, ina_packet_seal(&packet, last_len), ce);
	else
		feed_in_vain(&packet, ina_packet_seal(&packet, last_len));
}

/* Eight ranks, two in each word of the set. */
static struct ina_ranks take_ranks(struct input *input)
{
	struct ina_ranks ranks;
	u32 bits = take(input, 1);

	ina_for_each_word(i)
		ranks.word[i] = bits >> 2 * i & 3;
	return ranks;
}

static u8 take_rank(struct input *input)
{
	u32 bit = take(input, 1) % 8;

	return bit / 2 * 64 + bit % 2;
}

static void make_packet(struct input *input)
{
	u32 how = take(input, 1);

	last.hdr = (struct ina_hdr){ .type = INA_PKT_CONTRIBUTION + how % 8,
				     .token = TOKEN + how / 8 % JOBS };
	last.hdr.flags = take(input, 1);
	last.hdr.seq = take(input, 1);
	last.hdr.reducer = take_rank(input);
	last.hdr.rank = take_rank(input);
	last.hdr.ranks = take_ranks(input);
	last_len = how / 16 % 4 * INA_GRANULE;
	feed_last(how & 128);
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
	u32 size = ina_packet_seal(&packet, last_len);

	take_patch(input, &packet, size);
	size = (size + take(input, 2)) % (sizeof(packet) + 1);
	if (!ina_packet_intact(&packet, size))
		feed_in_vain(&packet, size);
}

static void pass_time(struct input *input)
{
	now += 1ULL << take(input, 1) % 32;
}

static void add_plan(struct ina_switch_job *job, struct input *input)
{
	job->planned = true;
	job->unserved = take_ranks(input);
	for (u32 i = 0; i < 4; i++) {
		struct ina_branch *branch = &job->branch[take_rank(input)];

		branch->merged = take_ranks(input);
		branch->copies.word[0] = take(input, 1);
	}
}

/* As inad does when leases come and go, it leaves the slots alone. */
static void make_job(struct input *input)
{
	u32 how = take(input, 1);
	struct ina_switch_job *job = &jobs[how % JOBS];

	memset(job, 0, sizeof(*job));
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
		add_plan(job, input);
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 'p', make_packet },	{ 'r', change_ranks },
		{ 'h', change_header }, { 'l', change_length },
		{ 'd', feed_damaged },	{ 't', pass_time },
		{ 'j', make_job },	{},
	};

	memset(&sw, 0, sizeof(sw));
	memset(&memory, 0, sizeof(memory));
	memset(jobs, 0, sizeof(jobs));
	memset(&last.hdr, 0, sizeof(last.hdr));
	sw.slot = memory.slot;
	sw.trace = memory.trace;
	sw.slots = 1 + take(input, 1) % SLOTS_MAX;
	sw.traces_per_slot = TRACES_PER_SLOT;
	sw.find = find;
	sw.send = check_sent;
	last_len = 0;
	now = INA_MS;
	take_steps(input, steps, STEPS_MAX);
	return true;
}
