// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * getaddrinfo() cannot be interrupted. So its thread shares no memory with the
 * caller, and answers through a socket that the caller may have closed.
 */
#include <arpa/inet.h>
#include <netdb.h>
#include <stdlib.h>

#include "util/affinity.h"
#include "lookup.h"
#include "util/private_fd.h"

#define NAME_LENGTH_MAX 253
#define LABEL_LENGTH_MAX 63
#define DIGITS "0123456789"
#define LABEL_CHARACTERS \
	DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

struct query {
	int fd;
	char name[INA_HOSTNAME_BYTES];
};

bool ina_lookup_name_valid(const char *name)
{
	struct in_addr number;
	bool numeric = true;

	/* The resolver would read "10.1" and "0x7f000001" as addresses. */
	if (strlen(name) > NAME_LENGTH_MAX || inet_aton(name, &number))
		return false;
	while (*name) {
		size_t length = strspn(name, LABEL_CHARACTERS);

		if (!length || length > LABEL_LENGTH_MAX || *name == '-')
			return false;
		numeric = strspn(name, DIGITS) == length;
		name += length;
		name += *name == '.';
	}
	return !numeric;
}

/* Resolvers order addresses differently, and all hosts must keep the same. */
static void insert_sorted(struct ina_lookup_answer *answer,
			  const struct ina_addr *addr)
{
	u32 at = 0;

	while (at < answer->count &&
	       memcmp(&answer->addr[at], addr, sizeof(*addr)) < 0)
		at++;
	if (at < answer->count &&
	    !memcmp(&answer->addr[at], addr, sizeof(*addr)))
		return;
	answer->found++;
	if (at == INA_ENDPOINTS_MAX)
		return;
	answer->count = ina_min(answer->found, INA_ENDPOINTS_MAX);
	memmove(&answer->addr[at + 1], &answer->addr[at],
		(answer->count - 1 - at) * sizeof(*addr));
	answer->addr[at] = *addr;
}

static void *ask_resolver(void *arg)
{
	struct addrinfo hints = { .ai_socktype = SOCK_DGRAM }, *list = NULL;
	struct ina_lookup_answer answer = {};
	struct query *query = arg;

	answer.error = getaddrinfo(query->name, NULL, &hints, &list);
	for (struct addrinfo *each = list; each; each = each->ai_next) {
		struct ina_addr addr =
			ina_addr_from_socket((void *)each->ai_addr);

		if (ina_ip_is_unicast(&addr))
			insert_sorted(&answer, &addr);
	}
	if (list)
		freeaddrinfo(list);
	send(query->fd, &answer, sizeof(answer), MSG_NOSIGNAL);
	ina_fd_close(&query->fd);
	free(query);
	return NULL;
}

void ina_lookup_start(struct ina_lookup *lookup)
{
	static const struct ina_affinity anywhere;
	struct query *query;
	pthread_t thread;
	int pair[2];

	if (lookup->fd >= 0)
		return;
	query = malloc(sizeof(*query));
	if (query &&
	    !socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair)) {
		lookup->fd = ina_fd_keep(pair[0]);
		query->fd = ina_fd_keep(pair[1]);
		strcpy(query->name, lookup->name);
		if (!ina_thread_start(&thread, "ina-lookup", &anywhere,
				      ask_resolver, query)) {
			pthread_detach(thread);
			return;
		}
		ina_fd_close(&query->fd);
		ina_fd_close(&lookup->fd);
	}
	free(query);
	lookup->last.error = EAI_SYSTEM;
}

bool ina_lookup_finish(struct ina_lookup *lookup)
{
	struct ina_lookup_answer answer = { .error = EAI_SYSTEM };
	bool changed;

	recv(lookup->fd, &answer, sizeof(answer), MSG_DONTWAIT);
	ina_fd_close(&lookup->fd);
	if (answer.error && answer.error != EAI_NONAME &&
	    answer.error != EAI_NODATA) {
		lookup->last.error = answer.error;
		return false;
	}
	changed = memcmp(answer.addr, lookup->last.addr, sizeof(answer.addr));
	lookup->last = answer;
	return changed;
}

void ina_lookup_stop(struct ina_lookup *lookup)
{
	ina_fd_close(&lookup->fd);
}

const char *ina_lookup_failure(const struct ina_lookup *lookup)
{
	if (lookup->last.error)
		return gai_strerror(lookup->last.error);
	if (lookup->last.count)
		return NULL;
	return lookup->fd >= 0 ? "the resolver has yet to answer" :
				 "it has no unicast address";
}
