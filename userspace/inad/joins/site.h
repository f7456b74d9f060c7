/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A network namespace that inad sends joins from: its own, or that of a rank
 * in a container. A join so takes the way that the rank's fragments take.
 */
#ifndef INAD_SITE_H
#define INAD_SITE_H

#include "join.h"
#include "control/netlink.h"

struct site {
	LIST_ENTRY(site) link;
	u64 cookie; /* SO_NETNS_COOKIE */
	u32 users;
	struct netlink *routes;
	struct watch joins;
	int family;
};

struct route {
	bool local;
	u32 ifindex;
	struct ina_addr source;
};

/* inad's own namespace. */
extern struct site *home;

void site_start(void);
/* The site of the socket @fd, with a reference. NULL and errno on failure. */
struct site *site_of_socket(int fd);
struct site *site_get(struct site *site);
void site_put(struct site *site);

/* Asks the kernel for the way to @to; @from may be NULL. 0 or -errno. */
int site_route(struct site *site, const struct ina_addr *from,
	       const struct ina_addr *to, struct route *route);
/* Seals and sends. 0 or -errno. */
int site_send(struct site *site, struct join_message *message,
	      const struct ina_addr *from, const struct ina_addr *to);

#endif /* INAD_SITE_H */
