// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "client.h"

#define ANSWER_SECONDS 10

static int connect_to(const char *path)
{
	struct timeval limit = { .tv_sec = ANSWER_SECONDS };
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int fd, error;

	if (strlen(path) >= sizeof(name.sun_path))
		return -ENAMETOOLONG;
	strcpy(name.sun_path, path);
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	if (!connect(fd, (const void *)&name, sizeof(name)))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

static int send_request(int fd, const json_t *request)
{
	struct {
		__u32 type;
		char text[INAD_REQUEST_BYTES - sizeof(__u32)];
	} message = { .type = INAD_REQUEST };
	size_t size = json_dumpb(request, message.text, sizeof(message.text),
				 JSON_COMPACT);

	if (!size || size > sizeof(message.text))
		return size ? -EMSGSIZE : -EILSEQ;
	/*
	 * On EPIPE inad has already refused the connection, and its reason can be
	 * read.
	 */
	if (send(fd, &message, sizeof(message.type) + size, MSG_NOSIGNAL) < 0 &&
	    errno != EPIPE)
		return -errno;
	return 0;
}

static int receive_parts(int fd, FILE *text)
{
	struct {
		__u32 type;
		char text[INAD_PART_BYTES];
	} part;
	ssize_t size;

	while ((size = recv(fd, &part, sizeof(part), 0))) {
		if (size < 0 && errno != EINTR)
			return errno == EAGAIN ? -ETIMEDOUT : -errno;
		if (size > (ssize_t)sizeof(part.type) &&
		    part.type == INAD_REPLY)
			fwrite(part.text, 1, size - sizeof(part.type), text);
	}
	return 0;
}

static int receive_reply(int fd, json_t **reply)
{
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);
	int error;

	if (!stream)
		return -ENOMEM;
	error = receive_parts(fd, stream);
	fclose(stream);
	if (!error)
		*reply = json_loadb(text, size, 0, NULL);
	free(text);
	return error ?: *reply ? 0 : -EPROTO;
}

json_t *inad_request(const char *path, json_t *request,
		     char error[INA_ERROR_BYTES])
{
	const char *refusal;
	json_t *reply = NULL;
	int fd, result;

	path = path ?: getenv(INA_AGENT_VARIABLE);
	path = path && *path ? path : INA_AGENT_PATH;
	fd = connect_to(path);
	result = fd;
	if (fd >= 0) {
		result = send_request(fd, request) ?: receive_reply(fd, &reply);
		close(fd);
	}
	json_decref(request);
	refusal = json_string_value(json_object_get(reply, "error"));
	if (!result && !refusal)
		return reply;
	if (refusal)
		snprintf(error, INA_ERROR_BYTES, "%s", refusal);
	else
		snprintf(error, INA_ERROR_BYTES,
			 "no answer from inad at %.256s: %s; is it running?",
			 path, strerror(-result));
	json_decref(reply);
	errno = refusal ? EINVAL : -result;
	return NULL;
}
