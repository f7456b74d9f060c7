/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One claim, kept as a lease at each switch of a list that can change. */
#ifndef INA_INAD_JOINS_MEMBERS_H
#define INA_INAD_JOINS_MEMBERS_H

#include "member.h"

/* Leases at several switches. Its holder zeroes it and may set @answered. */
struct members {
	struct member **of; /* in the order of the last members_join() */
	u32 count;
	void (*answered)(struct member *member,
			 const struct join_message *answer,
			 const struct ina_addr *from);
};

struct member *members_find(const struct members *set,
			    const struct ina_addr *endpoint);
void members_leave(struct members *set);
void members_join(struct members *set, struct netns *netns,
		  const struct ina_addr *endpoints, u32 count,
		  const struct join_message *claim);

#endif /* INA_INAD_JOINS_MEMBERS_H */
