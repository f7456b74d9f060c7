// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Joins into inad: new ones, its own, and forgeries of any that went by. */
#include <inad/joins/join.h>
#include <inad/net/netns.h>
#include <inad/switch/job.h>

#include "inad.h"

#define KEPT 32
#define SESSIONS 4

static struct heard {
	struct join_message message;
	struct ina_addr to;
} kept[KEPT];
static u32 heard, passed;
static u64 challenges[SESSIONS], counter;

static void keep(const struct join_message *message, const struct ina_addr *to)
{
	kept[heard++ % KEPT] = (struct heard){ *message, *to };
}

void inad_hear_join(const struct mock_message *mock_message)
{
	struct join_message message;

	MUST(mock_message->size == sizeof(message));
	memcpy(&message, mock_message->data, sizeof(message));
	MUST(join_authentic(&message, config.key) ==
	     (message.type != JOIN_WRONG_KEY));
	if (message.type == JOIN_CHALLENGE && message.session < SESSIONS)
		challenges[message.session] = message.challenge;
	keep(&message, &mock_message->to);
}

void inad_forget_joins(void)
{
	memset(kept, 0, sizeof(kept));
	memset(challenges, 0, sizeof(challenges));
	heard = passed = 0;
	counter = 0;
}

static void send_join(const struct join_message *message, size_t size,
		      const struct ina_addr *from)
{
	struct mock_message mock_message = {
		message, size, *from,
		.to = inad_addr(ina_addr_is_v4(from) ? 1 : 129, 0)
	};

	mock_message.from.port = htons(config_port(INA_PORT_JOIN));
	inad_tell(own_netns->joins.fd, &mock_message);
}

static void check_jobs(void)
{
	const struct job *job;
	struct ina_ranks all;

	LIST_FOREACH(job, &jobs, link) {
		const struct ina_switch_job *table = &job->fast.job;
		struct ina_ranks seen = {};

		ina_ranks_fill(&all, job->size);
		MUST(ina_ranks_within(&table->members, &all));
		MUST(table->neighbours <= INA_RANKS_MAX);
		MUST(table->tenant < INA_TENANTS_MAX);
		MUST(table->tenancy.weight <= INA_WEIGHT_MAX);
		for (u32 i = 0; !table->planned && i < table->neighbours; i++) {
			MUST(!ina_ranks_overlap(&seen, &table->behind[i]));
			ina_ranks_join(&seen, &table->behind[i]);
		}
	}
}

/* From a holder of the key, which answers the challenge. */
void inad_join(struct input *input)
{
	u32 how = take(input, 1);
	struct join_message join = { .type = JOIN_JOIN + how / 128,
				     .height = how / 64 % 2,
				     .job = how % 4,
				     .token = how % 4,
				     .session = how / 4 % SESSIONS,
				     .plan = how / 16 % 4 };

	join.addr = inad_addr(take(input, 1), 23500);
	join.size = take(input, 1) + 1;
	join.ranks.word[0] = take(input, 1);
	take_patch(input, &join, offsetof(struct join_message, code));
	for (u32 tries = 0; tries < 2; tries++) {
		join.challenge = challenges[join.session % SESSIONS];
		join.counter = ++counter;
		join_seal(&join, config.key);
		send_join(&join, sizeof(join), &join.addr);
		if (join.challenge == challenges[join.session % SESSIONS])
			break;
	}
	keep(&join, &join.addr);
	check_jobs();
}

/* What another switch would say: first a challenge, then that it agrees. */
static void answer_join(struct join_message message,
			const struct ina_addr *from)
{
	message.type = message.challenge ? JOIN_ANSWER : JOIN_CHALLENGE;
	message.challenge = 1;
	message.serial = ++counter;
	message.jobs = 1;
	message.ranks.word[0] = ~message.ranks.word[0];
	join_seal(&message, config.key);
	send_join(&message, sizeof(message), from);
	if (message.type == JOIN_ANSWER)
		keep(&message, from);
}

void inad_pass_joins(struct input *input)
{
	const struct ina_addr self = inad_addr(1, 0);

	passed = ina_max(passed, heard - ina_min(heard, KEPT));
	for (u32 i = take(input, 1) % KEPT; i && passed < heard; i--) {
		struct heard next = kept[passed++ % KEPT];

		if (ina_ip_equal(&next.to, &self))
			send_join(&next.message, sizeof(next.message), &self);
		else if (next.message.type == JOIN_JOIN)
			answer_join(next.message, &next.to);
	}
	check_jobs();
}

/* A changed copy of an earlier join. Without the key it must not get or end a lease. */
void inad_forge_join(struct input *input)
{
	struct heard old = kept[(heard - 1 - take(input, 1)) % KEPT];
	struct join_message *message = &old.message;
	struct join_counters before = join_count;
	u32 how = take(input, 1);

	take_patch(input, message, sizeof(*message));
	if (how & 1)
		join_seal(message, config.key);
	else if (how & 2)
		message->code[0]++;
	send_join(message, sizeof(*message) - (how & 4 ? how / 8 : 0),
		  how & 8 ? &old.to : &message->addr);
	if (!join_authentic(message, config.key))
		MUST(join_count.accepted == before.accepted &&
		     join_count.left == before.left);
	check_jobs();
}

/* Sends a data packet to the switch port, to exercise the tables that joins have made. */
void inad_send_packet(struct input *input)
{
	u32 how = take(input, 1);
	struct ina_packet packet = { .hdr.type =
					     INA_PKT_CONTRIBUTION + how / 4 % 8,
				     .hdr.token = how % 4 };
	struct mock_message mock_message = { &packet,
					     .from = inad_addr(3, 23500),
					     .to = inad_addr(1, 0) };

	if (how & 64)
		packet.hdr.desc = INA_DESC(32, INA_WORD_SUM, 4) |
				  INA_DESC_FLOAT;
	packet.hdr.reducer = take(input, 1);
	packet.hdr.rank = take(input, 1);
	packet.hdr.ranks.word[0] = take(input, 1);
	mock_message.size =
		ina_packet_set_check(&packet, how / 128 * INA_GRANULE);
	/* The layout of a job without groups, whose size is in the place of a rank. */
	if (how & 32) {
		static const struct ina_labels none[INA_RANKS_MAX];

		packet.hdr.type = INA_PKT_LAYOUT;
		packet.hdr.desc = packet.hdr.rank % 8;
		ina_layout_make(&packet.layout, none, packet.hdr.desc);
		mock_message.size =
			ina_packet_set_check(&packet, sizeof(packet.layout));
	}
	inad_tell(mock_bound(SOCK_DGRAM, config_port(INA_PORT_SWITCH)),
		  &mock_message);
}
