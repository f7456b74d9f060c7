// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "netlink.h"

#define ANSWER_SECONDS 5
#define LISTEN_BATCH 64

typedef void (*each_t)(const struct nlmsghdr *message, void *data);

/*
 * Anyone with CAP_NET_ADMIN in a namespace can send to its netlink sockets, and any
 * user has that in a namespace of their own. A socket that is connected to the
 * kernel refuses such messages.
 */
static int connect_to_kernel(struct mnl_socket *socket)
{
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };

	return connect(mnl_socket_get_fd(socket), (const void *)&kernel,
		       sizeof(kernel));
}

struct netlink *netlink_open(int bus)
{
	struct netlink *netlink = calloc(1, sizeof(*netlink));
	struct timeval limit = { .tv_sec = ANSWER_SECONDS };
	int on = 1, error;

	if (!netlink)
		return NULL;
	netlink->socket = mnl_socket_open2(bus, SOCK_CLOEXEC);
	if (!netlink->socket || connect_to_kernel(netlink->socket)) {
		error = errno;
		netlink_close(netlink);
		errno = error;
		return NULL;
	}
	mnl_socket_setsockopt(netlink->socket, NETLINK_CAP_ACK, &on,
			      sizeof(on));
	mnl_socket_setsockopt(netlink->socket, NETLINK_EXT_ACK, &on,
			      sizeof(on));
	setsockopt(mnl_socket_get_fd(netlink->socket), SOL_SOCKET, SO_RCVTIMEO,
		   &limit, sizeof(limit));
	return netlink;
}

void netlink_close(struct netlink *netlink)
{
	if (netlink && netlink->socket)
		mnl_socket_close(netlink->socket);
	free(netlink);
}

int netlink_subscribe(struct netlink *netlink, u32 group)
{
	if (mnl_socket_setsockopt(netlink->socket, NETLINK_ADD_MEMBERSHIP,
				  &group, sizeof(group)))
		return -errno;
	return 0;
}

static void index_attributes(const void *start, const void *end,
			     const struct nlattr **attr, u32 count)
{
	const struct nlattr *at = start;

	for (u32 i = 0; i < count; i++)
		attr[i] = NULL;
	for (; mnl_attr_ok(at, (const char *)end - (const char *)at);
	     at = mnl_attr_next(at))
		if (mnl_attr_get_type(at) < count)
			attr[mnl_attr_get_type(at)] = at;
}

void netlink_parse(const struct nlmsghdr *message, size_t header,
		   const struct nlattr **attr, u32 count)
{
	index_attributes(mnl_nlmsg_get_payload_offset(message, header),
			 mnl_nlmsg_get_payload_tail(message), attr, count);
}

void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **attr,
			u32 count)
{
	const char *start = mnl_attr_get_payload(nest);

	index_attributes(start, start + mnl_attr_get_payload_len(nest), attr,
			 count);
}

void netlink_copy(const struct nlattr *attr, void *to, size_t size)
{
	memset(to, 0, size);
	if (attr)
		memcpy(to, mnl_attr_get_payload(attr),
		       ina_min(size, mnl_attr_get_payload_len(attr)));
}

u64 netlink_number(const struct nlattr *attr)
{
	u64 number;

	netlink_copy(attr, &number, sizeof(number));
	return number;
}

const char *netlink_string(const struct nlattr *attr)
{
	if (!attr || mnl_attr_validate(attr, MNL_TYPE_NUL_STRING))
		return "";
	return mnl_attr_get_str(attr);
}

struct nlmsghdr *netlink_begin(struct netlink *netlink, u16 type, u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(netlink->request);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	request->nlmsg_seq = ++netlink->sequence;
	return request;
}

struct nlmsghdr *netlink_command(struct netlink *netlink, u8 command, u16 flags)
{
	struct nlmsghdr *request =
		netlink_begin(netlink, netlink->family, flags);
	struct genlmsghdr *header =
		mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	header->version = 1;
	return request;
}

static int failed(struct netlink *netlink, int error, const char *words)
{
	snprintf(netlink->error, sizeof(netlink->error), "%s",
		 *words ? words : strerror(-error));
	return error;
}

