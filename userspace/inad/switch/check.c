// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>

#include <inad/joins/join.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <inad/xdp/interface.h>
#include <inad/xdp/xdp.h>
#include <util/must.h>

#include "check.h"
#include "check_cpu.h"
#include "job.h"

#define FIRST_GAP (10 * INA_MS)
#define RETRY_GAP (50 * INA_MS)
#define PROVEN_GAP (250 * INA_MS)
/* The interval for a failed path, or one whose neighbour has been silent this long. */
#define SLOW_GAP INA_SECOND
#define MISSES_MAX 8
/*
 * Misses must also span this long, since a busy neighbour echoes many checks at once
 * and in any order.
 */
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

struct check_path {
	LIST_ENTRY(check_path) link;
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

static void send_due(struct ina_timer *unused);

static struct ina_timer timer = { .fire = send_due };
static LIST_HEAD(, check_path) paths;

static void send_check(const struct check_path *path, enum join_check how)
{
	struct join_message check = { .type = JOIN_CHECK,
				      .status = how,
				      .job = how == CHECK_BY_XDP ?
						     check_cpu_last() :
						     0,
				      .session = path->id,
				      .counter = path->sent };
	struct ina_addr from = {};

	memcpy(from.ip, &path->hop.link.local, sizeof(from.ip));
	join_send(own_netns, &check, &from, &path->hop.addr);
}

static void note_loss(const struct check_path *path)
{
	bool cpu = path->arrived_from_first_cpu > path->arrived &&
		   path->arrived_from_first_cpu + MISSES_MAX > path->missed;

	interface_note_loss(path->hop.link.ifindex,
			    cpu ? LOSS_SENT_FROM_CPU : LOSS_SENT,
			    check_cpu_last());
}

static bool has_failed_path(u32 ifindex)
{
	const struct check_path *path;

	LIST_FOREACH(path, &paths, link)
		if (path->state == CHECK_FAILED &&
		    path->hop.link.ifindex == ifindex)
			return true;
	return false;
}

/* Sets the state, and lets @path's waiting leases into their jobs' tables. */
static void set_path_state(struct check_path *path, enum check_state state)
{
	struct lease *lease;
	struct job *job;

	if (state != path->state &&
	    (state == CHECK_FAILED || path->state == CHECK_FAILED))
		log_info("XDP's frames %s %s",
			 state == CHECK_FAILED ? "do not reach" : "again reach",
			 ina_ip_text(&path->hop.addr));
	path->state = state;
	if (state == CHECK_PROVEN && !has_failed_path(path->hop.link.ifindex))
		interface_note_loss(path->hop.link.ifindex, LOSS_NONE, 0);
	LIST_FOREACH(job, &jobs, link) {
		TAILQ_FOREACH(lease, &job->leases, link) {
			if (lease->path != path)
				continue;
			lease->awaits_check = false;
			job_changed(job);
		}
	}
}

static u64 due_at(const struct check_path *path)
{
	u64 gap = PROVEN_GAP;

	if (!path->sent)
		return 0;
	if (path->state == CHECK_FAILED ||
	    path->sent_at > path->echoed_at + SLOW_GAP)
		gap = SLOW_GAP;
	else if (path->misses)
		gap = path->missed == path->sent ? RETRY_GAP : PROVEN_GAP;
	else if (path->state == CHECK_UNPROVEN)
		gap = ina_min(path->sent * FIRST_GAP, PROVEN_GAP);
	return path->sent_at + gap;
}

static void send_checks(struct check_path *path, u64 time)
{
	bool doubted = path->arrived != path->sent;

	path->sent++;
	path->sent_at = time;
	bpf_map_update_elem(xdp.checks, &path->id, &path->hop, BPF_ANY);
	send_check(path, CHECK_BY_XDP);
	if (!doubted)
		return;
	if (check_cpu_last())
		send_check(path, CHECK_BY_FIRST_CPU);
	send_check(path, path->state == CHECK_FAILED ? CHECK_GIVEN_UP :
						       CHECK_BY_SOCKET);
	/* Stop waiting for a silent neighbour, and let the workers serve it meanwhile. */
	if (path->state == CHECK_UNPROVEN && time > path->echoed_at + SLOW_GAP)
		set_path_state(path, CHECK_UNPROVEN);
}

static void send_due(struct ina_timer *unused)
{
	u64 time = ina_now_ns();
	struct check_path *path;

	check_cpu_update();
	LIST_FOREACH(path, &paths, link) {
		if (due_at(path) <= time)
			send_checks(path, time);
		ina_timer_by(&timer, due_at(path));
	}
}

static void take_miss(struct check_path *path, u64 number)
{
	path->missed = number;
	if (!path->misses++)
		path->first_missed_at = ina_now_ns();
	if (path->misses < MISSES_MAX ||
	    ina_now_ns() - path->first_missed_at < MISSES_SPAN)
		return;
	note_loss(path);
	if (path->state == CHECK_FAILED)
		return;
	send_check(path, CHECK_GIVEN_UP);
	set_path_state(path, CHECK_FAILED);
}

void check_take_echo(const struct join_message *echo)
{
	struct check_path *path;

	LIST_FOREACH(path, &paths, link)
		if (path->id == echo->session)
			break;
	if (!path || echo->counter <= path->arrived ||
	    echo->counter > path->sent)
		return;
	path->echoed_at = ina_now_ns();
	if (echo->status == CHECK_BY_FIRST_CPU) {
		path->arrived_from_first_cpu = echo->counter;
	} else if (echo->status == CHECK_BY_XDP) {
		path->arrived = echo->counter;
		path->misses = 0;
		if (path->state != CHECK_PROVEN)
			set_path_state(path, CHECK_PROVEN);
	} else if (echo->counter > path->missed) {
		take_miss(path, echo->counter);
	}
	ina_timer_by(&timer, due_at(path));
}

enum check_state check_state(const struct lease *lease)
{
	return lease->path ? lease->path->state : lease->inherited;
}

void check_leave(struct lease *lease)
{
	struct check_path *path = lease->path;

	lease->path = NULL;
	lease->awaits_check = false;
	if (!path || --path->leases)
		return;
	bpf_map_delete_elem(xdp.checks, &path->id);
	LIST_REMOVE(path, link);
	free(path);
}

static struct check_path *path_for(const struct ina_hop *hop,
				   enum check_state state)
{
	struct check_path *path;

	LIST_FOREACH(path, &paths, link)
		if (!memcmp(&path->hop, hop, sizeof(*hop)))
			return path;
	path = must_alloc(1, sizeof(*path));
	path->hop = *hop;
	path->state = state;
	path->id = join_random();
	path->echoed_at = ina_now_ns();
	LIST_INSERT_HEAD(&paths, path, link);
	ina_timer_by(&timer, ina_now_ns());
	return path;
}

/* A new path inherits the lease's state, so a running job stays in XDP meanwhile. */
void check_follow(struct lease *lease)
{
	enum check_state before = check_state(lease);
	struct ina_hop hop = lease_hop(lease);
	struct check_path *path = NULL;

	hop.addr = lease->addrs.from;
	if (interface_merges(hop.link.ifindex))
		path = path_for(&hop, before);
	if (path == lease->path)
		return;
	check_leave(lease);
	lease->path = path;
	lease->inherited = CHECK_UNPROVEN;
	if (path)
		path->leases++;
}
