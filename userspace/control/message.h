/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How plans reach an inad: a TCP connection to its join port carries a greeting,
 * one request and one reply. Both ends use this. See docs/reference/plans.md.
 */
#ifndef INA_CONTROL_MESSAGE_H
#define INA_CONTROL_MESSAGE_H

#include <jansson.h>
#include <sodium.h>

#include "key.h"

#define PARCEL_BODY_MAX (16 << 20)
#define PLAN_SWITCHES_MAX 1024 /* of one job */

/* The high half is the version. No join has it, so no code fits both. */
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
	size_t done; /* bytes of head and body that have been moved */
};

/* Makes the next parcel to send. @key and @text are NULL for one without code. */
void parcel_pack(struct parcel *msg, enum parcel_type type, const u8 *key,
		 char *text);
/* These two return 0 when the parcel is through, -EAGAIN, or another -errno. */
int parcel_send(struct parcel *msg, int fd);
/*
 * -EKEYREJECTED: the keys differ, or it is a recording. -EPROTO: it is not of
 * @type. No memory is spent on a stranger. @document is NULL for a greeting.
 */
int parcel_receive(struct parcel *msg, int fd, enum parcel_type type,
		   const u8 *key, json_t **document);
void parcel_clear(struct parcel *msg);

#endif /* INA_CONTROL_MESSAGE_H */
