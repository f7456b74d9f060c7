/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One claim, kept as a lease at each switch of a list that can change. */
#ifndef INA_INAD_JOINS_MEMBERS_H
#define INA_INAD_JOINS_MEMBERS_H

#include "member.h"

/* It starts as zeros. @answered is optional, as in struct member. */
struct members {
	struct member **of; /* in the order of the last members_join() */
	u32 count;
	void (*answered)(struct member *member,
			 const struct join_message *answer,
			 const struct ina_addr *from);
};

/**
 * members_find() - find the lease at one switch
 * @set: the leases to search
 * @endpoint: the switch; its port is ignored
 *
 * Return: the member, or NULL.
 */
struct member *members_find(const struct members *set,
			    const struct ina_addr *endpoint);

/**
 * members_leave() - give all leases up
 * @set: is left empty
 */
void members_leave(struct members *set);

/**
 * members_join() - join exactly the given switches, and leave all others
 * @set: keeps the leases that it has at those switches
 * @netns: whose join socket to use
 * @endpoints: the switches
 * @count: of @endpoints
 * @claim: as for member_join()
 */
void members_join(struct members *set, struct netns *netns,
		  const struct ina_addr *endpoints, u32 count,
		  const struct join_message *claim);

#endif /* INA_INAD_JOINS_MEMBERS_H */