/* An acknowledgement and a dump's end both begin with the error. */
static int take_end(struct netlink *netlink, const struct nlmsghdr *message,
		    bool torn)
{
	const struct nlattr *attr[NLMSGERR_ATTR_MSG + 1] = {};
	int error = *(const int *)mnl_nlmsg_get_payload(message);
	bool done = message->nlmsg_type == NLMSG_DONE;

	if (error >= 0)
		return torn ? failed(netlink, -EINTR,
				     "the list changed while it was read") :
			      0;
	if (message->nlmsg_flags & NLM_F_ACK_TLVS)
		netlink_parse(message,
			      done ? sizeof(error) : sizeof(struct nlmsgerr),
			      attr, NLMSGERR_ATTR_MSG + 1);
	return failed(netlink, error, netlink_string(attr[NLMSGERR_ATTR_MSG]));
}

int netlink_call(struct netlink *netlink, each_t each, void *data)
{
	const struct nlmsghdr *message = (void *)netlink->request;
	u64 buffer[NETLINK_BUFFER_BYTES / sizeof(u64)];
	bool torn = false;
	int left;

	if (mnl_socket_sendto(netlink->socket, message, message->nlmsg_len) < 0)
		return failed(netlink, -errno, "");
	for (;;) {
		left = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(
			netlink->socket, buffer, sizeof(buffer)));
		if (left < 0)
			return failed(netlink, -errno, "");
		for (message = (void *)buffer; mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left)) {
			if (message->nlmsg_seq != netlink->sequence)
				continue;
			torn |= message->nlmsg_flags & NLM_F_DUMP_INTR;
			if (message->nlmsg_type == NLMSG_ERROR ||
			    message->nlmsg_type == NLMSG_DONE)
				return take_end(netlink, message, torn);
			if (each)
				each(message, data);
		}
	}
}

/*
 * After an overrun the kernel drops notifications, without saying so again, until
 * the queue is empty. So it is emptied before the caller catches up.
 */
int netlink_listen(struct netlink *netlink, each_t each, void *data)
{
	u64 buffer[NETLINK_BUFFER_BYTES / sizeof(u64)];
	const struct nlmsghdr *message;
	int lost = 0;

	for (u32 i = 0; lost || i < LISTEN_BATCH; i++) {
		int left = recv(mnl_socket_get_fd(netlink->socket), buffer,
				sizeof(buffer), MSG_DONTWAIT | MSG_TRUNC);

		if (left < 0 && errno != ENOBUFS)
			return errno == EAGAIN ? lost : -errno;
		if (left < 0 || left > (int)sizeof(buffer))
			lost = -ENOBUFS;
		for (message = (void *)buffer;
		     !lost && mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left))
			each(message, data);
	}
	return 0;
}

struct family {
	const char *group;
	u32 id, group_id;
};

static void take_family(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *attr[CTRL_ATTR_MAX + 1], *nest;
	const struct nlattr *group[CTRL_ATTR_MCAST_GRP_MAX + 1];
	struct family *family = data;

	netlink_parse(message, GENL_HDRLEN, attr, CTRL_ATTR_MAX + 1);
	family->id = netlink_number(attr[CTRL_ATTR_FAMILY_ID]);
	if (!family->group || !attr[CTRL_ATTR_MCAST_GROUPS])
		return;
	mnl_attr_for_each_nested(nest, attr[CTRL_ATTR_MCAST_GROUPS]) {
		netlink_parse_nest(nest, group, CTRL_ATTR_MCAST_GRP_MAX + 1);
		if (!strcmp(netlink_string(group[CTRL_ATTR_MCAST_GRP_NAME]),
			    family->group))
			family->group_id =
				netlink_number(group[CTRL_ATTR_MCAST_GRP_ID]);
	}
}

int netlink_find_family(struct netlink *netlink, const char *name,
			const char *group, u32 *group_id)
{
	struct family family = { .group = group };
	int error;

	netlink->family = GENL_ID_CTRL;
	mnl_attr_put_strz(netlink_command(netlink, CTRL_CMD_GETFAMILY, 0),
			  CTRL_ATTR_FAMILY_NAME, name);
	error = netlink_call(netlink, take_family, &family);
	netlink->family = family.id;
	if (group)
		*group_id = family.group_id;
	return error;
}
