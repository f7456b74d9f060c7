// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include <control/config/config.h>
#include <core/handshake/handshake.h>
#include <inad/host/flow.h>
#include <inad/joins/member.h>
#include <inad/joins/plans.h>
#include <inad/net/netns.h>
#include <inad/server/join_port.h>
#include <inad/server/local.h>
#include <inad/server/remote.h>
#include <inad/server/scraper.h>
#include <inad/switch/job.h>
#include <inad/switch/switch.h>
#include <inad/switch/worker/worker.h>
#include <util/must.h>

#include "files.h"
#include "inad.h"
#include "socket.h"

#define STEPS_MAX 40
/* More events than this, with nothing coming in, are a loop. */
#define TURNS_MAX 2000

static struct call calls[INAD_CALLS];
static struct worker *workers[2];

static const char settings[] = "version = 1\n"
			       "key_file = key\n"
			       "socket = /dev/null/inad\n"
			       "metrics = 10.0.0.1:9623\n"
			       "user_connections = 3\n"
			       "[host]\n"
			       "endpoint = 10.0.0.1\n"
			       "endpoint = 10.0.0.2 capacity=2\n"
			       "endpoint = fd00::2\n"
			       "user_flows = 2\n"
			       "[switch]\n"
			       "slots = 2\n"
			       "workers = 2\n"
			       "worker_memory_mib = 8\n"
			       "parent = 10.0.0.9\n"
			       "[user 1]\n"
			       "quota = 1\n";

int __wrap_cluster_key_read(const char *what, const char *path, u8 *key,
			    char *error)
{
	memset(key, 'k', KEY_BYTES);
	return 0;
}

struct netlink *__wrap_netlink_open(int bus)
{
	return must_alloc(1, sizeof(struct netlink));
}

int __wrap_netlink_call(struct netlink *netlink, void *each, void *data)
{
	return -ENODEV;
}

int __wrap_netns_route(struct netns *netns, const struct ina_addr *from,
		       const struct ina_addr *to, struct route *route)
{
	*route = (struct route){
		.ifindex = 2,
		.source = inad_addr(ina_addr_is_v4(to) ? 1 : 129, 0),
	};
	route->local = ina_ip_equal(to, &route->source);
	return to->ip[3] >> 24 == 7 ? -ENETUNREACH : 0;
}

/* User 0 is the administrator, whoever runs this. */
uid_t __wrap_geteuid(void)
{
	return 0;
}

/* No thread starts. inad_run_until_idle() gives the workers their turns. */
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*run)(void *), struct worker *worker)
{
	workers[worker->number] = worker;
	*thread = 0;
	return 0;
}

/* A measurement needs threads of its own. */
json_t *__wrap_load_serve(json_t *request)
{
	return json_object();
}

int __wrap_pthread_detach(pthread_t thread)
{
	return 0;
}

/* One socket is both ends, and mock_sent() returns what is written to it. */
int __wrap_socketpair(int family, int type, int protocol, int *pair)
{
	pair[0] = mock_open(family, SOCK_DGRAM);
	pair[1] = pair[0];
	return 0;
}

/* A mock socket takes no pages. */
bool __wrap_ina_batch_splices(void)
{
	return false;
}

void mock_wait(int fd)
{
}

void mock_sent(int fd, const struct mock_message *mock_message)
{
	for (u32 i = 0; i < ARRAY_SIZE(workers); i++)
		if (workers[i] && fd == workers[i]->socket[1].fd)
			mock_write(fd, mock_message);
	if (fd == own_netns->joins.fd)
		inad_hear_join(mock_message);
	for (struct call *call = calls; call < calls + INAD_CALLS; call++) {
		size_t size = ina_min(mock_message->size,
				      sizeof(call->heard) - call->size);

		if (call->fd != fd)
			continue;
		memcpy(call->heard + call->size, mock_message->data, size);
		call->size += size;
	}
}

struct ina_addr inad_addr(u8 number, u16 port)
{
	struct ina_addr addr = { { 0xfd, 0, 0, (u32)(number % 128) << 24 },
				 .port = htons(port) };

	if (number < 128) {
		addr.ip[0] = 0;
		addr.ip[2] = htonl(0xffff);
		addr.ip[3] |= 10;
	}
	return addr;
}

