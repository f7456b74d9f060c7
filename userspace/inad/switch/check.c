// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>

#include "check.h"
#include "check_cpu.h"
#include "inad/xdp/interface.h"
#include "inad/log/log.h"
#include "util/must.h"

#define FIRST_GAP (10 * INA_MS)
#define RETRY_GAP (50 * INA_MS)
#define PROVEN_GAP (250 * INA_MS)
/* For a way that has failed, or whose neighbour has echoed nothing for so long. */
#define SLOW_GAP INA_SECOND
#define MISSES_MAX 8
/* A neighbour that has been busy echoes many checks at once, in any order. */
#define MISSES_SPAN (300 * INA_MS)

#define SAME_PLACE(name, fast_name)              \
	(offsetof(struct join_message, name) == \
	 offsetof(struct ina_fast_join, fast_name))

_Static_assert(sizeof(struct join_message) == sizeof(struct ina_fast_join) &&
		       SAME_PLACE(job, cpu) && SAME_PLACE(session, session) &&
		       SAME_PLACE(code, code) &&
		       JOIN_REFLECT == INA_JOIN_REFLECT &&
		       JOIN_REFLECTED == INA_JOIN_REFLECTED &&
		       CHECK_BY_SOCKET == INA_CHECK_BY_SOCKET,
	       "XDP reads joins as inad writes them");

struct way {
	LIST_ENTRY(way) link;
	struct ina_hop hop; /* to the neighbour's join port */
	u32 leases;
	enum check_state state;
	u64 id;
	/* The numbers of the last check that was sent, arrived, and was missed. */
	u64 sent, arrived, missed;
	u64 arrived_from_first_cpu;
	u32 misses; /* in a row */
	u64 sent_at, echoed_at, first_missed_at;
};

static void send_due(struct timer *unused);

static struct timer timer = { .fire = send_due };
static LIST_HEAD(, way) ways;

static void send_check(const struct way *way, enum join_check how)
{
	struct join_message check = { .type = JOIN_CHECK,
				      .status = how,
				      .job = how == CHECK_BY_XDP ?
						     check_cpu_last() :
						     0,
				      .session = way->id,
				      .counter = way->sent };
	struct ina_addr from = {};

	memcpy(from.ip, &way->hop.link.local, sizeof(from.ip));
	site_send(home, &check, &from, &way->hop.addr);
}

static void note_loss(const struct way *way)
{
	bool cpu = way->arrived_from_first_cpu > way->arrived &&
		   way->arrived_from_first_cpu + MISSES_MAX > way->missed;

	interface_note_loss(way->hop.link.ifindex,
			    cpu ? LOSS_SENT_FROM_CPU : LOSS_SENT,
			    check_cpu_last());
}

static bool has_failed_way(u32 ifindex)
{
	const struct way *way;

	LIST_FOREACH(way, &ways, link)
		if (way->state == CHECK_FAILED &&
		    way->hop.link.ifindex == ifindex)
			return true;
	return false;
}

/* Lets @way's leases into their jobs' tables, with XDP or without. */
static void conclude(struct way *way, enum check_state state)
{
	struct lease *lease;
	struct job *job;

	if (state != way->state &&
	    (state == CHECK_FAILED || way->state == CHECK_FAILED))
		say("XDP's frames %s %s",
		    state == CHECK_FAILED ? "do not reach" : "again reach",
		    ina_ip_text(&way->hop.addr));
	way->state = state;
	if (state == CHECK_PROVEN && !has_failed_way(way->hop.link.ifindex))
		interface_note_loss(way->hop.link.ifindex, LOSS_NONE, 0);
	LIST_FOREACH(job, &jobs, link) {
		TAILQ_FOREACH(lease, &job->leases, link) {
			if (lease->way != way)
				continue;
			lease->awaits_check = false;
			job_changed(job);
		}
	}
}

