// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <tools/sim/net/random.h>

#include "integers.h"
#include "messages.h"

static u64 message_mix(const struct sim *sim, u32 node, u32 index)
{
	u64 job = node / sim->scenario.ranks;

	return sim_mix(sim_mix(sim->scenario.seed) + (job << 32) + index);
}

u64 sim_message_seed(const struct sim *sim, u32 node, u32 index)
{
	return sim_seed_with_zeros(&sim->scenario,
				   message_mix(sim, node, index));
}

static void pick_kind(const struct sim_scenario *scenario, u64 seed,
		      struct ina_message *message)
{
	u32 kinds = scenario->kinds ?: 1;

	for (u32 skip = seed % __builtin_popcount(kinds); skip; skip--)
		kinds &= kinds - 1;
	message->kind = __builtin_ctz(kinds);
	if (message->kind == INA_KIND_BROADCAST ||
	    message->kind == INA_KIND_REDUCE)
		message->root = (seed >> 32) % sim_senders(scenario);
	else if (message->kind != INA_KIND_ALLREDUCE)
		message->bytes -= message->bytes %
				  (sim_senders(scenario) * INA_BLOCK_ALIGN);
}

static void pick_floats(const struct sim_scenario *scenario, u64 seed,
			struct ina_message *message)
{
	if (seed % 1024 >= scenario->float_share * 1024)
		return;
	message->type = message->width == 2 && seed >> 10 & 1 ?
				INA_WORD_BFLOAT :
				INA_WORD_FLOAT;
	if (message->op == INA_WORD_OR ||
	    (message->op == INA_WORD_SUM && !((seed >> 11) % 4)))
		message->op = INA_WORD_MEAN;
}

struct ina_message sim_message(const struct sim *sim, u32 node, u32 index)
{
	const struct sim_scenario *scenario = &sim->scenario;
	u32 choices = scenario->most_bytes - scenario->least_bytes + 1;
	u64 seed = message_mix(sim, node, index);
	struct ina_message message = {
		.tag = index,
		.offset =
			index % scenario->in_flight * sim_span_bytes(scenario),
		.bytes = scenario->least_bytes + (seed >> 32) % choices,
		/* Mostly sums: only they show a word that was counted twice. */
		.op = seed % 8 < 4 ? seed % 8 : INA_WORD_SUM,
		.width = 2 << (seed >> 8) % 3,
		.priority = seed >> 16,
	};

	message.bytes -= message.bytes % message.width;
	pick_kind(scenario, sim_mix(seed), &message);
	pick_floats(scenario, sim_mix(~seed), &message);
	if (scenario->edit)
		scenario->edit(scenario->context, node, index, &message);
	return message;
}
