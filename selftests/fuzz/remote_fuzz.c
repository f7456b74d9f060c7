// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Control messages into inad's TCP port, and the joins and flows that follow their
 * plans.
 */
#include <errno.h>
#include <unistd.h>

#include <inad/joins/plan.h>
#include <inad/joins/plans.h>

#include "inad.h"

#define TEXT_BYTES 2048

static void call_remote(struct call *call)
{
	inad_call(call, mock_bound(SOCK_STREAM, config_port(INA_PORT_JOIN)), 0);
}

/* Reads what inad has sent, as `ina route` would. */
static int receive(struct control_msg *msg, const void *data, size_t size,
		   enum control_msg_type type)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0), err;
	json_t *document = NULL;

	mock_write(fd, &(struct mock_message){ data, .size = size });
	err = control_msg_receive(msg, fd, type, config.key,
				  type == CONTROL_MSG_GREETING ? NULL :
								 &document);
	json_decref(document);
	control_msg_clear(msg);
	close(fd);
	return err;
}

static void send_in_pieces(int fd, const void *data, size_t size, size_t first)
{
	first = ina_min(first, size);
	inad_tell(fd, &(struct mock_message){ data, .size = first });
	inad_tell(fd,
		  &(struct mock_message){ data + first, .size = size - first });
}

static u64 plans_digest(void)
{
	const struct plan *plan;
	u64 digest = 0;

	TAILQ_FOREACH(plan, &plans, link)
		digest = ina_scramble(digest + plan->id + (size_t)plan);
	return digest;
}

/* The reply, whole and then damaged, at the sender's end. */
static void check_reply(struct input *input, struct call *call,
			const struct control_msg *sent)
{
	struct control_msg msg = { .head = sent->head };
	int err;

	if (!call->size || call->size == sizeof(call->heard))
		return;
	err = receive(&msg, call->heard, call->size, CONTROL_MSG_REPLY);
	MUST(!err || err == -EKEYREJECTED);
	msg.head = sent->head;
	take_patch(input, call->heard, call->size);
	receive(&msg, call->heard, call->size, CONTROL_MSG_REPLY);
}

static void send_message(struct input *input)
{
	struct call *call = inad_take_call(input);
	u32 how = take(input, 1);
	u64 before = plans_digest();
	struct control_msg msg = {};
	struct control_msg_header head;
	char text[TEXT_BYTES];
	size_t size = take_text(input, text, sizeof(text));
	bool damaged;

	call_remote(call);
	if (receive(&msg, call->heard, call->size, CONTROL_MSG_GREETING))
		return;
	call->size = 0;
	control_msg_pack(&msg, CONTROL_MSG_REQUEST, config.key, strdup(text));
	head = msg.head;
	take_patch(input, &head, sizeof(head));
	if (how & 1)
		crypto_auth(head.code, (const u8 *)&head,
			    offsetof(struct control_msg_header, code),
			    config.key);
	if (how & 2)
		take_patch(input, text, size);
	damaged = memcmp(text, msg.body, size) ||
		  memcmp(&head, &msg.head, sizeof(head));
	send_in_pieces(call->fd, &head, sizeof(head), how / 2);
	send_in_pieces(call->fd, text, size, how);
	MUST(!damaged || how & 1 || plans_digest() == before);
	if (!damaged)
		check_reply(input, call, &msg);
	control_msg_clear(&msg);
}

static void send_junk(struct input *input)
{
	struct call *call = inad_take_call(input);
	size_t size = take(input, 1);
	u64 before = plans_digest();
	u8 bytes[256];

	take_bytes(input, bytes, size);
	call_remote(call);
	inad_tell(call->fd, &(struct mock_message){ bytes, .size = size });
	MUST(plans_digest() == before);
	MUST(call->size <= 2 * sizeof(struct control_msg_header));
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 's', send_message },	  { 'w', send_junk },
		{ 'j', inad_join },	  { 'd', inad_pass_joins },
		{ 'f', inad_forge_join }, { 'p', inad_send_packet },
		{ 'o', inad_open_flow },  { 'h', inad_hang_up },
		{ 't', inad_pass_time },  {},
	};

	inad_run(input, steps);
	return true;
}