static u64 due_at(const struct way *way)
{
	u64 gap = PROVEN_GAP;

	if (!way->sent)
		return 0;
	if (way->state == CHECK_FAILED ||
	    way->sent_at > way->echoed_at + SLOW_GAP)
		gap = SLOW_GAP;
	else if (way->misses)
		gap = way->missed == way->sent ? RETRY_GAP : PROVEN_GAP;
	else if (way->state == CHECK_UNPROVEN)
		gap = ina_min(way->sent * FIRST_GAP, PROVEN_GAP);
	return way->sent_at + gap;
}

static void send_checks(struct way *way, u64 time)
{
	bool doubted = way->arrived != way->sent;

	way->sent++;
	way->sent_at = time;
	bpf_map_update_elem(xdp.checks, &way->id, &way->hop, BPF_ANY);
	send_check(way, CHECK_BY_XDP);
	if (!doubted)
		return;
	if (check_cpu_last())
		send_check(way, CHECK_BY_FIRST_CPU);
	send_check(way, way->state == CHECK_FAILED ? CHECK_GIVEN_UP :
						     CHECK_BY_SOCKET);
	/* A neighbour that echoes nothing gets the workers' help meanwhile. */
	if (way->state == CHECK_UNPROVEN && time > way->echoed_at + SLOW_GAP)
		conclude(way, CHECK_UNPROVEN);
}

static void send_due(struct timer *unused)
{
	u64 time = ina_now_ns();
	struct way *way;

	check_cpu_update();
	LIST_FOREACH(way, &ways, link) {
		if (due_at(way) <= time)
			send_checks(way, time);
		timer_by(&timer, due_at(way));
	}
}

static void take_miss(struct way *way, u64 number)
{
	way->missed = number;
	if (!way->misses++)
		way->first_missed_at = ina_now_ns();
	if (way->misses < MISSES_MAX ||
	    ina_now_ns() - way->first_missed_at < MISSES_SPAN)
		return;
	note_loss(way);
	if (way->state == CHECK_FAILED)
		return;
	send_check(way, CHECK_GIVEN_UP);
	conclude(way, CHECK_FAILED);
}

void check_take_echo(const struct join_message *echo)
{
	struct way *way;

	LIST_FOREACH(way, &ways, link)
		if (way->id == echo->session)
			break;
	if (!way || echo->counter <= way->arrived || echo->counter > way->sent)
		return;
	way->echoed_at = ina_now_ns();
	if (echo->status == CHECK_BY_FIRST_CPU) {
		way->arrived_from_first_cpu = echo->counter;
	} else if (echo->status == CHECK_BY_XDP) {
		way->arrived = echo->counter;
		way->misses = 0;
		if (way->state != CHECK_PROVEN)
			conclude(way, CHECK_PROVEN);
	} else if (echo->counter > way->missed) {
		take_miss(way, echo->counter);
	}
	timer_by(&timer, due_at(way));
}

enum check_state check_state(const struct lease *lease)
{
	return lease->way ? lease->way->state : lease->inherited;
}

void check_leave(struct lease *lease)
{
	struct way *way = lease->way;

	lease->way = NULL;
	lease->awaits_check = false;
	if (!way || --way->leases)
		return;
	bpf_map_delete_elem(xdp.checks, &way->id);
	LIST_REMOVE(way, link);
	free(way);
}

static struct way *way_for(const struct ina_hop *hop, enum check_state state)
{
	struct way *way;

	LIST_FOREACH(way, &ways, link)
		if (!memcmp(&way->hop, hop, sizeof(*hop)))
			return way;
	way = must_alloc(1, sizeof(*way));
	way->hop = *hop;
	way->state = state;
	way->id = join_random();
	way->echoed_at = ina_now_ns();
	LIST_INSERT_HEAD(&ways, way, link);
	timer_by(&timer, ina_now_ns());
	return way;
}

/* A running job does not leave XDP for the round trip that a new way takes. */
void check_follow(struct lease *lease)
{
	enum check_state before = check_state(lease);
	struct ina_hop hop = lease_hop(lease);
	struct way *way = NULL;

	hop.addr = lease->arrival.from;
	if (interface_merges(hop.link.ifindex))
		way = way_for(&hop, before);
	if (way == lease->way)
		return;
	check_leave(lease);
	lease->way = way;
	lease->inherited = CHECK_UNPROVEN;
	if (way)
		way->leases++;
}
