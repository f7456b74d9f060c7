// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad's joins, its engines' and operators' messages, and requests for metrics. */
#include <control/client.h>
#include <inad/host/flow.h>

#include "inad.h"

#define TEXT_BYTES 1024

static void connect_locally(struct input *input)
{
	struct call *call = inad_take_call(input);

	inad_call(call, mock_bound(SOCK_SEQPACKET, 0), take(input, 1) % 3);
}

/* A reply that has come whole is JSON, whatever the request was. */
static void check_reply(const struct call *call)
{
	json_t *reply;
	u32 type;

	memcpy(&type, call->heard, sizeof(type));
	if (call->fd >= 0 || call->size < sizeof(type) || type != INAD_REPLY ||
	    call->size > INAD_PART_BYTES)
		return;
	reply = json_loadb((const char *)call->heard + sizeof(type),
			   call->size - sizeof(type), 0, NULL);
	MUST(json_is_object(reply));
	MUST(!call->uid || !json_object_get(reply, "tenancy"));
	json_decref(reply);
}

static void request(struct input *input)
{
	struct call *call = inad_take_call(input);
	struct {
		u32 type;
		char text[TEXT_BYTES];
	} message = { .type = INAD_REQUEST };
	size_t size;

	inad_call(call, mock_bound(SOCK_SEQPACKET, 0), take(input, 1) % 3);
	size = sizeof(message.type) +
	       take_text(input, message.text, TEXT_BYTES);
	inad_tell(call->fd, &(struct mock_message){ &message, .size = size });
	mock_now += INA_SECOND / 2;
	inad_run_until_idle();
	check_reply(call);
}

static void inform(struct input *input)
{
	struct ina_agent_info answer = { .type = INA_AGENT_INFO };
	struct call *call = inad_take_call(input);

	take_patch(input, &answer, sizeof(answer));
	inad_tell(call->fd,
		  &(struct mock_message){ &answer, .size = sizeof(answer) });
}

static void write_bytes(struct input *input)
{
	struct call *call = inad_take_call(input);
	size_t size = take(input, 1);
	u8 bytes[256];

	take_bytes(input, bytes, size);
	inad_tell(call->fd, &(struct mock_message){ bytes, .size = size });
}

static void scrape(struct input *input)
{
	struct call *call = inad_take_call(input);
	char text[TEXT_BYTES];
	size_t size;

	inad_call(call, mock_bound(SOCK_STREAM, ntohs(config.metrics.port)), 0);
	size = take_text(input, text, sizeof(text));
	for (u32 copies = 1 + take(input, 1) % 16; copies; copies--)
		inad_tell(call->fd,
			  &(struct mock_message){ text, .size = size });
	MUST(!call->size || !memcmp(call->heard, "HTTP/1.1 ", 9));
}

static struct {
	u32 uid, job;
} ruled[RULES_MAX];
static u32 rules;

REAL(rules_request);

/* Records operators' rules, so that they can be reset after each input. */
int __wrap_rules_request(u32 uid, u32 job, bool reset,
			 const struct tenancy *tenancy)
{
	MUST(rules < RULES_MAX);
	ruled[rules].uid = uid;
	ruled[rules++].job = job;
	return __real_rules_request(uid, job, reset, tenancy);
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 'j', inad_join },
		{ 'd', inad_pass_joins },
		{ 'f', inad_forge_join },
		{ 'p', inad_send_packet },
		{ 'o', inad_open_flow },
		{ 'i', inform },
		{ 'r', request },
		{ 'm', scrape },
		{ 'c', connect_locally },
		{ 'w', write_bytes },
		{ 'h', inad_hang_up },
		{ 't', inad_pass_time },
		{},
	};

	inad_run(input, steps);
	for (; rules; rules--)
		__real_rules_request(ruled[rules - 1].uid, ruled[rules - 1].job,
				     true, &(struct tenancy){});
	return true;
}
