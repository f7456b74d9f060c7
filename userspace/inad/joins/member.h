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

/* The session between one network namespace and one switch. */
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
	/* When the switch last reported that its XDP frames are lost. */
	u64 xdp_lost_at;
};

/* One lease, which is renewed until member_leave(). It starts as zeros. */
struct member {
	LIST_ENTRY(member) link;
	struct contact *contact; /* NULL unless joined */
	struct join_message claim;
	u64 first_counter; /* of the messages that carry this @claim */
	u32 jobs; /* at the switch, by its last answer; 0 before one */
	u64 plan; /* likewise */
	const char *refusal; /* likewise; NULL if it was accepted */
	u64 due, gap, claimed_at, acknowledged_at;
	/* Optional. Called for answers and refusals. Must not call member_leave(). */
	void (*answered)(struct member *member,
			 const struct join_message *answer,
			 const struct ina_addr *from);
};

/**
 * member_join() - join a switch, or change the claim at it
 * @member: leaves any other switch first
 * @netns: whose join socket to use
 * @endpoint: the switch; its port is ignored
 * @claim: the join, without its type and session
 */
void member_join(struct member *member, struct netns *netns,
		 const struct ina_addr *endpoint,
		 const struct join_message *claim);

/**
 * member_leave() - give a lease up
 * @member: need not be joined
 */
void member_leave(struct member *member);

/**
 * member_holds_lease() - check whether a lease is in force
 * @member: need not be joined
 *
 * Return: true if the switch has accepted it within JOIN_LEASE.
 */
bool member_holds_lease(const struct member *member);

/**
 * member_input() - handle a switch's reply to a join
 * @netns: where it arrived
 * @message: authentic, or of type JOIN_WRONG_KEY
 */
void member_input(struct netns *netns, const struct join_message *message);

/**
 * member_take_check() - record whether a switch's XDP frames reach this machine
 * @netns: where @check arrived
 * @check: authentic; see inad/switch/check.h
 * @from: the switch
 */
void member_take_check(struct netns *netns, const struct join_message *check,
		       const struct ina_addr *from);

/**
 * contacts_renew() - renew leases now
 * @endpoint: the switch that they are at, or NULL for all
 */
void contacts_renew(const struct ina_addr *endpoint);

/**
 * contacts_drop() - free the sessions of a namespace that is closing
 * @netns: it has no members left
 */
void contacts_drop(struct netns *netns);

/**
 * contact_find() - find the most recently active session with a switch
 * @endpoint: the switch; its port is ignored
 *
 * Return: the session, or NULL.
 */
const struct contact *contact_find(const struct ina_addr *endpoint);

#endif /* INA_INAD_JOINS_MEMBER_H */
