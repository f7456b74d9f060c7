/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Authenticated control messages. A TCP connection to inad's join port carries a
 * greeting, one request and one reply. See docs/design/protocol.md.
 *
 * libsodium's crypto_auth() covers the header, and the header holds a hash of the
 * body. So a receiver allocates memory for a body only after it has authenticated
 * the sender. Both ends' random bytes are in the header, which prevents replays.
 */
#ifndef INA_CONTROL_MESSAGE_H
#define INA_CONTROL_MESSAGE_H

#include <jansson.h>
#include <sodium.h>

#include "key.h"

#define CONTROL_MSG_BODY_MAX (16 << 20)
#define PLAN_SWITCHES_MAX 1024 /* of one job */

/*
 * The high four bits are the version. Joins use other values there, so a code made
 * for one kind of message is never valid for the other.
 */
enum control_msg_type {
	CONTROL_MSG_GREETING = 0x80, /* has only the challenge, and no code */
	CONTROL_MSG_REQUEST,
	CONTROL_MSG_REPLY,
	CONTROL_MSG_WRONG_KEY, /* has no code either */
};

struct control_msg_header {
	u32 type;
	u32 size; /* of the JSON that follows */
	u8 challenge[16], nonce[16]; /* inad's random bytes, and the sender's */
	u8 digest[crypto_generichash_BYTES]; /* of the JSON */
	u8 code[crypto_auth_BYTES];
};

/* One end of a connection. It starts as zeros. */
struct control_msg {
	struct control_msg_header
		head; /* keeps both ends' random bytes throughout */
	struct control_msg_header incoming;
	char *body;
	size_t done; /* bytes sent or received so far */
};

/**
 * control_msg_pack() - prepare the next message to send
 * @msg: one end of the connection
 * @type: of the message
 * @key: the cluster key, or NULL for a type without a code
 * @text: the JSON, which @msg frees; NULL for a type without a code
 */
void control_msg_pack(struct control_msg *msg, enum control_msg_type type,
		      const u8 *key, char *text);

/**
 * control_msg_send() - send the prepared message, or the rest of it
 * @msg: one end of the connection
 * @fd: the socket
 *
 * Return: 0 when all is sent, -EAGAIN, or another negative errno.
 */
int control_msg_send(struct control_msg *msg, int fd);

/**
 * control_msg_receive() - receive a message, or the rest of it
 * @msg: one end of the connection
 * @fd: the socket
 * @type: the one that is expected
 * @key: the cluster key
 * @document: gets the JSON; NULL for a greeting
 *
 * Return: 0 when it is complete, -EAGAIN, -EKEYREJECTED for a wrong key or a replay,
 * -EPROTO for another type, or another negative errno.
 */
int control_msg_receive(struct control_msg *msg, int fd,
			enum control_msg_type type, const u8 *key,
			json_t **document);

/**
 * control_msg_clear() - free the body of a message
 * @msg: keeps both ends' random bytes
 */
void control_msg_clear(struct control_msg *msg);

#endif /* INA_CONTROL_MESSAGE_H */
