/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Authenticated control messages. A TCP connection to inad's join port carries a
 * greeting, one request and one reply. See docs/reference/plans.md.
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

#define PARCEL_BODY_MAX (16 << 20)
#define PLAN_SWITCHES_MAX 1024 /* of one job */

/*
 * The high four bits are the version. Joins use other values there, so a code made
 * for one kind of message is never valid for the other.
 */
enum parcel_type {
	PARCEL_GREETING = 0x80, /* has only the challenge, and no code */
	PARCEL_REQUEST,
	PARCEL_REPLY,
	PARCEL_WRONG_KEY, /* has no code either */
};

struct parcel_head {
	u32 type;
	u32 size; /* of the JSON that follows */
	u8 challenge[16], nonce[16]; /* inad's random bytes, and the sender's */
	u8 digest[crypto_generichash_BYTES]; /* of the JSON */
	u8 code[crypto_auth_BYTES];
};

/* One end of a connection. It starts as zeros. */
struct parcel {
	struct parcel_head head; /* keeps both ends' random bytes throughout */
	struct parcel_head incoming;
	char *body;
	size_t done; /* bytes sent or received so far */
};

/**
 * parcel_pack() - prepare the next message to send
 * @msg: one end of the connection
 * @type: of the message
 * @key: the cluster key, or NULL for a type without a code
 * @text: the JSON, which @msg frees; NULL for a type without a code
 */
void parcel_pack(struct parcel *msg, enum parcel_type type, const u8 *key,
		 char *text);

/**
 * parcel_send() - send the prepared message, or the rest of it
 * @msg: one end of the connection
 * @fd: the socket
 *
 * Return: 0 when all is sent, -EAGAIN, or another negative errno.
 */
int parcel_send(struct parcel *msg, int fd);

/**
 * parcel_receive() - receive a message, or the rest of it
 * @msg: one end of the connection
 * @fd: the socket
 * @type: the one that is expected
 * @key: the cluster key
 * @document: gets the JSON; NULL for a greeting
 *
 * Return: 0 when it is complete, -EAGAIN, -EKEYREJECTED for a wrong key or a replay,
 * -EPROTO for another type, or another negative errno.
 */
int parcel_receive(struct parcel *msg, int fd, enum parcel_type type,
		   const u8 *key, json_t **document);

/**
 * parcel_clear() - free the body of a message
 * @msg: keeps both ends' random bytes
 */
void parcel_clear(struct parcel *msg);

#endif /* INA_CONTROL_MESSAGE_H */
