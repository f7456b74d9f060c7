// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The one measurement that runs, or ran last. */
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include <inad/joins/join.h>
#include <inad/joins/member.h>
#include <inad/net/netns.h>
#include <util/capacity.h>
#include <util/net/udp.h>
#include <util/text.h>

#include "load.h"
#include "load_lane.h"

#define GAP (10 * INA_MS)
#define COUNT_MS_MAX 10000
/* The time allowed for the joins, and again for the first answer. */
#define TIMEOUT (4 * INA_SECOND)
#define PORT_TRIES 64
#define ETHERNET_UDP_BYTES (14 + 8)

struct lane {
	struct load_lane shared;
	struct member member[LOAD_RANKS];
	u16 port[LOAD_RANKS];
	pthread_t thread;
	bool started;
};

static void tick(struct ina_timer *timer);

static struct ina_timer timer = { .fire = tick };
static struct {
	json_int_t id; /* its caller's random number; also the token of echoes */
	enum {
		ENDED,
		JOINING,
		RUNNING
	} state;
	enum load_kind kind;
	struct ina_addr to, source;
	u32 payload, lanes;
	u64 count_ns, deadline;
	struct lane lane[INA_LANES_MAX];
	char reason[INA_ERROR_BYTES]; /* why it has failed, or empty */
} run;

static u32 ranks(void)
{
	return run.kind == LOAD_SUMS ? LOAD_RANKS : 1;
}

/* Waits for the threads, which look at @stop at least every few milliseconds. */
static void end_run(void)
{
	for (u32 i = 0; i < run.lanes; i++)
		run.lane[i].shared.stop = true;
	for (struct lane *lane = run.lane; lane < run.lane + run.lanes;
	     lane++) {
		if (lane->started)
			pthread_join(lane->thread, NULL);
		for (u32 rank = 0; rank < LOAD_RANKS; rank++) {
			member_leave(&lane->member[rank]);
			if (lane->port[rank])
				close(lane->shared.fd[rank]);
		}
	}
	ina_timer_stop(&timer);
	run.state = ENDED;
}

static void start_threads(void)
{
	run.state = RUNNING;
	run.deadline = ina_now_ns() + 2 * run.count_ns + TIMEOUT;
	for (struct lane *lane = run.lane; lane < run.lane + run.lanes;
	     lane++) {
		int error = pthread_create(&lane->thread, NULL, load_lane_run,
					   &lane->shared);

		lane->started = !error;
		if (error) {
			ina_explain(run.reason, 0, "cannot start a thread: %s",
				    strerror(error));
			return;
		}
	}
}

static bool joined(void)
{
	for (u32 i = 0; i < run.lanes * LOAD_RANKS; i++) {
		const struct member *member =
			&run.lane[i / LOAD_RANKS].member[i % LOAD_RANKS];

		if (member_holds_lease(member))
			continue;
		if (member->refusal || ina_now_ns() >= run.deadline)
			ina_explain(run.reason, 0, "%s",
				    member->refusal ?:
						      "it does not answer joins");
		return false;
	}
	return true;
}

static bool threads_done(void)
{
	for (u32 i = 0; i < run.lanes; i++)
		if (!run.lane[i].shared.done)
			return false;
	return true;
}

static void tick(struct ina_timer *unused)
{
	if (run.state == JOINING && joined())
		start_threads();
	if (*run.reason || (run.state == RUNNING &&
			    (threads_done() || ina_now_ns() >= run.deadline)))
		end_run();
	else
		ina_timer_by(&timer, ina_now_ns() + GAP);
}

/* Uses a port of the ranks' range, so that the same firewall rules apply. */
static int open_socket(struct lane *lane, u32 rank)
{
	const struct ina_tunables tune = { .port_min = config.ports.first,
					   .port_max = config.ports.last };
	u32 port = 0;
	bool v4 = ina_addr_is_v4(&run.to);
	int fd = ina_udp_open(v4, ""), error = fd < 0 ? fd : -EADDRINUSE;

	for (u32 i = 0; i < PORT_TRIES && error == -EADDRINUSE; i++) {
		port = ina_pick_rank_port(&tune, join_random(), 0);
		error = ina_udp_bind(fd, v4, port);
	}
	if (error) {
		if (fd >= 0)
			close(fd);
		return ina_explain(run.reason, error, "no UDP port: %s",
				   strerror(-error));
	}
	lane->shared.fd[rank] = fd;
	lane->port[rank] = port;
	return 0;
}

static void join(struct lane *lane, u32 rank)
{
	struct join_message claim = { .token = lane->shared.token,
				      .addr = run.source,
				      .size = LOAD_RANKS,
				      .payload = run.payload,
				      .uid = geteuid() };

	claim.addr.port = htons(lane->port[rank]);
	ina_ranks_add(&claim.ranks, rank);
	member_join(&lane->member[rank], own_netns, &lane->shared.to, &claim);
}

