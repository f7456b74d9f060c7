// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <control/message.h>

#include "client.h"
#include "tools/operate/internal.h"

#define DEFAULT_KEY_FILE "/etc/ina/cluster.key"
#define AT_ONCE 128

enum stage {
	AWAITS_GREETING,
	SENDS,
	AWAITS_REPLY
};

struct trip {
	struct errand *errand; /* NULL: the place is free */
	struct parcel parcel;
	enum stage stage;
	u64 deadline;
};

int courier_open(struct courier *courier, const char *key_file, u32 port,
		 u32 timeout_ms, char error[PLAN_ERROR_BYTES])
{
	const struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	json_t *status = key_file && port ? NULL : ask_inad("status", error);
	json_t *config = json_object_get(status, "config");
	u32 first = json_integer_value(
		json_array_get(json_object_get(config, "ports"), 0));
	int err;

	courier->port = port ?: (first ?: tune.port_min) + INA_PORT_JOIN;
	courier->timeout_ms = timeout_ms;
	if (!key_file)
		key_file = config ? text_at(config, "key_file") :
				    DEFAULT_KEY_FILE;
	if (sodium_init() < 0)
		err = plan_explain(error, -EIO, "cannot start libsodium");
	else
		err = cluster_key_read("the cluster key", key_file,
				       courier->key, error);
	json_decref(status);
	return err;
}

/* A lab's nodes have its addresses, whatever the cluster's file says. */
static bool resolve_in_lab(const char *lab, const char *name,
			   struct ina_addr *addr)
{
	char *path = must_format("%s/%s/address", lab, name);
	char line[INET6_ADDRSTRLEN];
	bool found = file_line(path, line, sizeof(line)) &&
		     ina_ip_parse(line, addr);

	free(path);
	return found;
}

int courier_resolve(const struct cluster_node *node, struct ina_addr *addr,
		    char error[PLAN_ERROR_BYTES])
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found, *best;
	const char *lab = ina_getenv("INA_LAB");
	int failure;

	/* A plan names an endpoint that it has learnt by its address. */
	if (lab && !resolve_in_lab(lab, node->name, addr) &&
	    !ina_ip_parse(node->address ?: "", addr))
		return plan_explain(error, -EINVAL, "this lab has no node %s",
				    node->name);
	if (lab)
		return 0;
	failure =
		getaddrinfo(node->address ?: node->name, NULL, &hints, &found);
	if (failure)
		return plan_explain(
			error, -EINVAL,
			"%s has no address: %s; give it an \"address\" in the cluster's file",
			node->name, gai_strerror(failure));
	/* Where names have both, all nodes must come out in one family. */
	for (best = found; best->ai_next && best->ai_family != AF_INET;)
		best = best->ai_next;
	*addr = ina_addr_from_socket((void *)best->ai_addr);
	freeaddrinfo(found);
	return 0;
}

static void explain(const struct courier *courier, struct errand *errand,
		    int err)
{
	char *reason = errand->reason;

	if (err == -EKEYREJECTED)
		ina_explain(reason, err, "the cluster keys differ");
	else if (err == -EPROTO || err == -EBADMSG)
		ina_explain(
			reason, err,
			"what answers on TCP port %u is no inad of this version",
			courier->port);
	else
		ina_explain(reason, err,
			    "%s; is inad running there, and TCP port %u open?",
			    strerror(-err), courier->port);
}

static void finish(const struct courier *courier, struct trip *trip,
		   struct pollfd *poller, int err)
{
	struct errand *errand = trip->errand;

	if (err)
		explain(courier, errand, err);
	if (json_object_get(errand->reply, "error")) {
		ina_explain(errand->reason, 0, "inad refuses: %s",
			    text_at(errand->reply, "error"));
		json_decref(errand->reply);
		errand->reply = NULL;
	}
	if (poller->fd >= 0)
		close(poller->fd);
	poller->fd = -1;
	parcel_clear(&trip->parcel);
	trip->errand = NULL;
}

static void set_out(const struct courier *courier, struct trip *trip,
		    struct pollfd *poller, struct errand *errand)
{
	int family = ina_addr_family(&errand->addr);
	struct ina_addr to = errand->addr;
	union ina_sockaddr name;

	to.port = htons(courier->port);
	errand->reply = NULL;
	*errand->reason = '\0';
	*trip = (struct trip){
		.errand = errand,
		.deadline = ina_now_ns() + courier->timeout_ms * INA_MS,
	};
	poller->events = POLLIN;
	poller->fd =
		socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (poller->fd < 0 ||
	    (connect(poller->fd, &name.any,
		     ina_addr_to_family(&to, family, &name)) &&
	     errno != EINPROGRESS))
		finish(courier, trip, poller, -errno);
}

/* Returns 0 when the reply is there. */
static int advance(const struct courier *courier, struct trip *trip,
		   struct pollfd *poller)
{
	struct parcel *parcel = &trip->parcel;
	int err;

	if (trip->stage == AWAITS_GREETING) {
		err = parcel_receive(parcel, poller->fd, PARCEL_GREETING, NULL,
				     NULL);
		if (err)
			return err;
		parcel_pack(parcel, PARCEL_REQUEST, courier->key,
			    plan_strdup(trip->errand->request));
		trip->stage = SENDS;
		poller->events = POLLOUT;
	}
	if (trip->stage == SENDS) {
		err = parcel_send(parcel, poller->fd);
		if (err)
			return err;
		trip->stage = AWAITS_REPLY;
		poller->events = POLLIN;
	}
	return parcel_receive(parcel, poller->fd, PARCEL_REPLY, courier->key,
			      &trip->errand->reply);
}

static void serve_trips(const struct courier *courier, struct trip *trips,
			struct pollfd *pollers, u64 deadline)
{
	u64 now = ina_now_ns();

	poll(pollers, AT_ONCE,
	     (deadline - ina_min(deadline, now)) / INA_MS + 1);
	now = ina_now_ns();
	for (u32 i = 0; i < AT_ONCE; i++) {
		int err = -EAGAIN;

		if (!trips[i].errand)
			continue;
		if (pollers[i].revents)
			err = advance(courier, &trips[i], &pollers[i]);
		if (err == -EAGAIN && now >= trips[i].deadline)
			err = -ETIMEDOUT;
		if (err != -EAGAIN)
			finish(courier, &trips[i], &pollers[i], err);
	}
}

void courier_run(const struct courier *courier, struct errand *errands,
		 u32 count)
{
	struct trip trips[AT_ONCE] = {};
	struct pollfd pollers[AT_ONCE];
	u32 begun = 0;

	for (u32 i = 0; i < AT_ONCE; i++)
		pollers[i] = (struct pollfd){ .fd = -1 };
	for (;;) {
		u64 deadline = INA_NEVER;

		for (u32 i = 0; i < AT_ONCE; i++) {
			while (!trips[i].errand && begun < count)
				set_out(courier, &trips[i], &pollers[i],
					&errands[begun++]);
			if (trips[i].errand)
				deadline = ina_min(deadline, trips[i].deadline);
		}
		if (deadline == INA_NEVER)
			return;
		serve_trips(courier, trips, pollers, deadline);
	}
}