void inad_run_until_idle(void)
{
	for (u32 turns = 0, idle = 0; idle < 2; turns++) {
		MUST(turns < TURNS_MAX);
		ina_loop_turn();
		for (u32 i = 0; i < ARRAY_SIZE(workers); i++)
			worker_turn(workers[i]);
		idle = mock_idle ? idle + 1 : 0;
	}
	for (u32 i = 0; i < INAD_CALLS; i++)
		if (!mock_is_open(calls[i].fd))
			calls[i].fd = -1;
}

void inad_tell(int fd, const struct mock_message *mock_message)
{
	mock_write(fd, mock_message);
	inad_run_until_idle();
}

static void hang_up(struct call *call)
{
	mock_hang_up(call->fd);
	inad_run_until_idle();
	MUST(call->fd < 0);
}

void inad_call(struct call *call, int listener, u32 uid)
{
	hang_up(call);
	call->fd = mock_call(listener, uid);
	call->uid = uid;
	call->size = 0;
	inad_run_until_idle();
}

struct call *inad_take_call(struct input *input)
{
	return &calls[take(input, 1) % INAD_CALLS];
}

void inad_hang_up(struct input *input)
{
	hang_up(inad_take_call(input));
}

void inad_pass_time(struct input *input)
{
	mock_now += INA_MS << take(input, 1) % 14;
	inad_run_until_idle();
}

/* Rank r has the r-th address, except that this rank and rank 0 swap theirs. */
void inad_open_flow(struct input *input)
{
	struct call *call = inad_take_call(input);
	u32 how = take(input, 1), size = 1 + take(input, 1) % 4;
	struct ina_agent_flow flow = { .type = INA_AGENT_FLOW,
				       .version = INA_AGENT_VERSION,
				       .layout = INA_FLOW_LAYOUT };
	struct mock_message mock_message = { .data = &flow,
					     .size = sizeof(flow) };

	flow.job = flow.params.token = how % 4;
	flow.rank = how / 4 % 4 % size;
	ina_params_make(&flow.params, size, how / 16 % 2, INA_PAYLOAD_MIN);
	for (u32 rank = 0; rank < size; rank++)
		flow.peer[rank] =
			inad_addr(how / 128 * 128 + 1 + rank, 23500 + how % 16);
	flow.local = flow.peer[0];
	flow.peer[0] = flow.peer[flow.rank];
	flow.peer[flow.rank] = flow.local;
	take_patch(input, &flow, offsetof(struct ina_agent_flow, peer[4]));
	inad_call(call, mock_bound(SOCK_SEQPACKET, 0), how / 32 % 3);
	mock_message.passed = ina_max(mock_udp(&flow.local) + 1, 1) - 1;
	inad_tell(call->fd, &mock_message);
}

static void start(void)
{
	char error[CONFIG_ERROR_BYTES];

	files_mount(&(struct input){ (const u8 *)settings, strlen(settings) });
	MUST(sodium_init() >= 0 && !config_read("0", &config, error));
	files_unmount();
	config_path = "0";
	ina_loop_open();
	join_port_start();
	local_start();
	scrapers_start();
	plans_start();
	remote_start();
	switch_start();
}

static void withdraw_plans(void)
{
	while (!TAILQ_EMPTY(&plans)) {
		json_t *hosts = json_pack(
			"[s]", ina_ip_text(TAILQ_FIRST(&plans)->addr));

		MUST(plans_withdraw(hosts));
		json_decref(hosts);
	}
	jobs_refresh();
}

void inad_run(struct input *input, const struct step *steps)
{
	FILE *log = stderr;
	u32 sockets;

	stderr = nowhere;
	if (!own_netns)
		start();
	sockets = mock_open_count();
	take_steps(input, steps, STEPS_MAX);
	for (u32 i = 0; i < INAD_CALLS; i++)
		hang_up(&calls[i]);
	withdraw_plans();
	for (u32 i = 0; i < 2; i++) {
		mock_now += 20 * INA_SECOND;
		inad_run_until_idle();
	}
	MUST(LIST_EMPTY(&flows) && LIST_EMPTY(&jobs) && !job_count);
	MUST(mock_open_count() == sockets);
	for (u32 i = 0; i < ARRAY_SIZE(workers); i++)
		MUST(!workers[i]->jobs && !workers[i]->core.held[0] &&
		     !workers[i]->core.held[1]);
	contacts_drop(own_netns);
	inad_forget_joins();
	stderr = log;
}
