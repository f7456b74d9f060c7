// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <util/must.h>

#include "join.h"
#include "member.h"

static void send_due(struct ina_timer *unused);

static struct ina_timer timer = { .fire = send_due };
static LIST_HEAD(, contact) contacts;

static void set_state(struct contact *contact, enum contact_state state,
		      const char *reason)
{
	if (reason)
		contact->reason = reason;
	if (state == contact->state)
		return;
	contact->state = state;
	if (state == CONTACT_ACKNOWLEDGED)
		log_job("switch %s takes joins", ina_ip_text(&contact->addr));
	else
		log_job("switch %s %s: %s", ina_ip_text(&contact->addr),
			state == CONTACT_REFUSED ? "refuses joins" :
						   "does not answer joins",
			reason);
}

static int send_claim(struct member *member, enum join_type type)
{
	struct join_message message = member->claim;
	struct contact *contact = member->contact;

	join_stamp(&contact->session, &message, type);
	return join_send(contact->netns, &message, &message.addr,
			 &contact->addr);
}

static void send_join(struct member *member, u64 time)
{
	struct contact *contact = member->contact;
	int error = send_claim(member, JOIN_JOIN);

	if (!contact->unanswered_since)
		contact->unanswered_since = time;
	if (time - contact->unanswered_since > JOIN_RENEW)
		set_state(
			contact, CONTACT_SILENT,
			error ? strerror(-error) :
				"is inad running there, of the same release, and the join port open?");
	member->due = time + member->gap;
	member->gap = join_next_gap(member->gap);
}

static void send_due(struct ina_timer *unused)
{
	struct contact *contact;
	struct member *member;
	u64 time = ina_now_ns();

	LIST_FOREACH(contact, &contacts, link) {
		LIST_FOREACH(member, &contact->members, link) {
			if (member->due <= time)
				send_join(member, time);
			ina_timer_by(&timer, member->due);
		}
	}
}

static void renew(struct member *member)
{
	member->gap = JOIN_RETRY_FIRST;
	send_join(member, ina_now_ns());
	ina_timer_by(&timer, member->due);
}

static void renew_all(struct contact *contact)
{
	struct member *member;

	LIST_FOREACH(member, &contact->members, link)
		renew(member);
}

void contacts_renew(const struct ina_addr *endpoint)
{
	struct contact *contact;

	LIST_FOREACH(contact, &contacts, link)
		if (!endpoint || ina_ip_equal(&contact->addr, endpoint))
			renew_all(contact);
}

void contacts_drop(struct netns *netns)
{
	struct contact *contact, *next;

	list_for_each_entry_safe(contact, next, &contacts) {
		if (contact->netns != netns)
			continue;
		LIST_REMOVE(contact, link);
		free(contact);
	}
}

static u64 last_event_at(const struct contact *contact)
{
	return ina_max(contact->unanswered_since,
		       ina_max(contact->acknowledged_at, contact->refused_at));
}

const struct contact *contact_find(const struct ina_addr *endpoint)
{
	const struct contact *contact, *best = NULL;

	LIST_FOREACH(contact, &contacts, link)
		if (ina_ip_equal(&contact->addr, endpoint) &&
		    (!best || last_event_at(contact) > last_event_at(best)))
			best = contact;
	return best;
}

/*
 * Plans can name any number of switches, so free the sessions that have no member.
 * Those with the config's switches stay, for reports.
 */
static void drop_unused_contacts(void)
{
	struct contact *contact, *next;

	list_for_each_entry_safe(contact, next, &contacts) {
		if (!LIST_EMPTY(&contact->members) ||
		    config_switch_at(&contact->addr))
			continue;
		LIST_REMOVE(contact, link);
		free(contact);
	}
}

static struct contact *contact_for(struct netns *netns,
				   const struct ina_addr *endpoint)
{
	struct contact *contact;

	LIST_FOREACH(contact, &contacts, link)
		if (contact->netns == netns &&
		    ina_ip_equal(&contact->addr, endpoint))
			return contact;
	drop_unused_contacts();
	contact = must_alloc(1, sizeof(*contact));
	contact->netns = netns;
	contact->addr = *endpoint;
	contact->addr.port = htons(config_port(INA_PORT_JOIN));
	contact->session.id = join_random();
	LIST_INSERT_HEAD(&contacts, contact, link);
	return contact;
}

void member_join(struct member *member, struct netns *netns,
		 const struct ina_addr *endpoint,
		 const struct join_message *claim)
{
	struct contact *contact = contact_for(netns, endpoint);

	if (member->contact != contact ||
	    !ina_addr_equal(&member->claim.addr, &claim->addr)) {
		member_leave(member);
		if (LIST_EMPTY(&contact->members))
			contact->unanswered_since = 0;
		member->contact = contact;
		LIST_INSERT_HEAD(&contact->members, member, link);
	} else if (!memcmp(&member->claim, claim, sizeof(*claim))) {
		return;
	}
	if (member->claim.plan != claim->plan)
		member->plan = claim->plan;
	member->claim = *claim;
	member->claimed_at = ina_now_ns();
	member->first_counter = contact->session.counter + 1;
	renew(member);
}

