// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "message.h"

#define HEAD_BYTES sizeof(struct control_msg_header)
#define CODED_BYTES offsetof(struct control_msg_header, code)

void control_msg_clear(struct control_msg *msg)
{
	free(msg->body);
	msg->body = NULL;
	msg->done = 0;
}

static void digest_body(const struct control_msg *msg, u8 *digest)
{
	crypto_generichash(digest, crypto_generichash_BYTES,
			   (const u8 *)msg->body, msg->head.size, NULL, 0);
}

void control_msg_pack(struct control_msg *msg, enum control_msg_type type,
		      const u8 *key, char *text)
{
	struct control_msg_header *head = &msg->head;

	control_msg_clear(msg);
	msg->body = text;
	head->type = type;
	head->size = text ? strlen(text) : 0;
	if (type == CONTROL_MSG_GREETING)
		randombytes_buf(head->challenge, sizeof(head->challenge));
	if (type == CONTROL_MSG_REQUEST)
		randombytes_buf(head->nonce, sizeof(head->nonce));
	if (!key)
		return;
	digest_body(msg, head->digest);
	crypto_auth(head->code, (const u8 *)head, CODED_BYTES, key);
}

/* Sends or receives the @size bytes at @data, which begin at @offset in the message. */
static int move(struct control_msg *msg, int fd, bool out, void *data,
		size_t offset, size_t size)
{
	while (msg->done < offset + size) {
		char *at = (char *)data + (msg->done - offset);
		size_t left = offset + size - msg->done;
		ssize_t moved = out ? send(fd, at, left, MSG_NOSIGNAL) :
				      recv(fd, at, left, 0);

		if (moved <= 0)
			return moved ? -errno : -ECONNRESET;
		msg->done += moved;
	}
	return 0;
}

int control_msg_send(struct control_msg *msg, int fd)
{
	int err = move(msg, fd, true, &msg->head, 0, HEAD_BYTES);

	if (!err)
		err = move(msg, fd, true, msg->body, HEAD_BYTES,
			   msg->head.size);
	if (!err)
		control_msg_clear(msg);
	return err;
}

static int check_head(const struct control_msg *msg, enum control_msg_type type,
		      const u8 *key)
{
	const struct control_msg_header *head = &msg->incoming;

	if (head->type != type)
		return head->type == CONTROL_MSG_WRONG_KEY ? -EKEYREJECTED :
							     -EPROTO;
	if (type == CONTROL_MSG_GREETING)
		return head->size ? -EPROTO : 0;
	if (crypto_auth_verify(head->code, (const u8 *)head, CODED_BYTES,
			       key) ||
	    memcmp(head->challenge, msg->head.challenge,
		   sizeof(head->challenge)) ||
	    (type == CONTROL_MSG_REPLY &&
	     memcmp(head->nonce, msg->head.nonce, sizeof(head->nonce))))
		return -EKEYREJECTED;
	return head->size > CONTROL_MSG_BODY_MAX ? -EMSGSIZE : 0;
}

static int open_body(const struct control_msg *msg, json_t **document)
{
	u8 digest[crypto_generichash_BYTES];

	digest_body(msg, digest);
	if (memcmp(digest, msg->head.digest, sizeof(digest)))
		return -EBADMSG;
	*document = json_loadb(msg->body, msg->head.size, 0, NULL);
	return *document ? 0 : -EBADMSG;
}

int control_msg_receive(struct control_msg *msg, int fd,
			enum control_msg_type type, const u8 *key,
			json_t **document)
{
	int err;

	if (!msg->body) {
		err = move(msg, fd, false, &msg->incoming, 0, HEAD_BYTES);
		err = err ?: check_head(msg, type, key);
		if (err)
			return err;
		msg->head = msg->incoming;
		msg->body = malloc(msg->head.size + 1);
		if (!msg->body)
			return -ENOMEM;
	}
	err = move(msg, fd, false, msg->body, HEAD_BYTES, msg->head.size);
	if (err)
		return err;
	if (document)
		err = open_body(msg, document);
	control_msg_clear(msg);
	return err;
}
