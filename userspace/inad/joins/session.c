// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A message is fresh if it has its session's challenge and a higher counter than any
 * before. A session that is forgotten, by age or by a restart, gets a new challenge.
 * So a recorded message cannot be replayed, and clocks need not agree.
 */
#include <search.h>

#include <inad/inad.h>
#include <inad/log/log.h>
#include <inad/net/ip_count.h>
#include <inad/net/netns.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "join.h"
#include "session.h"

#define SESSIONS_MAX 65536
#define PEER_SESSIONS_MAX 1024
#define SESSION_IDLE (2 * JOIN_LEASE)

struct session {
	u64 id; /* first, as the tree's key */

	LIST_ENTRY(session) link;
	u64 challenge, counter, serial;
	u64 used_at;
	struct ina_addr from;
};

static void expire_sessions(struct ina_timer *unused);

static struct ina_timer timer = { .fire = expire_sessions };
static LIST_HEAD(, session) sessions;
static u32 session_count;
static struct ip_counts by_peer;
static void *tree;

/* The machines that have opened sessions, the latest first. */
static struct ina_addr joiners[SESSION_JOINERS_MAX];
static u32 joiner_count;

static void note_joiner(const struct ina_addr *from)
{
	u32 i = 0;

	while (i < joiner_count && !ina_ip_equal(&joiners[i], from))
		i++;
	if (i == SESSION_JOINERS_MAX)
		i--;
	else if (i == joiner_count)
		joiner_count++;
	memmove(joiners + 1, joiners, i * sizeof(*joiners));
	*joiners = *from;
}

const struct ina_addr *session_joiner(u32 index)
{
	return index < joiner_count ? &joiners[index] : NULL;
}

static struct session *find_session(u64 id)
{
	struct session **found = tfind(&id, &tree, compare_u64);

	return found ? *found : NULL;
}

static void expire_sessions(struct ina_timer *unused)
{
	struct session *session, *next;
	u64 time = ina_now_ns();

	list_for_each_entry_safe(session, next, &sessions) {
		if (time - session->used_at < SESSION_IDLE)
			continue;
		tdelete(session, &tree, compare_u64);
		LIST_REMOVE(session, link);
		ip_count_add(&by_peer, &session->from, -1);
		free(session);
		session_count--;
	}
	if (session_count)
		ina_timer_by(&timer, time + SESSION_IDLE);
}

static struct session *open_session(u64 id, const struct ina_addr *from)
{
	struct session *session;

	if (session_count == SESSIONS_MAX ||
	    ip_count_of(&by_peer, from) == PEER_SESSIONS_MAX)
		return NULL;
	session = must_alloc(1, sizeof(*session));
	session->id = id;
	session->challenge = join_random();
	session->used_at = ina_now_ns();
	if (!tsearch(session, &tree, compare_u64)) {
		free(session);
		return NULL;
	}
	LIST_INSERT_HEAD(&sessions, session, link);
	session->from = *from;
	note_joiner(from);
	ip_count_add(&by_peer, from, 1);
	session_count++;
	ina_timer_by(&timer, ina_now_ns() + SESSION_IDLE);
	return session;
}

void session_answer(const struct join_message *join,
		    const struct ina_datagram_addrs *addrs)
{
	struct session *session = find_session(join->session);
	struct join_message answer = *join;

	if (!session)
		return;
	answer.type = JOIN_ANSWER;
	answer.serial = ++session->serial;
	join_send(own_netns, &answer, &addrs->to, &addrs->from);
}

void session_wrong_key(struct join_message *join,
		       const struct ina_datagram_addrs *addrs)
{
	log_warn("refused a join from %s: %s", ina_ip_text(&addrs->from),
		 config.user ?
			 "its INA_KEY or job-key file is not this endpoint's" :
			 refusal_text(JOIN_REFUSED_KEY));
	join->type = JOIN_WRONG_KEY;
	join_send(own_netns, join, &addrs->to, &addrs->from);
}

void session_wrong_version(struct join_message *join,
			   const struct ina_datagram_addrs *addrs)
{
	join_count.refused++;
	log_warn(
		"refused a join from %s: it speaks version %u, and this inad version %d; run the same release on both",
		ina_ip_text(&addrs->from), join->type >> 4, JOIN_VERSION);
	join->type = JOIN_WRONG_VERSION;
	join->status = JOIN_VERSION;
	join_send(own_netns, join, &addrs->to, &addrs->from);
}

/* The refusal has serial 1, so a joiner that has already had an answer ignores it. */
static void refuse_session(struct join_message *join,
			   const struct ina_datagram_addrs *addrs)
{
	join_count.refused++;
	log_warn("refused a join from %s: too many sessions",
		 ina_ip_text(&addrs->from));
	join->type = JOIN_ANSWER;
	join->status = session_count == SESSIONS_MAX ? JOIN_REFUSED_FULL :
						       JOIN_REFUSED_SESSIONS;
	join->serial = 1;
	join_send(own_netns, join, &addrs->to, &addrs->from);
}

static void challenge(struct session *session, struct join_message *message,
		      const struct ina_datagram_addrs *addrs)
{
	if (message->challenge)
		join_count.stale++;
	else
		join_count.challenged++;
	if (message->type != JOIN_JOIN)
		return;
	session = session ?: open_session(message->session, &addrs->from);
	if (!session) {
		refuse_session(message, addrs);
		return;
	}
	message->type = JOIN_CHALLENGE;
	message->challenge = session->challenge;
	join_send(own_netns, message, &addrs->to, &addrs->from);
}

bool session_input(struct join_message *message,
		   const struct ina_datagram_addrs *addrs)
{
	struct session *session = find_session(message->session);

	if (!session || message->challenge != session->challenge) {
		challenge(session, message, addrs);
		return false;
	}
	if (message->counter <= session->counter) {
		join_count.replayed++;
		return false;
	}
	session->counter = message->counter;
	session->used_at = ina_now_ns();
	return true;
}
