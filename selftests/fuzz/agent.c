// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <lib/transport/udp/agent.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent.h"

#define MESSAGES_MAX 16
#define RANKS 4

void agent_say(struct input *input, int fd)
{
	union {
		u32 type;
		struct ina_agent_grant grant;
		struct ina_agent_routes routes;
		struct ina_agent_tune tune;
	} message;
	u32 how = take(input, 1);
	struct mock_message mock_message = { &message,
					     .size = sizeof(message) };

	memset(&message, how & 64 ? take(input, 1) : 0, sizeof(message));
	message.type = how % 8;
	if (message.type == INA_AGENT_GRANT)
		message.grant.version = INA_AGENT_VERSION;
	if (message.type == INA_AGENT_TUNE && how & 8) {
		take_text(input, message.tune.name, sizeof(message.tune.name));
		take_text(input, message.tune.value,
			  sizeof(message.tune.value));
	}
	take_patch(input, &message, sizeof(message));
	if (how & 16)
		mock_message.size = take(input, 1);
	if (how & 32)
		mock_message.passed = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	mock_write(fd, &mock_message);
	if (!input->size)
		mock_hang_up(fd);
}

static void check_flow(const struct ina_flow *flow)
{
	MUST(!flow->lock && flow->endpoints <= INA_ENDPOINTS_MAX);
	MUST(ina_reducers_valid(flow->shares.wanted, RANKS));
	MUST(flow->windows.link >= INA_ONE);
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		MUST(flow->route[i] <= flow->endpoints);
}

void agent_run(struct input *input)
{
	static struct ina_engine *engine;
	static struct ina_memory *memory;
	struct ina_agent_offer offer;
	struct ina_host *host;

	engine = engine ?: calloc(1, sizeof(*engine));
	memory = memory ?: calloc(1, sizeof(*memory));
	host = memset(&engine->host, 0, sizeof(*host));
	memset(&memory->flow, 0, sizeof(memory->flow));
	engine->memory_fd = -1;
	host->tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	host->hs.job.size = RANKS;
	ina_params_make(&host->hs.params, RANKS, 0, INA_PAYLOAD_MIN);

	ina_agent_ask(engine, &offer);
	MUST(memchr(engine->owner.no_switch, 0, INA_REASON_BYTES));
	MUST(memchr(engine->owner.no_fast_path, 0, INA_REASON_BYTES));
	if (offer.memory_fd >= 0)
		close(offer.memory_fd);
	ina_host_start(host, memory, INA_RING_MIN, mock_now);
	ina_agent_take_routes(engine, &offer.routes);
	engine->agent = offer.agent;
	for (u32 i = 0; engine->agent >= 0 && i < MESSAGES_MAX; i++) {
		agent_say(input, engine->agent);
		ina_agent_serve(engine);
		check_flow(&memory->flow);
	}
	if (engine->agent >= 0)
		close(engine->agent);
}
