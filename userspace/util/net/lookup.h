/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The addresses of a pool of endpoints, looked up without blocking the caller. */
#ifndef INA_UTIL_NET_LOOKUP_H
#define INA_UTIL_NET_LOOKUP_H

#include "resolve.h"

#define INA_LOOKUP_SECONDS 5

/* Zero it, set @name, and set @fd to -1. One thread at a time may use it. */
struct ina_lookup {
	char name[INA_HOSTNAME_BYTES];
	int fd; /* readable once the lookup has ended; -1 if none runs */
	struct ina_lookup_answer {
		int error; /* of getaddrinfo() */
		u32 found; /* unicast addresses; @addr has the lowest, sorted */
		u32 count;
		struct ina_addr addr[INA_ENDPOINTS_MAX];
	} last;
};

/**
 * ina_lookup_name_valid() - tell a host name from an address or a typing error
 * @name: any text
 */
bool ina_lookup_name_valid(const char *name);

/**
 * ina_lookup_start() - have a thread of its own ask the system's resolver
 * @lookup: left alone if its last lookup still runs
 *
 * If no thread starts, @fd stays -1 and ina_lookup_failure() says so.
 */
void ina_lookup_start(struct ina_lookup *lookup);

/**
 * ina_lookup_finish() - take the answer once @fd is readable, and close that
 * @lookup: a name that does not exist has no addresses. After any other failure
 *	the last ones stay, since a resolver's outage says nothing of endpoints.
 *
 * Return: whether the addresses have changed.
 */
bool ina_lookup_finish(struct ina_lookup *lookup);

/**
 * ina_lookup_stop() - abandon a lookup, without waiting for the resolver
 * @lookup: may be freed afterwards
 */
void ina_lookup_stop(struct ina_lookup *lookup);

/**
 * ina_lookup_failure() - say why the last lookup gave nothing
 * @lookup: any
 *
 * Return: a constant text, or NULL if it gave addresses.
 */
const char *ina_lookup_failure(const struct ina_lookup *lookup);

#endif /* INA_UTIL_NET_LOOKUP_H */