void member_leave(struct member *member)
{
	if (!member->contact)
		return;
	for (u32 i = 0;
	     member->contact->session.challenge && i < JOIN_LEAVE_COPIES; i++)
		send_claim(member, JOIN_LEAVE);
	LIST_REMOVE(member, link);
	member->contact = NULL;
	member->acknowledged_at = 0;
	member->jobs = 0;
	member->refusal = NULL;
}

bool member_holds_lease(const struct member *member)
{
	return member->acknowledged_at &&
	       ina_now_ns() - member->acknowledged_at < JOIN_LEASE;
}

static bool holds_a_lease(const struct contact *contact)
{
	const struct member *member;

	LIST_FOREACH(member, &contact->members, link)
		if (member_holds_lease(member))
			return true;
	return false;
}

/* A refusal of one job does not mark the switch as failing while others hold leases. */
static void take_refusal(struct contact *contact, u32 status)
{
	contact->unanswered_since = 0;
	contact->refused_at = ina_now_ns();
	if (status == JOIN_REFUSED_KEY || status == JOIN_REFUSED_VERSION ||
	    !holds_a_lease(contact))
		set_state(contact, CONTACT_REFUSED, refusal_text(status));
}

/*
 * For a second, a switch repeats its join quickly while the job lacks ranks, because
 * the unsolicited answer that announces them may be lost.
 */
static bool awaits_ranks(const struct member *member,
			 const struct join_message *answer)
{
	struct ina_ranks known = answer->ranks;

	ina_ranks_join(&known, &member->claim.ranks);
	return member->claim.height &&
	       ina_now_ns() - member->claimed_at < INA_SECOND &&
	       ina_ranks_count(&known) < member->claim.size;
}

static void take_answer(struct contact *contact, struct member *member,
			const struct join_message *answer)
{
	bool outdated = answer->counter < member->first_counter;

	if (answer->status) {
		if (member->answered)
			member->answered(member, answer, &contact->addr);
		member->refusal = refusal_text(answer->status);
		member->acknowledged_at = 0;
		take_refusal(contact, answer->status);
		member->due = ina_now_ns() + JOIN_RENEW;
		return;
	}
	/* This answers an earlier claim; keep retrying the present one. */
	if (outdated)
		return;
	contact->unanswered_since = 0;
	contact->acknowledged_at = ina_now_ns();
	member->acknowledged_at = contact->acknowledged_at;
	set_state(contact, CONTACT_ACKNOWLEDGED, NULL);
	if (!awaits_ranks(member, answer)) {
		member->gap = JOIN_RETRY_FIRST;
		member->due = ina_now_ns() + JOIN_RENEW;
	}
	if (member->answered)
		member->answered(member, answer, &contact->addr);
	member->refusal = NULL;
	member->jobs = answer->jobs;
	member->plan = answer->plan;
}

/* Refuses all of the session's members, unless @message is a duplicate. */
static void take_wrong_version(struct contact *contact,
			       const struct join_message *message)
{
	struct join_message refusal = { .status = JOIN_REFUSED_VERSION,
					.counter = message->counter };
	struct member *member;

	if (message->counter <= contact->refused_counter)
		return;
	contact->refused_counter = message->counter;
	LIST_FOREACH(member, &contact->members, link)
		take_answer(contact, member, &refusal);
}

static void take_message(struct contact *contact,
			 const struct join_message *message)
{
	struct member *member;

	if (join_take_challenge(&contact->session, message))
		renew_all(contact);
	if (message->type == JOIN_WRONG_KEY)
		take_refusal(contact, JOIN_REFUSED_KEY);
	if (message->type == JOIN_WRONG_VERSION)
		take_wrong_version(contact, message);
	if (!join_take_answer(&contact->session, message))
		return;
	LIST_FOREACH(member, &contact->members, link)
		if (member->claim.token == message->token &&
		    ina_addr_equal(&member->claim.addr, &message->addr))
			take_answer(contact, member, message);
}

void member_input(struct netns *netns, const struct join_message *message)
{
	struct contact *contact;

	LIST_FOREACH(contact, &contacts, link)
		if (contact->netns == netns &&
		    join_is_reply(&contact->session, message))
			take_message(contact, message);
}

void member_take_check(struct netns *netns, const struct join_message *check,
		       const struct ina_addr *from)
{
	struct contact *contact;

	LIST_FOREACH(contact, &contacts, link) {
		if (contact->netns != netns ||
		    !ina_ip_equal(&contact->addr, from))
			continue;
		if (check->status == CHECK_GIVEN_UP)
			contact->xdp_lost_at = ina_now_ns();
		else if (check->status == CHECK_BY_XDP)
			contact->xdp_lost_at = 0;
	}
}
