// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "message.h"

#define HEAD_BYTES sizeof(struct parcel_head)
#define CODED_BYTES offsetof(struct parcel_head, code)

void parcel_clear(struct parcel *parcel)
{
	free(parcel->body);
	parcel->body = NULL;
	parcel->done = 0;
}

static void digest_body(const struct parcel *parcel, u8 *digest)
{
	crypto_generichash(digest, crypto_generichash_BYTES,
			   (const u8 *)parcel->body, parcel->head.size, NULL,
			   0);
}

void parcel_pack(struct parcel *parcel, enum parcel_type type, const u8 *key,
		 char *text)
{
	struct parcel_head *head = &parcel->head;

	parcel_clear(parcel);
	parcel->body = text;
	head->type = type;
	head->size = text ? strlen(text) : 0;
	if (type == PARCEL_GREETING)
		randombytes_buf(head->challenge, sizeof(head->challenge));
	if (type == PARCEL_REQUEST)
		randombytes_buf(head->nonce, sizeof(head->nonce));
	if (!key)
		return;
	digest_body(parcel, head->digest);
	crypto_auth(head->code, (const u8 *)head, CODED_BYTES, key);
}

/* Moves the @size bytes at @data, which begin at @offset in the parcel. */
static int move(struct parcel *parcel, int fd, bool out, void *data,
		size_t offset, size_t size)
{
	while (parcel->done < offset + size) {
		char *at = (char *)data + (parcel->done - offset);
		size_t left = offset + size - parcel->done;
		ssize_t moved = out ? send(fd, at, left, MSG_NOSIGNAL) :
				      recv(fd, at, left, 0);

		if (moved <= 0)
			return moved ? -errno : -ECONNRESET;
		parcel->done += moved;
	}
	return 0;
}

int parcel_send(struct parcel *parcel, int fd)
{
	int err = move(parcel, fd, true, &parcel->head, 0, HEAD_BYTES);

	if (!err)
		err = move(parcel, fd, true, parcel->body, HEAD_BYTES,
			   parcel->head.size);
	if (!err)
		parcel_clear(parcel);
	return err;
}

static int check_head(const struct parcel *parcel, enum parcel_type type,
		      const u8 *key)
{
	const struct parcel_head *head = &parcel->incoming;

	if (head->type != type)
		return head->type == PARCEL_WRONG_KEY ? -EKEYREJECTED : -EPROTO;
	if (type == PARCEL_GREETING)
		return head->size ? -EPROTO : 0;
	if (crypto_auth_verify(head->code, (const u8 *)head, CODED_BYTES,
			       key) ||
	    memcmp(head->challenge, parcel->head.challenge,
		   sizeof(head->challenge)) ||
	    (type == PARCEL_REPLY &&
	     memcmp(head->nonce, parcel->head.nonce, sizeof(head->nonce))))
		return -EKEYREJECTED;
	return head->size > PARCEL_BODY_MAX ? -EMSGSIZE : 0;
}

static int open_body(const struct parcel *parcel, json_t **document)
{
	u8 digest[crypto_generichash_BYTES];

	digest_body(parcel, digest);
	if (memcmp(digest, parcel->head.digest, sizeof(digest)))
		return -EBADMSG;
	*document = json_loadb(parcel->body, parcel->head.size, 0, NULL);
	return *document ? 0 : -EBADMSG;
}

int parcel_receive(struct parcel *parcel, int fd, enum parcel_type type,
		   const u8 *key, json_t **document)
{
	int err;

	if (!parcel->body) {
		err = move(parcel, fd, false, &parcel->incoming, 0, HEAD_BYTES);
		err = err ?: check_head(parcel, type, key);
		if (err)
			return err;
		parcel->head = parcel->incoming;
		parcel->body = malloc(parcel->head.size + 1);
		if (!parcel->body)
			return -ENOMEM;
	}
	err = move(parcel, fd, false, parcel->body, HEAD_BYTES,
		   parcel->head.size);
	if (err)
		return err;
	if (document)
		err = open_body(parcel, document);
	parcel_clear(parcel);
	return err;
}