static void open_lane(struct lane *lane, u16 port)
{
	struct load_lane *shared = &lane->shared;

	shared->kind = run.kind;
	shared->to = run.to;
	shared->to.port = htons(port);
	shared->token = run.kind == LOAD_SUMS ? join_random() : (u64)run.id;
	shared->payload = run.payload;
	shared->count_ns = run.count_ns;
	for (u32 rank = 0; rank < ranks() && !open_socket(lane, rank); rank++)
		if (run.kind == LOAD_SUMS)
			join(lane, rank);
}

/* Opens as many lanes as a job would have, but no more than the peer has @ports. */
static void open_lanes(const json_t *ports)
{
	int mtu = ina_udp_route(&run.to, "", &run.source);
	cpu_set_t cpus = {};

	run.payload =
		ina_payload_for_mtu(mtu < 0 ? 0 : mtu, ina_addr_is_v4(&run.to));
	if (!run.payload) {
		ina_explain(run.reason, 0, "%s",
			    strerror(mtu < 0 ? -mtu : EMSGSIZE));
		return;
	}
	run.lanes = ina_lanes_for(ina_link_mbps_at(&run.source),
				  ina_cpus_allowed(&cpus) - 1);
	if (run.kind == LOAD_ECHOES)
		run.lanes = ina_min(run.lanes, json_array_size(ports));
	for (u32 i = 0; i < run.lanes && !*run.reason; i++)
		open_lane(&run.lane[i],
			  run.kind == LOAD_ECHOES ?
				  json_integer_value(json_array_get(ports, i)) :
				  config_port(INA_PORT_SWITCH));
}

static json_t *refusal(const char *reason)
{
	return json_pack("{ss}", "error", reason);
}

static json_t *begin(json_t *request, json_int_t id, enum load_kind kind)
{
	json_t *ports = NULL, *own;
	struct ina_addr to;
	const char *text;
	json_int_t ms;

	if (json_unpack(request, "{ss sI s?o}", "to", &text, "ms", &ms, "ports",
			&ports) ||
	    !ina_ip_parse(text, &to) || !ina_ip_is_unicast(&to) || ms < 1 ||
	    ms > COUNT_MS_MAX ||
	    (kind == LOAD_ECHOES && !json_array_size(ports)))
		return refusal(
			"a load needs a unicast address, 1 to 10000 ms, and for echoes the ports");
	if (run.state != ENDED)
		return refusal("another measurement is running; try again");
	memset(&run, 0, sizeof(run));
	run.id = id;
	run.kind = kind;
	run.to = to;
	run.to.port = htons(config_port(INA_PORT_SWITCH));
	run.count_ns = ms * INA_MS;
	run.state = JOINING;
	run.deadline = ina_now_ns() + TIMEOUT;
	open_lanes(ports);
	if (!*run.reason && kind != LOAD_SUMS)
		start_threads();
	if (*run.reason) {
		end_run();
		return refusal(run.reason);
	}
	ina_timer_by(&timer, ina_now_ns() + GAP);
	own = json_array();
	for (u32 i = 0; i < run.lanes; i++)
		json_array_append_new(own, json_integer(*run.lane[i].port));
	return json_pack("{so}", "ports", own);
}

static json_t *result(void)
{
	u32 frame = run.payload + sizeof(struct ina_hdr) + ETHERNET_UDP_BYTES +
		    (ina_addr_is_v4(&run.to) ? 20 : 40);
	json_int_t sent = 0, answered = 0, passed = 0, wrong = 0;
	double gbps = 0;

	for (u32 i = 0; i < run.lanes; i++) {
		const struct load_lane *lane = &run.lane[i].shared;

		gbps += lane->ns ? 8.0 * frame * lane->frames / lane->ns : 0;
		sent += lane->sent;
		answered += lane->answered;
		passed += lane->passed;
		wrong += lane->wrong;
	}
	return json_pack("{sb sf sf si sI sI sI sI}", "done", true, "gbps",
			 gbps, "payload_share", (double)run.payload / frame,
			 "lanes", run.lanes, "sent", sent, "answered", answered,
			 "passed", passed, "wrong", wrong);
}

static json_t *report(json_int_t id)
{
	if (id != run.id)
		return refusal("another measurement has taken its place");
	if (run.state != ENDED && run.kind == LOAD_REFLECT)
		end_run();
	if (run.state != ENDED)
		return json_pack("{sb}", "done", false);
	return *run.reason ? refusal(run.reason) : result();
}

json_t *load_serve(json_t *request)
{
	static const char *const kinds[] = { [LOAD_SUMS] = "sums",
					     [LOAD_ECHOES] = "echoes",
					     [LOAD_REFLECT] = "reflect" };
	const char *kind = NULL;
	json_int_t id;

	if (json_unpack(request, "{sI s?s}", "id", &id, "kind", &kind) || !id)
		return refusal("a load needs an id");
	if (!kind)
		return report(id);
	for (u32 i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kind, kinds[i]))
			return begin(request, id, i);
	return refusal("a load is of the kind sums, echoes or reflect");
}
