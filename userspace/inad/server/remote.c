// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad's end of control/message.h. Until it shows the key, a caller is a stranger. */
#include <errno.h>

#include "control/config/config.h"
#include "listener.h"
#include "control/message.h"
#include "inad/log/log.h"
#include "util/must.h"
#include "remote.h"

#define CALLS_MAX 16
#define LIFETIME (30 * INA_SECOND)

struct call {
	struct seat seat;
	struct watch watch;
	struct timer deadline;
	struct parcel parcel;
};

static void evict(struct seat *seat);

static struct room room = ROOM(room, CALLS_MAX, evict);

static struct call *call_of(struct watch *watch)
{
	return container_of(watch, struct call, watch);
}

static void hang_up(struct call *call)
{
	timer_stop(&call->deadline);
	watch_close(&call->watch);
	parcel_clear(&call->parcel);
	room_leave(&room, &call->seat);
	free(call);
}

static void evict(struct seat *seat)
{
	hang_up(container_of(seat, struct call, seat));
}

static void timed_out(struct timer *timer)
{
	hang_up(container_of(timer, struct call, deadline));
}

/* Closing on unread bytes would reset the connection, and lose the reply. */
static void drain(struct watch *watch)
{
	ssize_t size = recv(watch->fd, NULL, PARCEL_BODY_MAX, MSG_TRUNC);

	if (!size || (size < 0 && errno != EAGAIN))
		hang_up(call_of(watch));
}

static void take_request(struct watch *watch);

static void send_parcel(struct watch *watch)
{
	struct call *call = call_of(watch);
	int err = parcel_send(&call->parcel, watch->fd);

	if (err && err != -EAGAIN)
		hang_up(call);
	if (err)
		return;
	call->seat.served = false;
	watch->ready = call->parcel.head.type == PARCEL_GREETING ?
			       take_request :
			       drain;
	watch_for(watch, EPOLLIN);
}

static void answer(struct call *call, enum parcel_type type, json_t *reply)
{
	parcel_pack(&call->parcel, type, reply ? config.key : NULL,
		    reply ? json_dumps(reply, JSON_COMPACT) : NULL);
	json_decref(reply);
	call->watch.ready = send_parcel;
	watch_for(&call->watch, EPOLLOUT);
}

static void take_request(struct watch *watch)
{
	struct call *call = call_of(watch);
	json_t *request = NULL;
	int err = parcel_receive(&call->parcel, watch->fd, PARCEL_REQUEST,
				 config.key, &request);

	/* There is a body only after a head under the key. */
	call->seat.served = !err || call->parcel.body;
	if (!err) {
		answer(call, PARCEL_REPLY, remote_serve(request));
	} else if (err == -EKEYREJECTED) {
		complain("refused a request from %s: the cluster keys differ",
			 ina_ip_text(&call->seat.from));
		answer(call, PARCEL_WRONG_KEY, NULL);
	} else if (err != -EAGAIN) {
		hang_up(call);
	}
	json_decref(request);
}

static void take_call(int fd, const struct ina_addr *from)
{
	struct call *call = must_alloc(1, sizeof(*call));

	room_enter(&room, &call->seat, from);
	call->watch.fd = fd;
	call->deadline.fire = timed_out;
	timer_by(&call->deadline, ina_now_ns() + LIFETIME);
	answer(call, PARCEL_GREETING, NULL);
}

void remote_start(void)
{
	static struct listener listener = { .take = take_call,
					    .both_families = true };
	struct ina_addr any = { .port = htons(config_port(INA_PORT_JOIN)) };
	int error = listener_start_tcp(&listener, AF_INET6, &any);

	if (error == -EAFNOSUPPORT)
		error = listener_start_tcp(&listener, AF_INET, &any);
	if (error)
		say("takes no plans: cannot listen on TCP port %u: %s",
		    config_port(INA_PORT_JOIN), strerror(-error));
}
