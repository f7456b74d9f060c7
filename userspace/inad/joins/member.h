/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The joiner's side of joins: for a host's flows, and for a switch's jobs. */
#ifndef INA_INAD_JOINS_MEMBER_H
#define INA_INAD_JOINS_MEMBER_H

#include "join.h"

enum contact_state {
	CONTACT_UNTRIED,
	CONTACT_ACKNOWLEDGED,
	CONTACT_REFUSED,
	CONTACT_SILENT,
};

/* The session of one site with one switch. */
struct contact {
	LIST_ENTRY(contact) link;
	LIST_HEAD(, member) members;
	struct netns *netns;
	struct ina_addr addr; /* with the join port */
	struct join_session session;
	u64 refused_counter; /* of the last join refused for its version */
	enum contact_state state;
	const char *reason; /* of the last refusal or silence */
	u64 acknowledged_at, refused_at;
	u64 unanswered_since;
	u64 xdp_lost_at; /* when it last said that its XDP does not reach here */
};

/* One lease that is kept renewed. Its holder zeroes it and sets @answered. */
struct member {
	LIST_ENTRY(member) link;
	struct contact *contact; /* NULL unless joined */
	struct join_message claim;
	u64 first_counter; /* of the messages that carry this @claim */
	u32 jobs; /* at the switch, by its last answer; 0 before one */
	u64 plan; /* likewise */
	const char *refusal; /* likewise; NULL if it was accepted */
	u64 due, gap, claimed_at, acknowledged_at;
	/* May be NULL. Gets refusals too. Must not make any member leave. */
	void (*answered)(struct member *member,
			 const struct join_message *answer,
			 const struct ina_addr *from);
};

/* Joins @endpoint, or changes what was said. @claim needs no type or session. */
void member_join(struct member *member, struct netns *netns,
		 const struct ina_addr *endpoint,
		 const struct join_message *claim);
void member_leave(struct member *member);
bool member_holds_lease(const struct member *member);
void member_input(struct netns *netns, const struct join_message *message);
/* Notes what the switch at @from says of its XDP in the authentic @check. */
void member_take_check(struct netns *netns, const struct join_message *check,
		       const struct ina_addr *from);

/* Renews at once all leases at @endpoint, or with NULL everywhere. */
void contacts_renew(const struct ina_addr *endpoint);
void contacts_drop(struct netns *netns);
/* The contact with @endpoint that has the latest news, or NULL. */
const struct contact *contact_find(const struct ina_addr *endpoint);

#endif /* INA_INAD_JOINS_MEMBER_H */
